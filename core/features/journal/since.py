"""The ways in which people name a moment in the past, read in local time."""

import re
from datetime import date, datetime, time, timedelta

from ...errors import InputError
from ...text import one_line
from ...times import DAY, HOUR, MINUTE
from .entries import split_time

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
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
    weekday = _index_in(_WEEKDAYS, words.removeprefix("last "))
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
    return named.get(words) or _numbered_date(words) or _spelled_date(words, today)


def _numbered_date(words: str) -> date | None:
    if match := re.fullmatch(r"(\d{4})[-/.](\d\d?)(?:[-/.](\d\d?))?", words):
        return date(*map(int, match.groups("1")))
    if match := re.fullmatch(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})", words):
        first, second, year = map(int, match.groups())
        if first != second and max(first, second) <= 12:
            one, other = date(year, second, first), date(year, first, second)
            raise InputError(f"{words} could be {one} or {other}; write the one you mean")
        return date(year, min(first, second), max(first, second))
    return date.fromisoformat(words) if re.fullmatch(r"\d{8}", words) else None


def _spelled_date(words: str, today: date) -> date:
    """ "2 March", "mar 2 2026" or "march". With no year, the latest one that is past."""
    match = re.fullmatch(r"(?:(\d\d?)\w{0,2} )?([a-z]+)(?: (\d\d?)(?:st|nd|rd|th)?)?(?: (\d{4}))?", words)
    month = _index_in(_MONTHS, match[2]) if match else None
    if match is None or month is None:
        raise ValueError(words)
    month_and_day = (month + 1, int(match[1] or match[3] or 1))
    return date(int(match[4] or today.year - (month_and_day > (today.month, today.day))), *month_and_day)


def _index_in(names: tuple[str, ...], word: str) -> int | None:
    return next((index for index, name in enumerate(names) if len(word) >= 3 and name.startswith(word)), None)
