"""Felt state, and the atmosphere that the user may pick."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ...activity.kinds import WorkDone
from ...beliefs.moment import Moment
from ...beliefs.notable import NotableEvent, at_or_above
from ...beliefs.trend import Course, Pace, extend
from ...engine.feature import Context, Feature, Json, Tick
from ...engine.icon_state import IconState
from ...engine.menu import Item, MenuRow
from ...engine.snapshot import Snapshot
from ...formats.times import MINUTE, local_day
from ...store.database import Store
from ..agents.state import AgentsState
from ..submenus import BELIEFS, SETTINGS
from . import view
from .atmospheres import ATMOSPHERE_KEY, ATMOSPHERES, picked_from
from .felt import PRESSURE_MARKS, Felt, Pressure, posture_of, tightest_resource
from .mood import PostureDays, add_posture, mood_of

_BAROMETER_PACE = Pace(per_hour=0.05, noise=0.03, memory_seconds=20 * MINUTE)
_MARK_MARGIN = 0.03


class FeltFeature(Feature):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.state = Felt()
        self._picked: str | None = None
        self._days: PostureDays = {}
        self._marks_passed = 0
        self._barometer = Course()
        self._barometer_at: Moment | None = None
        self._last: tuple[Moment, str | None] | None = None

    def update(self, tick: Tick) -> None:
        now, beliefs, agents = tick.snapshot.moment, tick.snapshot.beliefs, tick.snapshot.of(AgentsState)
        pressure = tightest_resource(beliefs, agents.runs)
        posture = posture_of(beliefs, agents.runs, pressure)
        if self._last:
            add_posture(self._days, now.wall, self._last[1], now.awake - self._last[0].awake)
        self._last = (now, posture)
        balance = agents.work.get(local_day(now.wall), WorkDone()).balance
        barometer = self._barometer.trend if pressure else None
        mood = mood_of(self._days, now.wall, agents.work)
        self.state = Felt(pressure, barometer, balance, posture, mood, self._picked)
        if pressure:
            self._follow_pressure(pressure.level, now)
            self._notice_marks(pressure)

    def choices(self) -> Mapping[str, Callable[[str, Moment], None]]:
        return {"atmosphere": self._pick}

    def save(self, store: Store) -> Json:
        return {"feeling": {"days": self._days, "marks": self._marks_passed}}

    def restore(self, store: Store, saved: Any) -> None:
        self._days = {day: dict(postures) for day, postures in saved["feeling"]["days"].items()}
        self._marks_passed = int(saved["feeling"]["marks"])

    def load(self, store: Store, now: float) -> None:
        picked = str(self.context.storage.get(store, ATMOSPHERE_KEY))
        self._picked = picked if picked in ATMOSPHERES else None

    def icon(self, snapshot: Snapshot, icon: IconState) -> IconState:
        return icon._replace(atmosphere=snapshot.of(Felt).atmosphere)

    def rows(self, snapshot: Snapshot) -> Iterator[MenuRow]:
        yield MenuRow(Item("felt", "Felt state"), view.details, under=BELIEFS)
        yield MenuRow(Item("atmosphere", "Atmosphere"), view.atmospheres, under=SETTINGS)

    def json(self, snapshot: Snapshot) -> Json:
        return {"felt": view.as_json(snapshot.of(Felt))}

    def _pick(self, name: str, _: Moment) -> None:
        self._picked = picked_from(name)
        self.context.storage.put(ATMOSPHERE_KEY, self._picked)

    def _follow_pressure(self, level: float, at: Moment) -> None:
        before, self._barometer_at = self._barometer_at, at
        if before is None or at.slept_since(before):
            self._barometer, before = Course(), at
        self._barometer = extend(self._barometer, at.steady - before.steady, level, _BAROMETER_PACE)

    def _notice_marks(self, pressure: Pressure) -> None:
        before = self._marks_passed
        self._marks_passed = sum(
            bool(at_or_above(pressure.level, mark, _MARK_MARGIN, index < before))
            for index, mark in enumerate(PRESSURE_MARKS)
        )
        if self._marks_passed > before:
            mark = f"{PRESSURE_MARKS[self._marks_passed - 1]:.2f}"
            text = f"Pressure passed {mark}, from {pressure.resource}."
            cause = "Derived by introspection, so it is no evidence."
            self.context.notice(NotableEvent("pressure", text, (mark,), (cause,)))


FEATURE = FeltFeature
