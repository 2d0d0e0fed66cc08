"""Which column of a recorded log holds what, from its header or from the look of its rows."""

import csv
import re
from collections.abc import Sequence
from datetime import datetime, timedelta, tzinfo
from typing import NamedTuple

from ...formats.times import DAY
from .log_cells import Claim, named_zone, parse_claim, parse_number, parse_state, parse_yes, plain

COLUMNS = ("time", "percent", "state", "watts", "full_wh", "health_percent")
# The best name first. A word such as "battery" may stand before any of them.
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
    "health_percent": "healthpercent",
    **{f"{unit}_{part}": unit + part for unit in ("energy", "charge") for part in ("now", "full")},
}
_YES_AND_NO = {
    "plugged": (Claim.PLUGGED, Claim.UNPLUGGED),
    "unplugged": (Claim.UNPLUGGED, Claim.PLUGGED),
    "charging": (Claim.CHARGING, Claim.NOT_CHARGING),
}
_ABOUT_STATE = {"state", *_YES_AND_NO}
_SERIAL_ZERO = datetime(1899, 12, 30)
_SERIAL_OF_2000, _SERIAL_OF_2100 = 36526, 73051
_SEPARATORS = (",", ";", "\t", "|", None)
_TIME_LIKE = re.compile(r"\d{9}|\d\D+\d+\D+\d+\D+\d\d?:\d\d")
_BATTERY_STATS_ROW = re.compile(r"\d+ [\d.]+ [012] \d{4}/\d\d/\d\d ")
_BATTERY_STATS_MODES = {"1": Claim.UNPLUGGED, "2": Claim.PLUGGED}


class Layout(NamedTuple):
    separator: str | None  # None: any white space
    places: dict[str, int]  # by the keys of _NAMES, or "mode" for battery-stats' third column
    skipped_lines: int  # the header, and whatever is above it
    header: list[str] | None = None
    in_fractions: bool = False  # the charge runs from 0 to 1
    in_days: bool = False  # times are a spreadsheet's serial numbers
    zone: tzinfo | None = None  # of the times that have none, if the header names it

    def pick(self, cells: list[str]) -> list[str]:
        """A row's cells in the order of `COLUMNS`, with what other columns say put in their place."""
        named = {name: cells[place] for name, place in self.places.items() if place < len(cells)}
        if "date" in named:
            named["time"] = _joined(named["date"], named.get("time", ""))
        if self.in_days:
            named["time"] = _from_serial(named.get("time", ""))
        if "percent" not in self.places:
            named["percent"] = _ratio(named, "energy") or _ratio(named, "charge")
        elif self.in_fractions and (fraction := parse_number(named.get("percent", ""))):
            named["percent"] = str(round(100 * fraction, 6))
        if "full_wh" not in named and (full := parse_number(named.get("energy_full", ""))):
            named["full_wh"] = str(full / 1e6)
        if "state" not in self.places:
            named["state"] = self._claim(named, cells)
        return [named.get(name, "") for name in COLUMNS]

    def _claim(self, named: dict[str, str], cells: list[str]) -> str:
        if "mode" in named:  # older collectors, which end a row with minutes, number the modes otherwise
            return _BATTERY_STATS_MODES.get(named["mode"], Claim.NONE) if cells[-1] == "-" else Claim.NONE
        for name, (yes, no) in _YES_AND_NO.items():
            if name in self.places:
                cell = named.get(name, "")
                answer = parse_yes(cell)
                return cell if answer is None else yes if answer else no
        return Claim.NONE


def find_layout(lines: Sequence[str]) -> Layout | str:
    """From a log's first lines. Failing that, what is wrong with them."""
    complaint, title_lines = "is not a battery log", 0
    stateless: Layout | None = None  # kept in reserve, as a title can look like such a header
    for number, line in enumerate(lines, 1):
        if _BATTERY_STATS_ROW.match(line):
            return Layout(None, {"time": 0, "percent": 1, "mode": 2}, title_lines)
        for separator in _SEPARATORS:
            cells = split(line, separator)
            if stateless is None and (places := _unnamed_places(cells, lines[: number - 1], separator)):
                return _checked(Layout(separator, places, title_lines), lines[title_lines:])
            places = _named_places(cells)
            missing = _missing(places)
            if len(missing) == 1 and len(cells) > 1:
                complaint = f"has no column '{missing[0]}' on line {number}"
            elif not missing:
                layout = _checked(Layout(separator, places, number, cells), lines[number:])
                if layout.places.keys() & _ABOUT_STATE:
                    return layout
                stateless = layout
                break
        if title_lines == number - 1 and not line.lstrip('"')[:1].isdecimal() and "\0" not in line:
            title_lines = number
    return stateless or complaint


def split(line: str, separator: str | None) -> list[str]:
    """Line by line, so that a stray quote spoils one row and not the rest of the file."""
    line = line.replace("\0", "")  # a crash leaves runs of them
    if separator and '"' in line:
        cells = next(csv.reader([line.strip("\n")], delimiter=separator, skipinitialspace=True))
    else:
        cells = line.split(separator)
    return [cell.strip() for cell in cells]


def _named_places(cells: list[str]) -> dict[str, int]:
    """Case, punctuation and a unit in brackets make no difference."""
    words = [
        re.sub(r"[(\[].*|utc|gmt|local|[^a-z]", "", plain(cell)) or ("pct" if "%" in cell else "")
        for cell in cells
    ]
    words = [re.sub("^(battery|batt|bat)(?!ery$|tery$|t$)(?=.)", "", word) for word in words]
    found = {
        column: next((words.index(name) for name in names.split() if name in words), None)
        for column, names in _NAMES.items()
    }
    return {column: place for column, place in found.items() if place is not None}


def _missing(places: dict[str, int]) -> list[str]:
    has_ratio = any({f"{unit}_now", f"{unit}_full"} <= places.keys() for unit in ("energy", "charge"))
    has = {"time": "time" in places or "date" in places, "percent": "percent" in places or has_ratio}
    return [name for name, is_there in has.items() if not is_there]


def _unnamed_places(cells: list[str], above: Sequence[str], separator: str | None) -> dict[str, int]:
    """A time and a charge, and then a state as UPower writes it, a yes or no for charging, or nothing."""
    if len(cells) >= 3 and cells[0][:1].isdecimal() and (parse_state(cells[2]) or parse_claim(cells[2])):
        return {"time": 0, "percent": 1, "state": 2}
    if len(cells) < 2 or not _TIME_LIKE.search(cells[0]) or parse_number(cells[1]) is None:
        return {}
    if len(cells) >= 3 and parse_yes(cells[2]) is not None:
        return {"time": 0, "percent": 1, "charging": 2}
    # Under a header that is not understood, a bare number could be anything.
    is_headed = any(sum(map(bool, split(line, separator))) == len(cells) for line in above)
    return {"time": 0, "percent": 1} if "%" in cells[1] or (len(cells) == 2 and not is_headed) else {}


def _checked(layout: Layout, lines: Sequence[str]) -> Layout:
    """With what the first rows show that the header does not."""
    rows = [cells for line in lines if len(cells := split(line, layout.separator)) > 1]
    filled = {place for cells in rows for place, cell in enumerate(cells) if cell}
    places = {name: at for name, at in layout.places.items() if at in filled or name not in _ABOUT_STATE}
    if not places.keys() & _ABOUT_STATE:
        states = (place for cells in rows for place, cell in enumerate(cells) if parse_state(cell))
        if (place := next(states, None)) is not None:
            places["state"] = place
    name = plain(layout.header[places["percent"]]) if layout.header and "percent" in places else "%"
    charges = [charge for cells in rows if (charge := parse_number(layout.pick(cells)[1]))]
    in_fractions = not re.search("%|percent|pct", name) and 0 < max(charges, default=0) <= 1
    times = [time for cells in rows if (time := parse_number(layout.pick(cells)[0])) is not None]
    in_days = any(time % 1 for time in times) and _SERIAL_OF_2000 < min(times) <= max(times) < _SERIAL_OF_2100
    titles = [layout.header[places[name]] for name in ("time", "date") if layout.header and name in places]
    zone = named_zone(" ".join(titles))
    return layout._replace(places=places, in_fractions=in_fractions, in_days=in_days, zone=zone)


def _joined(date: str, time: str) -> str:
    """Either may hold the whole of it. Beside a time of day, the date may be a serial number."""
    if ":" in time:
        date = _from_serial(date)[:10] or date
    return time if not date or _TIME_LIKE.search(time) else date if ":" in date else f"{date} {time}".strip()


def _from_serial(cell: str) -> str:
    """Returns the local time that a spreadsheet's count of days stands for, or "" if it is none."""
    days = parse_number(cell) or 0
    is_serial = _SERIAL_OF_2000 < days < _SERIAL_OF_2100
    return str(_SERIAL_ZERO + timedelta(seconds=round(days * DAY))) if is_serial else ""


def _ratio(named: dict[str, str], unit: str) -> str:
    now, full = (parse_number(named.get(f"{unit}_{part}", "")) for part in ("now", "full"))
    return str(100 * now / full) if now is not None and full else ""
