"""The cycle clock: the battery turns it, and activity feeds its trits."""

from collections.abc import Iterator
from functools import partial
from typing import Any, cast

from ...activity.kinds import STORED, Activity
from ...beliefs.moment import Moment
from ...engine.feature import Context, Feature, Json, Tick
from ...engine.icon_state import IconState
from ...engine.menu import READINGS, Item, MenuRow
from ...engine.snapshot import Snapshot
from ...store.database import Store
from ..battery.sensor import READING
from ..battery.state import BatteryState
from . import view
from .awareness import Awareness
from .chain import CYCLE_COUNT
from .cycle import seconds_left
from .drive import TIMER
from .ledger import append_group
from .live_clock import LiveClock
from .state import CycleState


class CycleClock(Feature):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._clock = LiveClock()
        self._start_is_recorded = self._was_saved = False
        self.state = CycleState(self._clock.awareness(), self._clock.driver)

    def update(self, tick: Tick) -> None:
        now, storage = tick.snapshot.moment, self.context.storage
        for event in tick.events.get(STORED, ()):
            for activity in cast("list[Activity]", event.value):
                self._clock.record(activity, now.wall)
        battery = tick.snapshot.of(BatteryState).reading
        awareness = self._clock.tick(now, battery, fresh=READING in tick.events)
        self.state = CycleState(awareness, self._clock.driver)
        # Until the store is read this is not the real clock, which will count the lost charge itself.
        if storage.restored and (awareness.finished or not self._start_is_recorded):
            self._start_is_recorded = True
            storage.write_later(partial(_record, now.wall, awareness, self._clock.driver))
            # After a crash, those that the battery drove are counted again from the charge saved last.
            if self._clock.driver == TIMER or not self._was_saved:
                storage.save_soon()

    def seconds_until_due(self, now: Moment) -> float | None:
        return seconds_left(self._clock.cycle) + 0.1 if self._clock.driver == TIMER else None

    def save(self, store: Store) -> Json:
        self._was_saved = True
        return {"clock": self._clock.saved()}

    def restore(self, store: Store, saved: Any) -> None:
        self._clock.restore(saved["clock"])
        self._was_saved = True
        self.state = CycleState(self._clock.awareness(), self._clock.driver)

    def icon(self, snapshot: Snapshot, icon: IconState) -> IconState:
        return icon._replace(cycle=snapshot.of(CycleState).awareness.cycle.cycle_id)

    def rows(self, snapshot: Snapshot) -> Iterator[MenuRow]:
        cycle = snapshot.of(CycleState).awareness.cycle
        yield MenuRow(READINGS + 40, Item("cycle", f"Cycle {cycle.cycle_id} of {CYCLE_COUNT}"), view.details)

    def json(self, snapshot: Snapshot) -> Json:
        return view.as_json(snapshot.of(CycleState))


def _record(now: float, awareness: Awareness, driver: str, store: Store) -> None:
    row = (int(now), awareness.cycle.lap, awareness.cycle.cycle_id, driver)
    store.query("INSERT INTO cycles (time, lap, cycle, driver) VALUES (?, ?, ?, ?)", row)
    for finished in awareness.finished:
        append_group(store, now, "cycle", finished.cycle.hex, finished.trits)


FEATURE = CycleClock
