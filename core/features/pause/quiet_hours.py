"""A span of each day in which only a critical battery notifies."""

import re
import time

from ...engine.alerts import Quiet
from ...engine.snapshot import Snapshot
from ...store.settings import Setting, TextForm

_CLOCK_TIME = r"\s*([01]?\d|2[0-4])(?:[:.]([0-5]\d))?\s*"


def _minutes(span: str) -> tuple[int, int] | None:
    """The start and end of a span such as "22:00-07:00", in minutes after midnight."""
    match = re.fullmatch(f"{_CLOCK_TIME}(?:-|–|to){_CLOCK_TIME}", span) if span else None
    if match is None:
        return None
    start_hour, start_minute, end_hour, end_minute = map(int, match.groups("0"))
    if 0 < end_hour < start_hour <= 12 and not match[3].startswith("0"):
        return None  # "10-7" is more likely a 12-hour clock than 21 quiet hours
    return start_hour * 60 + start_minute, end_hour * 60 + end_minute


QUIET_HOURS = Setting(
    "alerts.quiet_hours",
    "",
    'A span of local time, such as "22:00-07:00", in which only a critical battery notifies.',
    form=TextForm('a span on the 24-hour clock, such as "22:00-07:00"', _minutes),
)


def _reason(snapshot: Snapshot) -> str | None:
    if span := _minutes(text := snapshot.settings.get(QUIET_HOURS)):
        local = time.localtime(snapshot.now)
        start, end = span
        if (local.tm_hour * 60 + local.tm_min - start) % 1440 < ((end - start) % 1440 or end - start):
            return f"these are quiet hours ({text})"
    return None


PARTS = (QUIET_HOURS, Quiet(_reason))
