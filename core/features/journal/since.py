"""The ways in which people name a moment in the past, read in local time."""

import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from typing import Any

from dateutil.parser import parse, parserinfo

from ...errors import InputError
from ...text import one_line
from ...times import DAY, HOUR, MINUTE
from .entries import split_time

_UNITS = {
    **dict.fromkeys(("s", "sec", "second"), 1),
    **dict.fromkeys(("m", "min", "minute"), MINUTE),
    **dict.fromkeys(("h", "hr", "hour"), HOUR),
    **dict.fromkeys(("d", "day"), DAY),
    **dict.fromkeys(("w", "wk", "week"), 7 * DAY),
    **dict.fromkeys(("mo", "month"), 30 * DAY),
    **dict.fromkeys(("y", "yr", "year"), 365 * DAY),
}
_SPAN = r"(\d+(?:\.\d+)?|an? |last |past ) ?([a-z]+?)s?\b"
_CLOCK = r"(?:^| )(?:at )?(\d\d?)(?=:| ?[ap]m)(?::(\d\d))?(?::(\d\d))? ?([ap]m)?$"
# dateutil makes a date of nearly anything, so it is given only these shapes.
_NUMBERED = r"\d{8}|\d{4}(-\d\d?){1,2}|(?P<year_last>(\d\d?-){2}\d{4})"
_DAY = r"([0-2]?\d|3[01])"
_SPELLED = rf"({_DAY} [a-z]+|[a-z]+( {_DAY})?)( \d{{4}})?"
_NO_YEAR = datetime(4, 1, 1)  # a leap year that nobody means


def _beginnings(table: Sequence[Sequence[str]]) -> Any:
    """A name may be cut anywhere after its third letter."""
    return [tuple(names[-1][:end] for end in range(3, 10)) for names in table]


class _DateWords(parserinfo):
    WEEKDAYS = _beginnings(parserinfo.WEEKDAYS)
    MONTHS = _beginnings(parserinfo.MONTHS)


def parse_since(text: str, now: float) -> float:
    words = " ".join(text.lower().replace(",", " ").split())
    try:
        exact = split_time(text.strip())
        if exact and not exact[1]:
            return exact[0]
        span = _span(words)
        return now - span if span is not None else _day_and_clock(words, date.fromtimestamp(now))
    except InputError:
        raise
    except (ValueError, OverflowError, OSError):
        raise InputError(
            f"cannot tell when '{one_line(text, 40)}' is; try today, yesterday, monday, "
            "'2 hours ago', 3d, 2026-03-02 or 2026-03-02T09:41"
        ) from None


def _span(words: str) -> float | None:
    """The seconds in "2 hours ago", "3d" or "1h30m"."""
    spaced = re.sub(r"(?<=[a-z])(?=\d)", " ", words.removesuffix(" ago"))
    parts = re.findall(_SPAN, spaced)
    if not parts or re.sub(_SPAN, "", spaced).strip() or any(unit not in _UNITS for _, unit in parts):
        return None
    return sum((float(number) if number[0].isdigit() else 1) * _UNITS[unit] for number, unit in parts)


def _day_and_clock(words: str, today: date) -> float:
    clock = re.search(_CLOCK, words)
    if clock is None:
        return datetime.combine(_day(words, today), time()).timestamp()
    hour, minute, second = (int(part or 0) for part in clock.groups()[:3])
    if clock[4] and hour <= 12:
        hour = hour % 12 + (12 if clock[4] == "pm" else 0)
    return datetime.combine(
        _day(words[: clock.start()] or "today", today), time(hour, minute, second)
    ).timestamp()


def _day(words: str, today: date) -> date:
    weekday = _DateWords().weekday(words.removeprefix("last "))
    if weekday is not None:
        days_back = (today.weekday() - weekday) % 7
        return today - timedelta(days_back or (7 if words.startswith("last ") else 0))
    named = {
        "today": today,
        "yesterday": today - timedelta(1),
        "this week": today - timedelta(today.weekday()),
        "this month": today.replace(day=1),
        "this year": today.replace(month=1, day=1),
    }
    return named.get(words) or _date(words, today)


def _date(words: str, today: date) -> date:
    """With no year, the latest one that is past."""
    bare = re.sub(r"(?<=\d)[a-z]{1,2}\b", "", re.sub("[/.]", "-", words))  # "2nd" is 2
    shape = re.fullmatch(f"{_NUMBERED}|{_SPELLED}", bare)
    if not (shape and all(map(_DateWords().month, re.findall("[a-z]+", bare)))):
        raise ValueError(words)
    one, other = (
        parse(bare, _DateWords(dayfirst), default=_NO_YEAR).date()
        for dayfirst in (bool(shape["year_last"]), False)
    )
    if one != other:
        raise InputError(f"{words} could be {one} or {other}; write the one you mean")
    if one.year != _NO_YEAR.year:
        return one
    return one.replace(year=today.year - ((one.month, one.day) > (today.month, today.day)))
