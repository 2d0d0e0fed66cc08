"""Estimates how much capacity the battery has lost, and how fast, from its stored readings.

It compares the median of the first seven days with that of the latest seven. The loss is therefore a share of
the capacity when the history began, and not of the design capacity.
"""

from collections.abc import Sequence
from datetime import date
from statistics import median
from typing import Any, NamedTuple

from ...formats.times import DAY, MONTHS, iso_utc
from ...store.database import Store

# A gauge wanders by a percent from day to day and is recalibrated in steps, so a pace needs this long.
_SHORTEST_SECONDS, _YEAR = 56 * DAY, 365.25 * DAY
_FEWEST_DAYS, _DAYS_AT_EACH_END = 9, 7
_SAME_PACK = (0.75, 1.1)  # A lasting step beyond these ratios is another battery, and not wear.

# This takes a reading from each day's first hour, or over years from one in several days, so that every
# command can afford it. Rows with no capacity, such as UPower's, may lie among the tray's own.
_MOST_DAYS = 750
_SPAN = "SELECT (SELECT max(time) FROM battery_samples WHERE time <= ?) - min(time) FROM battery_samples"
_DAILY = """WITH RECURSIVE days(at) AS (SELECT min(time) FROM battery_samples UNION ALL
    SELECT (SELECT min(time) FROM battery_samples WHERE time >= (at / ?2 + 1) * ?2) FROM days WHERE at <= ?1)
    SELECT time, health_percent, full_wh FROM days CROSS JOIN battery_samples ON time = (SELECT min(time)
        FROM battery_samples WHERE time BETWEEN at AND at + 3600 AND coalesce(health_percent, full_wh) > 0)
    WHERE time <= ?1 ORDER BY time"""

Capacity = tuple[int, float]  # A time, and the capacity then.


class Wear(NamedTuple):
    """Both percentages are of the capacity that the battery had at `since`."""

    capacity_lost_percent: float
    since: int
    percent_per_year: float

    def in_words(self) -> str:
        day = date.fromtimestamp(self.since)
        since = f"since {MONTHS[day.month - 1].title()} {day.year}"
        if self.capacity_lost_percent < 1:
            return f"Lost less than 1% of its capacity {since}"
        pace = f"about {self.percent_per_year:.0f}%" if self.percent_per_year >= 1 else "less than 1%"
        return f"Lost {self.capacity_lost_percent:.0f}% of its capacity {since}, {pace} a year"

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"since": iso_utc(self.since)}


def load_wear(store: Store, now: float) -> Wear | None:
    """Compare the present battery's first days with its latest, or return `None` with too little history."""
    stride = (1 + (store.query(_SPAN, (now,))[0][0] or 0) // DAY // _MOST_DAYS) * DAY
    days = _of_present_pack(_in_one_unit(store.query(_DAILY, (now, stride))))
    if len(days) < _FEWEST_DAYS:
        return None
    count = min(_DAYS_AT_EACH_END, len(days) // 3)
    (start, first), (end, last) = _typical(days[:count]), _typical(days[-count:])
    if end - start < _SHORTEST_SECONDS:
        return None
    lost = max(0.0, 100 * (1 - last / first))
    return Wear(round(lost, 1), days[0][0], round(lost * _YEAR / (end - start), 1))


def _in_one_unit(rows: Sequence[tuple[int, float | None, float | None]]) -> list[Capacity]:
    """Return the capacities as health. An imported log has only Wh, and days with both give the scale."""
    if scales := [health / wh for _, health, wh in rows if health and wh]:
        scale = median(scales[:_DAYS_AT_EACH_END])
        return [(time, health or (wh or 0) * scale) for time, health, wh in rows]
    # With no scale, only the days that have the same figure as the latest can be compared.
    return [(time, value) for time, health, wh in rows if (value := health if rows[-1][1] else wh)]


def _of_present_pack(days: list[Capacity]) -> list[Capacity]:
    """Return the days since the battery was last replaced. One stray reading is no replacement."""
    for at in reversed(range(1, len(days))):
        if _is_step(days[at - 1], days[at]):
            before, after = days[max(0, at - _DAYS_AT_EACH_END) : at], days[at : at + _DAYS_AT_EACH_END]
            if _is_step(_typical(before), _typical(after)):
                return days[at:]
    return days


def _is_step(before: tuple[float, float], after: tuple[float, float]) -> bool:
    """Tell whether the capacity changed by more than wear can explain in the time between."""
    return not _SAME_PACK[0] ** (1 + (after[0] - before[0]) / _YEAR) < after[1] / before[1] < _SAME_PACK[1]


def _typical(days: Sequence[Capacity]) -> tuple[float, float]:
    return median(time for time, _ in days), median(capacity for _, capacity in days)
