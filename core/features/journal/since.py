"""The ways in which people name a moment in the past, read in local time."""

import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from typing import Any

from dateutil.parser import parse, parserinfo

from ...errors import InputError
from ...text import one_line
from ...typed_times import span_seconds
from .entries import split_time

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
        span = span_seconds(words.removesuffix(" ago"))
        return now - span if span is not None else _day_and_clock(words, date.fromtimestamp(now))
    except InputError:
        raise
    except (ValueError, OverflowError, OSError):
        raise InputError(
            f"cannot tell when '{one_line(text, 40)}' is; try today, yesterday, monday, "
            "'2 hours ago', 3d, 2026-03-02 or 2026-03-02T09:41"
        ) from None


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
