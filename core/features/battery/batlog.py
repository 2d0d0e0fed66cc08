"""batlog's file: the output of `date`, then some lines of `ioreg`'s or of `upower -i`'s, over and over."""

import re
from collections.abc import Iterable, Iterator, Sequence

from .log_cells import Claim
from .macos import parse_ioreg
from .reading import State

_DATE = re.compile(r"\W*[A-Za-z]{3},? [^=]{5,19} \d\d?:\d\d:\d\d[^=]{0,20}$")
_CHARGE = re.compile(r'(?i)"CurrentCapacity" = |\bpercentage: ')
_LONGEST_ENTRY_LINES = 100
_CHARGER_CONNECTED, _CHARGING = 1, 2  # bits of LegacyBatteryInfo's Flags


def is_batlog(lines: Sequence[str]) -> bool:
    lines = [_tidy(line) for line in lines]
    return any(map(_DATE.match, lines)) and any(map(_CHARGE.search, lines))


def table(lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    """Each entry's line number, and its cells in the order of `log_columns.COLUMNS`."""
    start, date, has_charge = 0, "", False
    entry: list[str] = []
    for number, line in enumerate(map(_tidy, lines), 1):
        is_date, is_charge = bool(_DATE.match(line)), bool(_CHARGE.search(line))
        if is_date or (is_charge and has_charge):  # a second charge has lost its date, and is damaged
            if date or has_charge:
                yield start, [date, *_cells("\n".join(entry))]
            start, date, entry, has_charge = number, line if is_date else "", [], False
        has_charge |= is_charge
        if len(entry) < _LONGEST_ENTRY_LINES:
            entry.append(line)
    if date or has_charge:
        yield start, [date, *_cells("\n".join(entry))]


def _tidy(line: str) -> str:
    return " ".join(line.replace("\0", "").split())


def _cells(text: str) -> list[str]:
    reading = parse_ioreg(f"{_legacy_lines(text)}\n{text}")
    if reading is None:
        keys = ("percentage", "state", "energy-rate", "energy-full", "capacity")
        return [found[1] if (found := re.search(rf"(?:^|\s){key}: +(\S+)", text)) else "" for key in keys]
    state = reading.state
    if state in (None, State.UNKNOWN) or (state is State.HOLDING and '"IsCharging"' not in text):
        state = Claim.PLUGGED if reading.plugged else Claim.NONE
    figures = (reading.percent, state, reading.watts, reading.full_wh, reading.health_percent)
    return ["" if figure is None else str(figure) for figure in figures]


def _legacy_lines(text: str) -> str:
    """A search for "Capacity" also catches LegacyBatteryInfo, which has the current and the plug."""
    found = re.search(r'"LegacyBatteryInfo" = (.*)', text)
    keys = dict(re.findall(r'"(Amperage|Voltage|Flags)"=(-?\d{1,20})\b', found[1] if found else ""))
    if "Flags" in keys:
        flags = int(keys.pop("Flags"))
        keys |= {"ExternalConnected": flags & _CHARGER_CONNECTED, "IsCharging": flags & _CHARGING}
    return "\n".join(f'"{key}" = {value}' for key, value in keys.items())
