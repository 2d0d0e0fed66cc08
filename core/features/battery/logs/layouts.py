"""Works out which format a battery log has, and yields its rows as cells with standard names.

With no header, the columns are the time, the percent and the state.
"""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta, tzinfo
from itertools import islice
from typing import NamedTuple

from ....formats.times import DAY
from ..reading import State
from ..sources.macos import parse_ioreg
from .cells import Claim, named_zone, parse_number, parse_state, parse_yes, plain

Cells = dict[str, str]  # a row's time, percent, state, watts, full_wh and health_percent, where it has them

# These are the titles that each column may have, the best first. "Battery" may stand before any of them.
_NAMES = {
    "time": "timestamp datetime time epoch unixtime unix ts when",
    "date": "date day",
    "percent": "percent percentage pct chargepercent soc chargelevel level capacity charge battery batt bat",
    "state": "state status chargingstate chargingstatus chargestatus powersource source",
    "plugged": "plugged pluggedin powerplugged isplugged ac onac aconline acpower acconnected online mains",
    "unplugged": "onbattery unplugged discharging isdischarging",
    "charging": "charging ischarging",
    "watts": "watts",
    "full_wh": "fullwh full",
    "health_percent": "healthpercent health",
    **{f"{unit}_{part}": unit + part for unit in ("energy", "charge") for part in ("now", "full")},
}
_YES_AND_NO = {
    "plugged": (Claim.PLUGGED, Claim.UNPLUGGED),
    "unplugged": (Claim.UNPLUGGED, Claim.PLUGGED),
    "charging": (Claim.CHARGING, Claim.NOT_CHARGING),
}
_ABOUT_STATE = {"state", *_YES_AND_NO}
_SERIAL_ZERO = datetime(1899, 12, 30)  # spreadsheets count days from here
_SERIAL_OF_2000, _SERIAL_OF_2100 = 36526, 73051
_SEPARATORS = (",", ";", "\t", "|", None)
_TIME_LIKE = re.compile(r"\d{9}|\d\D+\d+\D+\d+\D+\d\d?:\d\d|\d\d:\d\d:\d\d (\w+ )?\d{4}$")
_OTHER_UNIT = re.compile(r"volt|watt|(?<![a-z])[mμ]?([wa]h|[vw])(?![a-z])")
_BATTERY_STATS_ROW = re.compile(r"\d+ [\d.]+ [012] \d{4}/\d\d/\d\d ")
_BATTERY_STATS_MODES = {"1": Claim.UNPLUGGED, "2": Claim.PLUGGED}


class Layout(NamedTuple):
    """How the rows of a table are to be read."""

    separator: str | None  # None: any white space
    places: dict[str, int]  # by the keys of _NAMES, or "mode" for battery-stats' third column
    skipped_lines: int  # the header, and whatever is above it
    header: list[str] | None = None
    in_fractions: bool = False  # the charge runs from 0 to 1
    in_days: bool = False  # times are a spreadsheet's serial numbers
    zone: tzinfo | None = None  # of the times that have none, if the header names it

    def pick(self, cells: list[str]) -> Cells:
        """Return a row's cells by name, working out from other columns what is not given directly."""
        named = defaultdict(str, {name: cells[at] for name, at in self.places.items() if at < len(cells)})
        if "date" in named:
            named["time"] = _joined(named["date"], named["time"])
        if self.in_days:
            named["time"] = _from_serial(named["time"])
        if "percent" not in self.places:
            named["percent"] = _ratio(named, "energy") or _ratio(named, "charge")
        elif self.in_fractions and (fraction := parse_number(named["percent"])):
            named["percent"] = str(round(100 * fraction, 6))
        if "full_wh" not in named and (full := parse_number(named["energy_full"])):
            # The capacity may be in µWh, mWh or Wh.
            named["full_wh"] = str(full / next((per_wh for per_wh in (1e6, 1e3) if full >= per_wh), 1))
        if "state" not in self.places:
            named["state"] = self._claim(named, cells)
        return named

    def table(self, lines: Iterable[str]) -> Iterator[tuple[int, Cells]]:
        """Yield each row's line number and cells. Blank lines, comments and headers are not rows."""
        for number, line in islice(enumerate(lines, 1), self.skipped_lines, None):
            cells = split(line, self.separator)
            if (any(cells) or "\0" in line) and cells != self.header and not line.startswith(("#", "```")):
                row = self.pick(cells)
                has_unit_only = row["percent"].strip("()[]") in ("%", "percent")
                if not (has_unit_only and number == self.skipped_lines + 1):  # a row of units may come first
                    yield number, row

    def _claim(self, named: Cells, cells: list[str]) -> str:
        """Return what a row with no state column says about the power."""
        if "mode" in named:  # older battery-stats ends a row with minutes, and has other modes
            return _BATTERY_STATS_MODES.get(named["mode"], Claim.NONE) if cells[-1] == "-" else Claim.NONE
        for name, (yes, no) in _YES_AND_NO.items():
            if name in self.places:
                answer = parse_yes(named[name])
                return named[name] if answer is None else yes if answer else no
        return Claim.NONE


def find_layout(lines: Sequence[str]) -> Layout | str:
    """Return the layout that a log's first lines show, or else a phrase that says what is wrong with them."""
    complaint, title_lines = "is not a battery log", 0  # the lines at the top that cannot be rows
    stateless: Layout | None = None  # a header with no state comes last, as a title can look like one
    for number, line in enumerate(lines, 1):
        if _BATTERY_STATS_ROW.match(line):
            return Layout(None, {"time": 0, "percent": 1, "mode": 2}, title_lines)
        for separator in _SEPARATORS:
            cells = split(line, separator)
            if stateless is None and (places := _unnamed_places(cells, lines[: number - 1], separator)):
                return _refined(Layout(separator, places, title_lines), lines[title_lines:])
            places = _named_places(cells)
            missing = _missing(places)
            is_header = not _TIME_LIKE.search(line) and (separator or not re.search("[,;]", line))
            if len(missing) == 1 and len(cells) > 1 and is_header:
                complaint = f"has no column '{missing[0]}' on line {number}"
            elif not missing:
                layout = _refined(Layout(separator, places, number, cells), lines[number:])
                if layout.places.keys() & _ABOUT_STATE:
                    return layout
                stateless = layout
                break
        if title_lines == number - 1 and not line.lstrip('"')[:1].isdecimal() and "\0" not in line:
            title_lines = number
    return stateless or complaint


def split(line: str, separator: str | None) -> list[str]:
    """Split one line into cells. Each is split alone, so that a stray quote spoils only its own row."""
    line = line.replace("\0", "")  # a crash leaves runs of NUL in a log
    if separator and '"' in line:
        cells = next(csv.reader([line.strip("\n")], delimiter=separator, skipinitialspace=True))
    else:
        cells = line.split(separator)
    return [cell.strip() for cell in cells]


def _named_places(cells: list[str]) -> dict[str, int]:
    """Return the column of each title that is known, by the keys of `_NAMES`."""
    words = [_title_word(cell) for cell in cells]
    known = {column: [name for name in names.split() if name in words] for column, names in _NAMES.items()}
    # A "capacity" or a "charge" may be in another unit. One that is marked as a percentage comes first.
    titles = {name: plain(cells[words.index(name)]) for name in known["percent"]}
    charges = (name for name, title in titles.items() if not _OTHER_UNIT.search(title))
    known["percent"] = sorted(charges, key=lambda name: not re.search("%|percent|pct", titles[name]))
    return {column: words.index(names[0]) for column, names in known.items() if names}


def _title_word(title: str) -> str:
    """Return a title's letters in lower case, without a unit in brackets, a zone or a leading "battery"."""
    word = re.sub(r"[(\[].*|utc|gmt|local|[^a-z]", "", plain(title)) or ("pct" if "%" in title else "")
    return re.sub("^(battery|batt|bat)(?!ery$|tery$|t$)(?=.)", "", word)


def _missing(places: dict[str, int]) -> list[str]:
    """Return the names of the required columns that are not there."""
    has_ratio = any({f"{unit}_now", f"{unit}_full"} <= places.keys() for unit in ("energy", "charge"))
    has = {"time": "time" in places or "date" in places, "percent": "percent" in places or has_ratio}
    return [name for name, is_there in has.items() if not is_there]


def _unnamed_places(cells: list[str], above: Sequence[str], separator: str | None) -> dict[str, int]:
    """Return the columns of a row with no header: a time, a charge, and perhaps a state or a yes or no."""
    when = {"date": 0, "time": 1} if cells[2:] and re.match(r"\d\d?:\d\d", cells[1]) else {"time": 0}
    at = len(when)
    time, (charge, state, *_) = " ".join(cells[:at]), [*cells[at:], "", ""]
    if not (_TIME_LIKE.search(time) or (time[:1].isdecimal() and parse_state(state))):
        return {}
    # Under a header that is not understood, a bare number could be anything.
    headers = [titles for line in above if sum(map(bool, titles := split(line, separator))) == len(cells)]
    if headers and _OTHER_UNIT.search(plain("".join(headers[-1][at : at + 1]))):
        return {}
    if parse_state(state):
        return when | {"percent": at, "state": at + 1}
    if parse_number(charge) is None:
        is_swapped = parse_state(charge) and parse_number(state) is not None and not headers
        return when | {"state": at, "percent": at + 1} if is_swapped else {}
    if parse_yes(state) is not None:  # its title may still say what the answer is to
        named = _named_places([headers[-1][at + 1]] if headers else []).keys() & _ABOUT_STATE
        return when | {"percent": at, min(named, default="charging"): at + 1}
    return when | {"percent": at} if "%" in charge or (len(cells) == at + 1 and not headers) else {}


def _refined(layout: Layout, lines: Sequence[str]) -> Layout:
    """Return the layout, with what the first rows show and the header does not."""
    rows = [cells for line in lines if len(cells := split(line, layout.separator)) > 1]
    filled = {place for cells in rows for place, cell in enumerate(cells) if cell}
    places = {name: at for name, at in layout.places.items() if at in filled or name not in _ABOUT_STATE}
    if not places.keys() & _ABOUT_STATE:
        states = (at for row in rows for at, cell in enumerate(row) if isinstance(parse_state(cell), State))
        if (place := next(states, None)) is not None:
            places["state"] = place
    name = plain(layout.header[places["percent"]]) if layout.header and "percent" in places else "%"
    charges = [charge for cells in rows if (charge := parse_number(layout.pick(cells)["percent"]))]
    in_fractions = not re.search("%|percent|pct", name) and 0 < max(charges, default=0) <= 1
    times = [time for cells in rows if (time := parse_number(layout.pick(cells)["time"])) is not None]
    in_days = any(time % 1 for time in times) and _SERIAL_OF_2000 < min(times) <= max(times) < _SERIAL_OF_2100
    titles = [layout.header[places[name]] for name in ("time", "date") if layout.header and name in places]
    zone = named_zone(" ".join(titles))
    return layout._replace(places=places, in_fractions=in_fractions, in_days=in_days, zone=zone)


def _joined(date: str, time: str) -> str:
    """Join a date cell and a time cell. Either may hold both parts, and the date may be a serial number."""
    if ":" in time:
        date = _from_serial(date)[:10] or date
    if not date or _TIME_LIKE.search(time):
        return time
    return date if ":" in date else f"{date} {time}".strip()


def _from_serial(cell: str) -> str:
    """Return the local time that a spreadsheet's count of days stands for, or "" if it is none."""
    days = parse_number(cell) or 0
    is_serial = _SERIAL_OF_2000 < days < _SERIAL_OF_2100
    return str(_SERIAL_ZERO + timedelta(seconds=round(days * DAY))) if is_serial else ""


def _ratio(named: Cells, unit: str) -> str:
    """Return the percent that the columns of `unit` give, which is "energy" or "charge"."""
    now, full = (parse_number(named[f"{unit}_{part}"]) for part in ("now", "full"))
    return str(100 * now / full) if now is not None and full else ""


# The rest of this module reads batlog's file, which is not a table.
_DATE = re.compile(r"\W*[A-Za-z]{3},? [^=]{5,19} \d\d?:\d\d:\d\d[^=]{0,20}$")
_CHARGE = re.compile(r'(?i)"CurrentCapacity" = |\bpercentage: ')
_LONGEST_ENTRY_LINES = 100
_UPOWER_KEYS = {
    "percent": "percentage",
    "state": "state",
    "watts": "energy-rate",
    "full_wh": "energy-full",
    "health_percent": "capacity",
}
_CHARGER_CONNECTED, _CHARGING = 1, 2  # bits of LegacyBatteryInfo's Flags


def is_batlog(lines: Sequence[str]) -> bool:
    """Tell whether a log's first lines hold both a date and a charge as batlog writes them."""
    lines = [_tidy(line) for line in lines]
    return any(map(_DATE.match, lines)) and any(map(_CHARGE.search, lines))


def batlog_table(lines: Iterable[str]) -> Iterator[tuple[int, Cells]]:
    """Yield the line number and cells of each entry of batlog's file.

    An entry is the output of `date`, and then some lines of that of `ioreg` or of `upower -i`.
    """
    start, date, has_charge = 0, "", False
    entry: list[str] = []
    for number, line in enumerate(map(_tidy, lines), 1):
        is_date, is_charge = bool(_DATE.match(line)), bool(_CHARGE.search(line))
        if is_date or (is_charge and has_charge):  # a second charge has lost its date, and is damaged
            if date or has_charge:
                yield start, _batlog_cells(date, "\n".join(entry))
            start, date, entry, has_charge = number, line if is_date else "", [], False
        has_charge |= is_charge
        if len(entry) < _LONGEST_ENTRY_LINES:
            entry.append(line)
    if date or has_charge:
        yield start, _batlog_cells(date, "\n".join(entry))


def _tidy(line: str) -> str:
    return " ".join(line.replace("\0", "").split())


def _batlog_cells(date: str, text: str) -> Cells:
    """Return the cells of one entry, whose `text` is from `ioreg` or else from `upower -i`."""
    if reading := parse_ioreg(f"{_legacy_lines(text)}\n{text}"):
        is_guess = reading.state is State.HOLDING and "IsCharging" not in text
        claim = Claim.PLUGGED if reading.plugged else Claim.NONE
        state = claim if is_guess or reading.state in (None, State.UNKNOWN) else reading.state
        figures = {name: getattr(reading, name) for name in _UPOWER_KEYS} | {"state": state}
    else:
        found = {name: re.search(rf"(?:^|\s){key}: +(\S+)", text) for name, key in _UPOWER_KEYS.items()}
        figures = {name: match and match[1] for name, match in found.items()}
    return {"time": date} | {name: "" if value is None else str(value) for name, value in figures.items()}


def _legacy_lines(text: str) -> str:
    """Return LegacyBatteryInfo's current and plug as ordinary `ioreg` lines. Often batlog has only these."""
    found = re.search(r'"LegacyBatteryInfo" = (.*)', text)
    keys = dict(re.findall(r'"(Amperage|Voltage|Flags)"=(-?\d{1,20})\b', found[1] if found else ""))
    if "Flags" in keys:
        flags = int(keys.pop("Flags"))
        keys |= {"ExternalConnected": flags & _CHARGER_CONNECTED, "IsCharging": flags & _CHARGING}
    return "\n".join(f'"{key}" = {value}' for key, value in keys.items())
