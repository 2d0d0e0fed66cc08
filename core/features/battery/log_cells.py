"""The cells of a recorded log, as programs write them and as spreadsheets and people respell them."""

import math
import re
import unicodedata
from collections.abc import Callable
from datetime import UTC, datetime

from .reading import State

_LAST_TIME = 2**33  # the year 2242; a larger number counts milliseconds
_STATES = {state.value: state for state in State} | {
    "fully charged": State.FULL,
    "charged": State.FULL,
    "not charging": State.HOLDING,
    "pending charge": State.HOLDING,
    "pending discharge": State.HOLDING,
    "empty": State.DISCHARGING,
}
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NUMBER_WITH_UNIT = re.compile(r"([-+]?\d+(?:[.,]\d+)?(?:e[-+]?\d+)?) ?(?:%|percent|pct|wh?|watts?)?")
_SPELLED_TIME = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(\w{1,9})([-/. ]) ?(\w{1,9}),?[-/. ] ?(\d{1,4}),?[ t](?:at )?"
    r"(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?([ap]m)? ?(?:z|utc|gmt)?([-+]\d\d(?::?\d\d)?)?"
)


def plain(cell: str) -> str:
    """Lower case, single spaces, and no full-width forms."""
    return " ".join(unicodedata.normalize("NFKC", cell).lower().split())


def parse_state(cell: str) -> State | None:
    return _STATES.get(cell) or _STATES.get(re.sub("[-_]", " ", plain(cell)).rstrip("."))


def parse_number(cell: str) -> float | None:
    if not cell:
        return None
    try:
        number = float(cell)
    except ValueError:
        found = _NUMBER_WITH_UNIT.fullmatch(plain(cell).replace("\N{MINUS SIGN}", "-"))
        number = float(found[1].replace(",", ".")) if found else math.nan
    return number if math.isfinite(number) else None


def parse_time(cell: str, is_day_first: Callable[[str], bool]) -> float | None:
    """A time with no zone is UTC. `is_day_first` is asked about dates like 01/02/2024."""
    try:
        moment = datetime.fromisoformat(cell) if ":" in cell or "T" in cell else None
    except ValueError:
        moment = _spelled_time(cell, is_day_first)
    if moment:
        seconds = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    elif (seconds := parse_number(_ungrouped(cell))) and seconds >= _LAST_TIME:
        seconds /= 1000
    return seconds if seconds is not None and 0 <= seconds < _LAST_TIME else None


def _ungrouped(cell: str) -> str:
    """A spreadsheet may write seconds since the epoch as 1,700,000,000."""
    return re.sub(r"\D", "", cell) if re.fullmatch(r"\d{1,3}([,.'\s]\d{3}){3,4}", cell) else cell


def shows_day_first(cell: str) -> bool | None:
    """Whether this date can only be read day first, or only month first."""
    found = _SPELLED_TIME.fullmatch(plain(cell))
    if not found or not (found[1] + found[3]).isdecimal() or len(found[1]) > 2:
        return None
    first, second = int(found[1]), int(found[3])
    return first > 12 if (first > 12) != (second > 12) else None


def _spelled_time(cell: str, is_day_first: Callable[[str], bool]) -> datetime | None:
    found = _SPELLED_TIME.fullmatch(plain(cell))
    if not found:
        return None
    first, mark, second, third, hour, minute, seconds, half, offset = found.groups()
    if len(first) == 4 and first.isdecimal():
        year, month, day = first, second, third
    elif first.isalpha() or (
        second.isdecimal() and mark != "." and first != second and not is_day_first(cell)
    ):
        month, day, year = first, second, third
    else:
        day, month, year = first, second, third
    try:
        return datetime(
            int(year) + (2000 if len(year) <= 2 else 0),
            int(month) if month.isdecimal() else _MONTHS.index(month[:3]) + 1,
            int(day),
            int(hour) % 12 + (12 if half == "pm" else 0) if half else int(hour),
            int(minute),
            int(seconds or 0),
            tzinfo=datetime.fromisoformat(f"2000-01-01T00:00{offset}").tzinfo if offset else None,
        )
    except ValueError:
        return None
