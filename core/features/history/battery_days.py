"""What the battery did on each day and in each month."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from ...formats.times import HOUR, local_day, seconds_by_day
from ..battery.reading import State
from .samples import Row, is_unbroken

POINTS_FOR_A_RUNTIME = 10  # from less, the rounding of the charge would swamp the answer


class BatteryUse(NamedTuple):
    """A day's or a month's use. Sleep counts neither as time nor as charge used."""

    period: str  # "2026-03-02" or "2026-03"
    seconds_on_battery: int
    points_used: float
    health_percent: float | None
    full_wh: float | None

    @property
    def hours_per_charge(self) -> float | None:
        """How long a full charge would last at this period's drain."""
        if self.points_used < POINTS_FOR_A_RUNTIME:
            return None
        return round(self.seconds_on_battery / HOUR * 100 / self.points_used, 2)


def by_day(rows: Sequence[Row]) -> list[BatteryUse]:
    seconds: dict[str, int] = defaultdict(int)
    points: dict[str, float] = defaultdict(float)
    for earlier, later in pairwise(rows):
        if earlier[2] == later[2] == State.DISCHARGING and is_unbroken(earlier, later):
            for day, share in seconds_by_day(earlier[0], later[0]):
                seconds[day] += round(share)
                points[day] += (earlier[1] - later[1]) * share / (later[0] - earlier[0])
    rows_of: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        rows_of[local_day(row[0])].append(row)
    return [
        BatteryUse(
            day,
            seconds[day],
            round(max(points[day], 0), 2),
            _typical([row[4] for row in its_rows]),
            _typical([row[3] for row in its_rows]),
        )
        for day, its_rows in sorted(rows_of.items())
    ]


def by_month(days: Sequence[BatteryUse]) -> list[BatteryUse]:
    months: list[BatteryUse] = []
    for month, group in groupby(days, key=lambda day: day.period[: len("2026-03")]):
        _, seconds, points, healths, capacities = zip(*group, strict=True)
        months.append(BatteryUse(month, sum(seconds), sum(points), _typical(healths), _typical(capacities)))
    return months


def _typical(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return round(median(known), 1) if known else None
