"""Parses the cells of a battery log, as programs write them and as spreadsheets and people respell them."""

import math
import re
import time
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from enum import StrEnum

from dateutil import parser

from ..reading import State


class Claim(StrEnum):
    """What a row says about the power when it gives no state, such as only whether it is plugged in."""

    PLUGGED = "plugged"
    UNPLUGGED = "unplugged"
    CHARGING = "is charging"
    NOT_CHARGING = "is not charging"
    NONE = "not stated"


_STATE_WORDS: dict[str, State | Claim] = {
    **{each.value: each for each in (*State, *Claim)},
    **dict.fromkeys(("fully charged", "charged"), State.FULL),
    **dict.fromkeys(("charge", "finishing charge"), State.CHARGING),
    **dict.fromkeys(("discharge", "draining", "empty"), State.DISCHARGING),
    **dict.fromkeys(("not charging", "pending charge", "pending discharge"), State.HOLDING),
    **dict.fromkeys(("ac", "ac power", "on ac", "on ac power", "ac attached", "mains"), Claim.PLUGGED),
    **dict.fromkeys(("plugged in", "pluggedin", "connected", "online", "on line", "on mains"), Claim.PLUGGED),
    **dict.fromkeys(("battery", "battery power", "on battery", "on battery power", "dc"), Claim.UNPLUGGED),
    **dict.fromkeys(("not plugged", "not plugged in", "plugged out", "disconnected"), Claim.UNPLUGGED),
    **dict.fromkeys(("using battery", "running on battery", "offline", "off line"), Claim.UNPLUGGED),
}
_YES, _NO = ("1", "yes", "y", "true", "t", "on"), ("0", "no", "n", "false", "f", "off")
# These are the hours from UTC of the names that `date` prints and that stand for only one zone.
_US_ZONES = {"PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "EST": -5, "EDT": -4}
_EUROPEAN_ZONES = {"WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3}
_ZONES = _US_ZONES | _EUROPEAN_ZONES | {"JST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}
_EPOCH, _LAST_YEAR = datetime(1970, 1, 1, tzinfo=UTC), 2242
_LAST_TIME = 2**33  # in that year; a larger number counts milliseconds
_LONGEST_TIME = 80  # characters
_NUMBER_WITH_UNIT = re.compile(r"([-+]?\d+(?:[.,]\d+)?(?:e[-+]?\d+)?) ?(?:%|percent|pct|wh?|watts?)?")
# A time must have a whole date, or dateutil makes up the rest. The second form is that of British `date`.
_DATE_THEN_TIME = re.compile(r"\w\W+\w+\W+\d+\D+\d\d?:\d\d|\d [a-z]{3,9} \d\d?:\d\d.* \d{4}$")
_DAY_AND_MONTH = re.compile(r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(\d\d?)([-/. ]) ?(\d\d?)\b")


def plain(cell: str) -> str:
    """Return the cell in lower case, with single spaces and no full-width forms."""
    return " ".join(unicodedata.normalize("NFKC", cell).lower().split())


def parse_state(cell: str) -> State | Claim | None:
    """Return the state that a cell names, or the claim if it says less than that."""
    return _STATE_WORDS.get(cell) or _STATE_WORDS.get(re.sub("[-_]", " ", plain(cell)).rstrip("."))


def parse_yes(cell: str) -> bool | None:
    """Return whether the cell says yes or no, or `None` if it says neither."""
    word = plain(cell).removesuffix(".0").rstrip(".")
    return word in _YES if word in _YES or word in _NO else None


def parse_number(cell: str) -> float | None:
    """Return the cell's number, which may have a decimal comma or a unit."""
    if not cell:
        return None
    try:
        number = float(cell)
    except ValueError:
        found = _NUMBER_WITH_UNIT.fullmatch(plain(cell).replace("\N{MINUS SIGN}", "-"))
        number = float(found[1].replace(",", ".")) if found else math.nan
    return number if math.isfinite(number) else None


def parse_moment(cell: str, is_day_first: Callable[[str], bool]) -> datetime | None:
    """Return the time, with a zone only if the cell has one. `is_day_first` is asked about 01/02/2024."""
    if ":" in cell or "T" in cell:
        try:
            moment = datetime.fromisoformat(cell)
        except ValueError:
            moment = _spelled_time(cell, is_day_first)
        return moment if moment and _EPOCH.year < moment.year < _LAST_YEAR else None
    if re.fullmatch(r"\d{1,3}([,.'\s]\d{3}){3,4}", cell):  # a spreadsheet may write 1,700,000,000
        cell = re.sub(r"\D", "", cell)
    if (seconds := parse_number(cell)) and seconds >= _LAST_TIME:
        seconds /= 1000
    return _EPOCH + timedelta(seconds=seconds) if seconds is not None and 0 <= seconds < _LAST_TIME else None


def named_zone(title: str) -> tzinfo | None:
    """Return the zone in a column's title, such as "time (UTC)" or "Date, GMT+02:00"."""
    if found := re.search(r"(?:utc|gmt)(?: ?([-+]\d\d?(?::?\d\d)?))?", plain(title)):
        with suppress(ValueError):
            return timezone(parser.parse(f"0:00 {found[1] or '+0'}").utcoffset() or timedelta())
    return None


def shows_day_first(cell: str) -> bool | None:
    """Return whether the date has its day first, or `None` if it can be read either way."""
    found = _DAY_AND_MONTH.match(plain(cell))
    if not found or not _DATE_THEN_TIME.search(found.string):
        return None
    first, second = int(found[1]), int(found[3])
    return first > 12 if (first > 12) != (second > 12) else None


def _spelled_time(cell: str, is_day_first: Callable[[str], bool]) -> datetime | None:
    """Parse a date and time that is not in ISO 8601."""
    text = re.sub(r"(utc|gmt|z)(?=[-+])", "", plain(cell))  # dateutil reads GMT+2 as two hours behind
    if len(text) > _LONGEST_TIME or not _DATE_THEN_TIME.search(text):
        return None
    found = _DAY_AND_MONTH.match(text)
    day_first = bool(found) and (found[2] == "." or found[1] == found[3] or is_day_first(cell))
    try:
        moment = parser.parse(text.upper(), default=datetime.min, dayfirst=day_first, tzinfos=_zone)
    except (ValueError, ArithmeticError):
        return None
    # dateutil swaps day and month if the date is impossible in the order given. Refuse that guess.
    return None if found and moment.day != int(found[1 if day_first else 3]) else moment


def _zone(name: str | None, offset: int | None) -> timezone | None:
    """Return the zone for dateutil, given the name or the offset that it found."""
    if name and offset is None:
        if name in time.tzname:  # the log is most likely this machine's
            return timezone(timedelta(seconds=-(time.timezone if name == time.tzname[0] else time.altzone)))
        if name in _ZONES:
            return timezone(timedelta(hours=_ZONES[name]))
        raise ValueError("a name such as CST stands for several zones")
    return None if offset is None else timezone(timedelta(seconds=offset))
