"""“I need it until…”, keep awake and the power saver."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from ...beliefs.event import Event
from ...beliefs.moment import Moment
from ...engine.feature import Context, Feature, Json, Tick, parts_in
from ...engine.menu import Item, MenuRow
from ...engine.sampler import LOOK_SECONDS, Sensor
from ...engine.snapshot import Snapshot
from ...formats.times import MINUTE, iso_or_none, iso_utc
from ...store.database import Store
from ..battery.state import BatteryState
from ..submenus import BATTERY
from . import awake, goal, saver
from .reach import UNTIL_KEY
from .state import AWAKE, SAVER, Goal, PowerState, is_held, is_started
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
        self._updated_at = Moment(0, 0, 0)
        if context.is_tray:
            awake.SYSTEM_HOLD.on_news = lambda: context.wake(())
            saver.SYSTEM_HOLD.on_news = lambda: context.wake([_SAVER_SENSOR])

    def sensors(self) -> Iterable[Sensor]:
        def look_for_saver(now: Moment) -> Iterator[Event]:
            yield Event(_SAVER_SENSOR, "system", this_system().has_saver(), now)

        def look_at_lid(now: Moment) -> Iterator[Event]:
            if (ask := this_system().is_lid_shut) and (is_shut := ask()) is not None:
                yield Event(awake.LID_SENSOR, "system", is_shut, now)

        # The lid is never due: only a click or the hold has it read, so an idle tray asks nothing.
        lid = Sensor(awake.LID_SENSOR, look_at_lid, math.inf)
        return [Sensor(_SAVER_SENSOR, look_for_saver, 10 * MINUTE), lid] if self.context.is_tray else []

    def update(self, tick: Tick) -> None:
        snapshot = tick.snapshot
        for event in tick.events.get(_SAVER_SENSOR, ()):
            self._saver.available = bool(event.value)
        for event in tick.events.get(awake.LID_SENSOR, ()):
            self._awake.is_lid_shut = bool(event.value)
        if is_held(self.context.latest(), AWAKE) and snapshot.moment.slept_since(self._updated_at):
            awake.SYSTEM_HOLD.ask_again("the machine slept all the same")  # Windows has dropped the request
        self._updated_at = snapshot.moment
        self._goal = goal.goal_at(snapshot, self._goal)
        state = PowerState(self._goal, self._awake.at(snapshot), self._saver.at(snapshot, self._goal))
        aims = {"keep the machine awake": state.awake.system, "use the power saver": state.saver.system}
        self.state = state
        self.warnings = [f"cannot {aim}: {system.problem}" for aim, system in aims.items() if system.problem]

    def seconds_until_due(self, now: Moment) -> float | None:
        snapshot = self.context.latest()
        state = snapshot.of(PowerState)
        waits = [end - now.wall + 0.05 for end in (state.goal.until, state.awake.until) if end]
        if state.awake.wanted and not state.awake.system.problem:
            waits.append(_HELD_SECONDS if is_started(snapshot, AWAKE) else LOOK_SECONDS)
        return min(waits, default=None)

    def choices(self) -> Mapping[str, Callable[[str, Moment], None]]:
        return {
            goal.SET_GOAL: self._set_goal,
            awake.AWAKE_FOR: self._keep_awake_for,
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
        yield MenuRow(awake_item, awake.rows, BATTERY, awake.remark(snapshot))
        reading, state = snapshot.of(BatteryState).reading, snapshot.of(PowerState)
        if reading and not reading.present and not state.saver.wanted:
            return
        goal_item = Item("until", goal.label(snapshot))
        yield MenuRow(goal_item, goal.rows, BATTERY, goal.remark(snapshot))
        if self.context.is_tray:  # only the tray has looked for one
            yield MenuRow(saver.switch_row(snapshot), None, BATTERY, saver.remark(snapshot))
        if state.saver.available:
            yield MenuRow(Item("level", saver.level_label(snapshot)), saver.level_rows, BATTERY)

    def json(self, snapshot: Snapshot) -> Json:
        state = snapshot.of(PowerState)
        kept_awake = {
            "mode": snapshot.settings.get(awake.MODE),
            "until": iso_or_none(state.awake.until),
            "wanted": bool(state.awake.wanted),
            "held": is_held(snapshot, AWAKE),
            "obstacle": awake.obstacle(snapshot) if state.awake.wanted else None,
            "problem": state.awake.system.problem,
            "why_not": awake.why_not_held(snapshot),
            "caveat": awake.caveat(snapshot),
        }
        saving = {
            "wanted": bool(state.saver.wanted),
            "held": is_held(snapshot, SAVER),
            "obstacle": state.saver.system.obstacle if state.saver.wanted else None,
            "problem": state.saver.system.problem,
        }
        needed = goal.reach_of(snapshot, state.goal.until).as_json()
        in_force = [hold for hold in snapshot.holds if is_held(snapshot, hold.name)]
        return {
            "holds": [hold._asdict() | {"since": iso_utc(hold.since)} for hold in in_force],
            "power": {"needed": needed, AWAKE: kept_awake, SAVER: saving},
        }

    def _keep_awake_for(self, minutes: str, now: Moment) -> None:
        self._awake.ask(minutes, now)
        self.context.wake([awake.LID_SENSOR])

    def _set_goal(self, until: str, _: Moment) -> None:
        self._goal = Goal(float(until) if until else None)
        self.context.storage.put(UNTIL_KEY, self._goal.until)


FEATURE = Power
