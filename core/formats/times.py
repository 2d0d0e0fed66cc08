"""Times are seconds since the epoch inside, ISO 8601 UTC in data, and local in text for people."""

import sys
import time
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta

MINUTE = 60
HOUR = 3600
DAY = 86400
CLOCK_SKEW = 2 * MINUTE  # a time less far ahead than this is another machine's "now", not the future
WRONG_CLOCK_LEAP = 300 * DAY  # a longer leap says more about the clock than about the time that has passed

# The `calendar` module would give these in the locale's language.
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905


def index_of_name(word: str, names: Sequence[str]) -> int | None:
    """Return the index of the weekday or month that `word` names. Three letters of its name are enough."""
    return next((n for n, name in enumerate(names) if len(word) >= 3 and name.startswith(word)), None)


def iso_utc(when: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(when))


def iso_or_none(when: float | None) -> str | None:
    return None if when is None else iso_utc(when)


def local_day(when: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(when))


def start_of_day(when: float) -> float:
    """Return the local midnight before `when`."""
    return time.mktime((*time.localtime(when)[:3], 0, 0, 0, 0, 0, -1))


def local_clock(when: float, now: float) -> str:
    """Return "15:40" for today, "Tue 15:40" within a week, and the full date beyond that."""
    if local_day(when) == local_day(now):
        shape = "%H:%M"
    else:
        shape = "%a %H:%M" if abs(when - now) < 6 * DAY else "%Y-%m-%d %H:%M"
    return time.strftime(shape, time.localtime(when))


def span_in_words(seconds: float) -> str:
    """Return a length of time in its one largest unit, such as "4 min" or "2 h"."""
    if seconds < MINUTE:
        return "under a minute"
    if seconds < HOUR:
        return f"{seconds // MINUTE:.0f} min"
    if seconds < 2 * DAY:
        return f"{seconds // HOUR:.0f} h"
    return f"{seconds // DAY:.0f} days"


def ago_in_words(seconds: float) -> str:
    return "just now" if seconds < MINUTE else f"{span_in_words(seconds)} ago"


def reread_time_zone() -> None:
    """Make the C library read the time zone again. On Windows, Python has no call of its own for that."""
    if sys.platform == "win32":
        import ctypes

        ctypes.cdll.ucrtbase._tzset()
    else:
        time.tzset()


def seconds_by_day(start: float, end: float) -> Iterator[tuple[str, float]]:
    """Yield each local day from `start` to `end`, with the seconds that fall in it."""
    while start < end:
        day = date.fromtimestamp(start)
        midnight = datetime.combine(day + timedelta(days=1), datetime.min.time()).timestamp()
        # Where the clocks change, a day may lack its midnight or have two.
        until = midnight if start < midnight < end else end
        yield day.isoformat(), until - start
        start = until
