"""Lengths of time and moments to come, as people type them. Only commands and dialogs load this."""

import re
from datetime import datetime, timedelta

from dateutil.parser import parse

from .errors import InputError
from .text import one_line
from .times import DAY, HOUR, MINUTE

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
_SPELLINGS = {
    r"\bhalf an hour\b": "30 min",
    r"\b(noon|midday)\b": "12:00",
    r"(?<![a-z])([ap])\.m\.?": r"\1m",
    r"\bmidnight\b": "0:00",
    r"(?<![\d.:-])(\d\d?)\.(\d\d)(?=$| ?[ap]m\b)": r"\1:\2",
    r"\bat (\d\d?)$": r"\1:00",
    r"^(\d+) ?h ?(\d\d)$": r"\1h \2m",
}
_CLOCK = r"\d:\d\d|\d ?[ap]m\b"
_MORNING = 9  # for a day with no time
_LONGEST = 3650 * DAY


def span_seconds(words: str) -> float | None:
    """The seconds in "2 hours", "3d" or "1h30m", given in lower case."""
    spaced = re.sub(r"(?<=[a-z])(?=\d)", " ", words)
    parts = re.findall(_SPAN, spaced)
    if not parts or re.sub(_SPAN, "", spaced).strip() or any(unit not in _UNITS for _, unit in parts):
        return None
    return sum((float(number) if number[0].isdigit() else 1) * _UNITS[unit] for number, unit in parts)


def parse_future(text: str, now: float, *, tomorrow_within: float = 2 * DAY) -> float:
    """In local time. A bare time that has passed means tomorrow's, if that is `tomorrow_within` seconds."""
    words, shown = " ".join(text.lower().replace(",", " ").split()), one_line(text, 40)
    for spelling, meaning in _SPELLINGS.items():
        words = re.sub(spelling, meaning, words)
    try:
        span = span_seconds(re.sub(r"^in |^\+| from now$| and(?= )", "", words))
        if re.search(r"\b(ago|last|past|yesterday)\b", words):
            when = now
        else:
            when = now + span if span is not None else _moment(words, now, tomorrow_within)
    except (ValueError, OverflowError, OSError) as error:
        examples = "try 'in 20 minutes', 2h, 15:30, 5pm, 'tomorrow 9:00', 'friday noon' or 2027-03-02T09:00"
        cause = f"{error}; " if isinstance(error, InputError) else ""
        raise InputError(f"cannot tell when '{shown}' is; {cause}{examples}") from None
    if not now < when < now + _LONGEST:
        fault = "has passed" if when <= now else "is over ten years away"
        raise InputError(f"'{shown}' {fault}; name a time to come, such as 17:00 or 2h")
    return when


def _zone(name: str | None, offset: int | None) -> int | None:
    """dateutil would pass over a word that it takes for a zone, and reads GMT+2 as two hours west."""
    if name and offset != 0:
        raise ValueError(name)
    return offset


def _moment(words: str, now: float, tomorrow_within: float) -> float:
    day_word = re.search(r"\b(today|tomorrow|next(?= (mon|tue|wed|thu|fri|sat|sun)))\b", words)
    rest = words.replace(day_word[1], "", 1).strip() if day_word else words
    hour = 0 if re.search(_CLOCK, rest) else _MORNING
    start = datetime.fromtimestamp(now).replace(hour=hour, minute=0, second=0, microsecond=0)
    start += timedelta(days=bool(day_word and day_word[1] != "today"))
    date_part = re.sub(rf"\d*(?:{_CLOCK})(?::\d\d)?|\bat\b|[ap]m\b", "", rest).strip()
    if not (rest or day_word) or re.fullmatch(r"[-+\d ]{1,4}|.*\d ?[hms]", date_part):
        raise ValueError(words)  # dateutil would take a lone number for a day of the month
    year_first = bool(re.match(r"\d{4}", rest))
    one, other = (
        parse(rest.upper() or "9:00", default=start, dayfirst=first, tzinfos=_zone)
        for first in (False, not year_first)
    )
    if one != other:
        raise InputError(f"it could be {one:%Y-%m-%d} or {other:%Y-%m-%d}")
    if one.timestamp() > now or day_word or re.search(r"\d{4}", date_part):
        return one.timestamp()
    if not date_part:
        tomorrow = (one + timedelta(days=1)).timestamp()
        return tomorrow if tomorrow - now <= tomorrow_within else one.timestamp()
    return (
        one.replace(year=one.year + 1) if re.search(r"\d", date_part) else one + timedelta(days=7)
    ).timestamp()
