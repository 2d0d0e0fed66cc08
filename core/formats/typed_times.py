"""Reads the times and lengths that people type, in local time, and refuses what is unclear.

dateutil reads the dates and counts by the calendar. It would make a moment of nearly any text, and pass
over words that do not fit, so the clock, the weekday and words such as "tomorrow" are taken out first.

Days, weeks and months keep the time of day, and weeks begin on Monday. An hour with no am or pm is on a
12-hour clock. Alone it is the next such hour, but an evening that is three hours or more away is refused.
With a day, 7 to 11 are in the morning and 12 to 4 in the afternoon, while 5 and 6 are refused.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta, tzinfo
from enum import IntEnum
from typing import Any

from dateutil.relativedelta import relativedelta

from ..errors import InputError
from .text import one_line
from .times import DAY, HOUR, MINUTE, MONTHS, WEEKDAYS, index_of_name, span_in_words


class Direction(IntEnum):
    """Which way from now words such as "monday", "5pm" and "2h" point."""

    PAST = -1
    FUTURE = 1


class NotATimeError(InputError):
    """The words are no time at all, rather than one that is unclear or out of range."""


_EXAMPLES = {
    Direction.PAST: "today, yesterday, monday, '2 hours ago', 3d, 2026-03-02 or 2026-03-02T09:41",
    Direction.FUTURE: "'in 20 minutes', 2h, 15:30, 5pm, 'tomorrow 9:00', 'friday noon' or 2027-03-02T09:00",
}
_HOURS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_NUMBERS = {45: "forty.?five", 40: "forty", 30: "thirty", 25: "twenty.?five", 20: "twenty", 15: "fifteen"}
_SPELLINGS = {
    r"(?<=\d),(?=\d\d? ?[hd])": ".",
    r"[,\s]+": " ",
    r"^(since|from|until|till?|by|for) |\b(on|the|of|and) ": "",
    **{rf"\b{word}\b": str(number) for number, word in (*_NUMBERS.items(), *enumerate(_HOURS, 1))},
    r"\ban hour a half\b": "90 min",
    r"\b(\d+) (hours? a half|a half hours?)\b": r"\1.5h",
    r"\bhalf (an )?hour\b": "30 min",
    r"\bhalf past (\d\d?)\b": r"\1:30",
    r"\b(12 )?(noon|midday)\b": "12pm",
    r"\b(12 )?midnight\b": "24:00",
    r"(?<![a-z])([ap])\.m\.?": r"\1m",
    r"(?<![\d.:/-])(\d\d?)\.(\d\d)(?=$| ?[ap]m\b| to| \w+day)": r"\1:\2",
    r"\b(\d\d?) ?o['’]?clock\b": r"\1:00",
    r"\bat (\d\d?)(?![^ ])": r"\1:00",
    r"\bat ": "",
    r"\b([0-6])h(\d\d)$": r"\1h \2m",  # 17h30 is left out, because many write a time of day so
    r"\b(tmrw?|tomorow|tommorr?ow)\b": "tomorrow",
    r"\btonight\b": "today night",
    r"\blast night\b": "yesterday night",
    r"\bthis (?=morning|afternoon|evening)": "today ",
    r"\bin (?=morning|afternoon|evening)": "",
    r"^(\d\d?)(?= (today )?(morning|afternoon|evening|night)$)": r"\1:00",
}
_UNITS = {
    "seconds": ("s", "sec", "second"),
    "minutes": ("m", "min", "minute"),
    "hours": ("h", "hr", "hour"),
    "days": ("d", "day"),
    "weeks": ("w", "wk", "week"),
    "months": ("mo", "month"),
    "years": ("y", "yr", "year"),
}
_UNIT_OF = {name: unit for unit, names in _UNITS.items() for name in names}
_AMOUNT = rf"(\d*\.?\d+|an? ) ?({'|'.join(_UNIT_OF)})s?(?![a-z]) ?"
_LENGTH = (
    rf"(?:(?P<ahead>in |\+|next )|(?P<back>last |past ))?(?P<amounts>(?:{_AMOUNT})+?)"
    r"(?:(?P<ago>ago)|(?P<later>from now|later))?"
)
_CLOCK = (
    r"(?<![^ ])(?P<hour>\d\d?)(?=:| ?[ap]m\b)(?::(?P<minute>\d\d))?(?::(?P<second>\d\d)(?:\.\d+)?)?"
    r"(?: ?(?P<half>[ap]m))?(?: ?(?P<utc>z|utc|gmt))?(?: ?(?P<offset>[-+]\d\d?(?::?\d\d)?))?(?![^ ])"
)
# The hour at which a part of the day begins, for the past, and the hour that stands for it in the future.
_PARTS_OF_DAY = {"morning": (0, 9), "afternoon": (12, 15), "evening": (17, 18), "night": (17, 20)}
_NAMED_DAYS = ("day before yesterday", "yesterday", "today", "tomorrow", "day after tomorrow")
_DAY = r"(?:0?[1-9]|[12]\d|3[01])"
_DATE = (
    rf"\d{{8}}|\d{{4}}(-\d\d?){{1,2}}|(?P<either_order>\d\d?-\d\d?-\d{{4}})"
    rf"|({_DAY} [a-z]+|[a-z]+ {_DAY}|(?P<only_month>[a-z]+))( \d{{4}})?"
)
_NO_YEAR = datetime(1600, 1, 1)  # a leap year that nobody means
_DAYTIME = range(7, 19)
_SOON = 3 * HOUR
_MISTAKE_BEYOND = 16 * HOUR  # a time of day further ahead than this has only just passed
_LONGEST_TEXT = 100


def parse_time(text: str, now: float, direction: Direction, *, within: float = 3650 * DAY) -> float:
    """Return the moment that `text` names. One in the future must come `within` so many seconds."""
    words, shown = text.lower().strip(), one_line(text, 40)
    try:
        when = _moment(words, now, direction)
    except InputError as error:
        raise InputError(f"'{shown}' {error}") from None
    except (ValueError, OverflowError, OSError):
        raise NotATimeError(f"cannot tell when '{shown}' is; try {_EXAMPLES[direction]}") from None
    if direction is Direction.PAST:
        if when > now and not re.search(r"\d{4}", words):  # a script may name a full date that is yet to come
            raise InputError(f"'{shown}' is still to come; name a past time, such as yesterday or 2h")
    elif when <= now:
        raise InputError(f"'{shown}' has passed; name a time to come, such as 17:00 or 2h")
    elif when - now > within:
        raise InputError(f"'{shown}' is over {span_in_words(within)} away; name a nearer time, such as 2h")
    return when


def parse_end(text: str, now: float, within: float) -> float:
    """Return the end of something that begins now.

    A time of day that has just passed is refused, since hardly anybody means that time tomorrow.
    """
    end = parse_time(text, now, Direction.FUTURE, within=within)
    if end - now > _MISTAKE_BEYOND and re.fullmatch(_CLOCK, _respelled(text.lower().strip())):
        raise InputError(f"'{one_line(text, 40)}' has passed today; if you mean tomorrow, add that word")
    return end


def parse_minutes(text: str, now: float, most: float) -> float:
    """Return how many minutes something lasts, given their number, a length or an end."""
    try:
        minutes = float(text)
    except ValueError:
        return (parse_end(text, now, most * MINUTE) - now) / MINUTE
    if minutes >= 1 and re.fullmatch(r"\d\d?\.[0-5]\d", text):
        raise InputError(f"'{text}' could be minutes or a time; write {text}m or {text.replace('.', ':')}")
    if not 0 <= minutes <= most:
        raise InputError(f"say some minutes up to {most:,}, 2h or 17:00, not '{one_line(text, 40)}'")
    return minutes


def _respelled(words: str) -> str:
    for spelling, meaning in _SPELLINGS.items():
        words = re.sub(spelling, meaning, words)
    return words.strip()


def _moment(words: str, now: float, direction: Direction) -> float:
    """Return the moment. Unclear words raise `InputError`, and those that are no time `ValueError`."""
    if not 0 < len(words) <= _LONGEST_TEXT:
        raise ValueError(words)
    if re.match(r"\d{4}-?\d\d-?\d\d(t| \d\d:)", words):
        with suppress(ValueError):
            return datetime.fromisoformat(words.upper()).timestamp()
    words = _respelled(re.sub(r"(?<=\d)[t_](?=\d)", " ", words))
    if words == "now":
        return now
    if length := _length(words, direction):
        days, seconds = length
        return ((datetime.fromtimestamp(now) + days).timestamp() if days else now) + seconds
    return _day_and_clock(words, now, direction)


def _day_and_clock(words: str, now: float, direction: Direction) -> float:
    """Return the moment that a day, a time of day, or both name."""
    clock, words = _take(_CLOCK, words)
    part, words = _take("|".join(rf"\b{name}\b" for name in _PARTS_OF_DAY), words)
    if not (clock or part or words):
        raise ValueError("it is empty")
    is_iso = bool(re.match(r"\d{4}", words))
    zone = _zone(clock, is_iso=is_iso) if clock else None
    today = datetime.fromtimestamp(now, zone).date()
    hours = _hours(clock, part[0] if part else "", direction, is_24_hour=is_iso or zone is not None)
    minute, second = (int(clock[name] or 0) if clock else 0 for name in ("minute", "second"))
    if not words or (words == "today" and hours[0] >= 24):  # "tonight at 1" may be typed after midnight
        days = [today + timedelta(number) for number in range(-2, 2)]
    else:
        days = _days(words, today, direction, has_clock=bool(clock or part))
    choices = [_nearest(days, hour, time(0, minute, second, tzinfo=zone), now, direction) for hour in hours]
    if len(choices) == 1:
        return choices[0]
    if words in ("", "today"):
        chosen = _likelier_half_of_day(choices, now, direction)
    else:
        chosen = None if hours[1] in (5, 6) else choices[0]
    if chosen is None:
        dial = f"{hours[0] % 12 or 12}:{minute:02}"
        raise InputError(f"could be in either half of the day; write {dial}am or {dial}pm")
    return chosen


def _take(pattern: str, words: str) -> tuple[re.Match[str] | None, str]:
    """Return the first match, and the other words."""
    return re.search(pattern, words), " ".join(re.sub(pattern, "", words, count=1).split())


def _length(words: str, direction: Direction) -> tuple[relativedelta, float] | None:
    """Split a length into days and more, which keep the time of day, and seconds of real time."""
    found = re.fullmatch(_LENGTH, re.sub(r"^(next|last|past) (?=[a-z]+$)", r"\1 1 ", words))
    if not found:
        return None
    sign = -1 if found["back"] or found["ago"] else 1 if found["ahead"] or found["later"] else direction
    amounts: dict[str, Any] = dict.fromkeys(_UNITS, 0)
    for number, name in re.findall(_AMOUNT, found["amounts"]):
        amounts[_UNIT_OF[name]] += sign * (1 if number.startswith("a") else float(number))
    real = timedelta(**{unit: amounts.pop(unit) for unit in ("hours", "minutes", "seconds")})
    return relativedelta(**amounts), real.total_seconds()


def _zone(clock: re.Match[str], *, is_iso: bool) -> tzinfo | None:
    """Return the clock's zone, if any. dateutil gets only the offset, as it puts GMT+2 two hours west."""
    if clock["offset"] and not (clock["utc"] or is_iso):
        raise ValueError("17:00-18:00 is more likely a range than a zone")
    return _parse(f"0:00 {clock['offset'] or '+0'}").tzinfo if clock["utc"] or clock["offset"] else None


def _parse(text: str, *, day_first: bool = False) -> datetime:
    """Return dateutil's reading of `text`, with what it leaves out taken from `_NO_YEAR`."""
    from dateutil.parser import parse  # it is large, and only a written date or zone needs it

    return parse(text, default=_NO_YEAR, dayfirst=day_first)


def _hours(clock: re.Match[str] | None, part: str, direction: Direction, *, is_24_hour: bool) -> list[int]:
    """Return the hours after the day's midnight that may be meant, the one in the daytime first."""
    if clock is None:
        return [_PARTS_OF_DAY[part or "morning"][direction is Direction.FUTURE]]
    hour, half = int(clock["hour"]), clock["half"]
    if hour > 24 or (hour == 24 and int(clock["minute"] or 0)) or (hour > 12 and half == "am"):
        raise ValueError(clock[0])
    if hour > 12:
        return [hour]
    if part == "night" and hour % 12 < 6 and half != "pm":
        return [hour % 12 + 24]
    if half or part:
        return [hour % 12 + (0 if (half or part) in ("am", "morning") else 12)]
    if clock["hour"].startswith("0") or is_24_hour:
        return [hour]
    return sorted((hour % 12, hour % 12 + 12), key=lambda each: each not in _DAYTIME)


def _nearest(days: Sequence[date], hour: int, rest: time, now: float, direction: Direction) -> float:
    """Return that time on the nearest of the days that lies in the direction, or else on the first."""
    moments: list[float] = []
    for day in days:
        shown = datetime.combine(day, rest) + timedelta(hours=hour)
        # Where the clocks go back, a time comes twice. Where they skip it, it comes an hour later.
        moments += [shown.timestamp(), max(shown.timestamp(), shown.replace(fold=1).timestamp())]
    if direction is Direction.FUTURE:
        return min((each for each in moments if each > now), default=moments[0])
    return max((each for each in moments[::2] if each <= now), default=moments[0])


def _likelier_half_of_day(choices: Sequence[float], now: float, direction: Direction) -> float | None:
    """Choose between the daytime's 5:30 and the other one, or return `None` if both are likely."""
    daytime, other = choices
    local, other_local = datetime.fromtimestamp(now), datetime.fromtimestamp(other)
    if direction is Direction.PAST:
        earlier_today = [each for each in choices if each <= now and date.fromtimestamp(each) == local.date()]
        if earlier_today:
            return earlier_today[0]
    if (other - now) * direction <= 0 or 0 < (daytime - now) * direction < (other - now) * direction:
        return daytime
    is_early_start = direction is Direction.FUTURE and 1 <= other_local.hour < 7 and not 7 <= local.hour < 20
    return other if abs(other - now) < _SOON or is_early_start else None


def _days(words: str, today: date, direction: Direction, *, has_clock: bool) -> list[date]:
    """Return the days that the words may name."""
    for word in words.split():
        if (weekday := index_of_name(word.rstrip("."), WEEKDAYS)) is not None:
            return _weekdays(weekday, _take(re.escape(word), words)[1], today, direction, has_clock=has_clock)
    return [_date(words, today, direction)]


def _weekdays(weekday: int, rest: str, today: date, direction: Direction, *, has_clock: bool) -> list[date]:
    """Return the days that a weekday may name. The `rest` of the words must agree with it."""
    this_weeks, week = today + timedelta(weekday - today.weekday()), timedelta(7)
    if rest in (weeks := ("last week", "this week", "next week")):
        return [this_weeks + (weeks.index(rest) - 1) * week]
    around = [this_weeks - week, this_weeks, this_weeks + week]
    if rest == "last":
        return [max(day for day in around if day < today)]
    if rest == "next" and this_weeks > today:
        raise InputError(f"could be {around[1]} or {around[2]}; write the one you mean")
    if rest == "next":
        return [around[2]]
    if rest in ("", "this", "coming", "this coming"):
        return [day for day in around if day != today or has_clock or direction is Direction.PAST]
    day = _date(rest, today, direction)
    if day.weekday() != weekday:
        raise InputError(f"names two days, as {day} is a {day:%A}; write only the one you mean")
    return [day]


def _date(words: str, today: date, direction: Direction) -> date:
    """Return the day. With no year or month it is the nearest in the direction, or today."""
    starts = {
        **{name: today + timedelta(number) for number, name in enumerate(_NAMED_DAYS, -2)},
        "this week": today - timedelta(today.weekday()),
        "this month": today.replace(day=1),
        "this year": today.replace(month=1, day=1),
    }
    if words in starts:
        return starts[words]
    if (length := _length(words, direction)) and not length[1]:
        return today + length[0]
    if re.fullmatch(rf"{_DAY}(st|nd|rd|th)", words):
        day_of_month, month = int(words[:-2]), None
    else:
        written = _written_date(words, direction)
        if written.year != _NO_YEAR.year:
            return written
        day_of_month, month = written.day, written.month
    days = (today + timedelta(direction * number) for number in range(8 * 366))  # as far as a 29 February
    return next(day for day in days if day.day == day_of_month and month in (None, day.month))


def _written_date(words: str, direction: Direction) -> date:
    """Return a date such as "2 march" or 2027-03-02. Without a year it falls in that of `_NO_YEAR`."""
    bare = re.sub(r"(?<=\d)(st|nd|rd|th)\b|\.(?= |$)", "", words)
    bare = re.sub("[/.]", "-", re.sub(r"^\d\d?/\d\d?$", rf"\g<0>/{_NO_YEAR.year}", bare))
    shape = re.fullmatch(_DATE, bare)
    if not shape or any(index_of_name(word, MONTHS) is None for word in re.findall("[a-z]+", bare)):
        raise ValueError(words)
    if shape["only_month"] and direction is Direction.FUTURE:
        raise ValueError("a whole month is no moment")
    bare = re.sub("([a-z]{3})[a-z]+", r"\1", bare)  # dateutil knows "feb" and "february", but not "febr"
    one, other = _parse(bare, day_first=bool(shape["either_order"])).date(), _parse(bare).date()
    if one != other:
        dates = (f"{each:%d %B}" if each.year == _NO_YEAR.year else str(each) for each in (one, other))
        raise InputError(f"could be {' or '.join(dates)}; write the one you mean")
    return one
