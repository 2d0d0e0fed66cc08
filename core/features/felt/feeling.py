"""Keeps what felt state needs from the past: the course of pressure, its marks, and days of postures."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...activity.kinds import WorkDone
from ...beliefs.moment import Moment
from ...beliefs.notable import Beliefs, NotableEvent, at_or_above
from ...beliefs.trend import Course, Pace, extend
from ...times import MINUTE, local_day
from ..agents.runs import Run
from .felt import PRESSURE_MARKS, Felt, Pressure, posture_of, tightest_resource
from .mood import PostureDays

_BAROMETER_PACE = Pace(per_hour=0.05, noise=0.03, memory_seconds=20 * MINUTE)
_MARK_MARGIN = 0.03


class Feeling:
    def __init__(self) -> None:
        self._days = PostureDays()
        self._marks_passed = 0
        self._barometer = Course()
        self._barometer_at: Moment | None = None
        self._last: tuple[Moment, str | None] | None = None

    def feel(self, now: Moment, beliefs: Beliefs, runs: Sequence[Run], work: Mapping[str, WorkDone]) -> Felt:
        pressure = tightest_resource(beliefs, runs)
        posture = posture_of(beliefs, runs, pressure)
        if self._last:
            self._days.add(now.wall, self._last[1], now.awake - self._last[0].awake)
        self._last = (now, posture)
        balance = work.get(local_day(now.wall), WorkDone()).balance
        barometer = self._barometer.trend if pressure else None
        return Felt(pressure, barometer, balance, posture, self._days.mood(now.wall, work))

    def follow_pressure(self, level: float, at: Moment) -> None:
        before, self._barometer_at = self._barometer_at, at
        if before is None or at.slept_since(before):
            self._barometer, before = Course(), at
        self._barometer = extend(self._barometer, at.steady - before.steady, level, _BAROMETER_PACE)

    def notice_marks(self, pressure: Pressure | None) -> list[NotableEvent]:
        if pressure is None:
            return []
        before = self._marks_passed
        self._marks_passed = sum(
            bool(at_or_above(pressure.level, mark, _MARK_MARGIN, index < before))
            for index, mark in enumerate(PRESSURE_MARKS)
        )
        if self._marks_passed <= before:
            return []
        mark = f"{PRESSURE_MARKS[self._marks_passed - 1]:.2f}"
        text, cause = (
            f"Pressure passed {mark}, from {pressure.resource}.",
            "Derived by introspection, so it is no evidence.",
        )
        return [NotableEvent("pressure", text, (mark,), (cause,))]

    def saved(self) -> dict[str, object]:
        return {"days": self._days.saved(), "marks": self._marks_passed}

    def restore(self, saved: Any) -> None:
        self._days.restore(saved["days"])
        self._marks_passed = int(saved["marks"])
