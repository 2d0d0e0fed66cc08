"""Stretches of time, cut at each local midnight."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta


def seconds_by_day(start: float, end: float) -> Iterator[tuple[str, float]]:
    """Each day's share. Where the clocks change, a day may lack its midnight or have two."""
    while start < end:
        day = date.fromtimestamp(start)
        midnight = datetime.combine(day + timedelta(days=1), time.min).timestamp()
        until = midnight if start < midnight < end else end
        yield day.isoformat(), until - start
        start = until
