"""“I need it until…”, keep awake and the power saver."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from ...beliefs.event import Event
from ...beliefs.moment import Moment
from ...engine.feature import Context, Feature, Json, Tick, parts_in
from ...engine.menu import CONTROLS, Item, MenuRow
from ...engine.sampler import LOOK_SECONDS, Sensor
from ...engine.snapshot import Snapshot
from ...store.database import Store
from ...times import MINUTE, iso_or_none
from ..battery.state import BatteryState
from ..submenus import BATTERY
from . import awake, goal, saver
from .reach import UNTIL_KEY
from .state import AWAKE, Goal, PowerState, is_held
from .system_hold import this_system

_SAVER_SENSOR = "power profiles"
_HELD_SECONDS = 3  # between looks at the agents, the lid and the heat, while it is kept awake


class Power(Feature):
    parts = tuple(parts_in(__package__, "goal", "awake", "saver"))

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.state = PowerState()
        self._goal = Goal()
        self._awake = awake.AwakeWish()
        self._saver = saver.SaverWish()
        if wake := context.wake:
            saver.SYSTEM_HOLD.on_loss = lambda: wake([_SAVER_SENSOR])

    def sensors(self) -> Iterable[Sensor]:
        def look_for_saver(now: Moment) -> Iterator[Event]:
            yield Event(_SAVER_SENSOR, "system", this_system().has_saver(), now)

        return [Sensor(_SAVER_SENSOR, look_for_saver, 10 * MINUTE)] if self.context.wake else []

    def update(self, tick: Tick) -> None:
        for event in tick.events.get(_SAVER_SENSOR, ()):
            self._saver.looked(tick.snapshot, available=bool(event.value))
        snapshot = tick.snapshot
        self._goal = goal.goal_at(snapshot, self._goal)
        state = PowerState(self._goal, self._awake.at(snapshot), self._saver.at(snapshot, self._goal))
        problems = {"keep the machine awake": state.awake.problem, "use the power saver": state.saver.problem}
        self.state = state
        self.warnings = [f"cannot {aim}: {problem}" for aim, problem in problems.items() if problem]

    def seconds_until_due(self, now: Moment) -> float | None:
        snapshot = self.context.latest()
        state = snapshot.of(PowerState)
        waits = [end - now.wall + 0.05 for end in (state.goal.until, state.awake.until) if end]
        if state.awake.wanted and not state.awake.problem:
            waits.append(_HELD_SECONDS if is_held(snapshot, AWAKE) else LOOK_SECONDS)
        return min(waits, default=None)

    def choices(self) -> Mapping[str, Callable[[str, Moment], None]]:
        return {
            goal.SET_GOAL: self._set_goal,
            awake.AWAKE_FOR: self._awake.ask,
            saver.SWITCH_SAVER: self._saver.switch,
        }

    def save(self, store: Store) -> Json:
        return {"saver_overruled": self._saver.overruled_in}

    def restore(self, store: Store, saved: Any) -> None:
        self._saver.overruled_in = saved["saver_overruled"]

    def load(self, store: Store, now: float) -> None:
        until = self.context.storage.get(store, UNTIL_KEY)
        if until != self._goal.until:
            self._goal = Goal(until if isinstance(until, int | float) else None)

    def rows(self, snapshot: Snapshot) -> Iterator[MenuRow]:
        awake_item = Item(AWAKE, awake.label(snapshot))
        yield MenuRow(CONTROLS + 20, awake_item, awake.rows, BATTERY, awake.remark(snapshot))
        reading, state = snapshot.of(BatteryState).reading, snapshot.of(PowerState)
        if reading and not reading.present and not state.saver.wanted:
            return
        goal_item = Item("until", goal.label(snapshot))
        yield MenuRow(CONTROLS + 10, goal_item, goal.rows, BATTERY, goal.remark(snapshot))
        if self.context.wake:  # only the tray has looked for one
            yield MenuRow(CONTROLS + 30, saver.switch_row(snapshot), None, BATTERY, saver.remark(snapshot))
        if state.saver.available:
            yield MenuRow(
                CONTROLS + 31, Item("level", saver.level_label(snapshot)), saver.level_rows, BATTERY
            )

    def json(self, snapshot: Snapshot) -> Json:
        state = snapshot.of(PowerState)
        kept_awake = {
            "mode": snapshot.settings.get(awake.MODE),
            "until": iso_or_none(state.awake.until),
            "wanted": bool(state.awake.wanted),
            "held": state.awake.taken and is_held(snapshot, AWAKE),
            "obstacle": awake.obstacle(snapshot) if state.awake.wanted else None,
            "problem": state.awake.problem,
        }
        needed = goal.reach_of(snapshot, state.goal.until).as_json()
        return {"power": {"needed": needed, "awake": kept_awake}}

    def _set_goal(self, until: str, _: Moment) -> None:
        self._goal = Goal(float(until) if until else None)
        self.context.storage.put(UNTIL_KEY, self._goal.until)


FEATURE = Power
