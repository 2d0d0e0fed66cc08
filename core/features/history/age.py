"""How old stored rows are, when the calendar may be wrong.

A long stretch with no rows may be a holiday or a leap of the clock. Nothing tells them apart, so it
makes no row older.
"""

from ...formats.times import DAY, HOUR
from ...store.database import Store

LONGEST_COUNTED_GAP = 4 * DAY

_DATED_TABLES = ("battery_samples", "cycles", "coherence_samples", "activity", "chronology")


def hours_in_use(store: Store, now: float) -> list[int]:
    """The start of each hour up to `now` that has a row, newest first."""
    selects = (f"SELECT CAST(time / {HOUR} AS INTEGER) FROM {t} WHERE time <= ?1" for t in _DATED_TABLES)
    return [hour * HOUR for (hour,) in store.query(f"{' UNION '.join(selects)} ORDER BY 1 DESC", (now,))]


def surely_older_than(days: float, hours: list[int], now: float) -> float:
    """The time before which rows are `days` old, even if the clock has leapt."""
    owed, reached = days * DAY, now
    for hour in hours:
        step = reached - hour
        if step <= LONGEST_COUNTED_GAP:
            if step >= owed:
                break
            owed -= step
        reached = hour
    return reached - owed
