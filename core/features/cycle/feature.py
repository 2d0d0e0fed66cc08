"""The cycle clock: the battery turns it, and activity feeds its trits."""

from collections.abc import Iterator
from functools import partial
from typing import Any, cast

from ...activity.kinds import STORED, Activity, Kind, Outcome, Work
from ...beliefs.moment import Moment
from ...engine.feature import Context, Feature, Json, Tick
from ...engine.icon_state import IconState
from ...engine.menu import Item, MenuRow
from ...engine.snapshot import Snapshot
from ...formats.times import MINUTE
from ...store.database import Store
from ..battery.reading import BatteryReading
from ..battery.sensor import READING
from ..battery.state import BatteryState
from . import view
from .awareness import UnifiedAwarenessClock
from .chain import CYCLE_COUNT
from .cycle import Cycle, cycle_after, cycles_walked, seconds_left
from .drive import TIMER, Drive, advance
from .ledger import append_group
from .state import MIN_INTERACTIONS, CycleState

_CHANGE_WINDOW_SECONDS = 30 * MINUTE


class CycleClock(Feature):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._drive = Drive()
        self._cycle_began = 0.0
        self._last: Moment | None = None
        self._start_is_recorded = self._was_saved = False
        self._resume(Cycle())

    def update(self, tick: Tick) -> None:
        now, storage = tick.snapshot.moment, self.context.storage
        for event in tick.events.get(STORED, ()):
            for activity in cast("list[Activity]", event.value):
                self._take(activity, now)
        awareness = self._clock.tick(self._energy_spent(tick), at=now.steady)
        state = self.state = CycleState(awareness, self._drive.driver)
        if awareness.finished:
            self._cycle_began = now.wall
        # Until the store is read this is not the real clock, which will count the lost charge itself.
        if storage.restored and (awareness.finished or not self._start_is_recorded):
            self._start_is_recorded = True
            storage.write_later(partial(_record, now.wall, state))
            # After a crash, those that the battery drove are counted again from the charge saved last.
            if state.driver == TIMER or not self._was_saved:
                storage.save_soon()

    def seconds_until_due(self, now: Moment) -> float | None:
        return seconds_left(self._clock.cycle) + 0.1 if self._drive.driver == TIMER else None

    def save(self, store: Store) -> Json:
        self._was_saved = True
        cycle, drive = self._clock.cycle._asdict(), self._drive._asdict()
        return {"clock": {"cycle": cycle, "drive": drive, "began": self._cycle_began}}

    def restore(self, store: Store, saved: Any) -> None:
        cycle = Cycle(**saved["clock"]["cycle"])
        self._resume(cycle_after(cycles_walked(cycle), cycle.energy_budget))
        self._drive = Drive(**saved["clock"]["drive"])._replace(
            slept=True
        )  # time not running counts as sleep
        self._cycle_began = saved["clock"]["began"]
        self._was_saved = True

    def icon(self, snapshot: Snapshot, icon: IconState) -> IconState:
        return icon._replace(cycle=snapshot.of(CycleState).awareness.cycle.cycle_id)

    def rows(self, snapshot: Snapshot) -> Iterator[MenuRow]:
        cycle = snapshot.of(CycleState).awareness.cycle
        yield MenuRow(Item("cycle", f"Cycle {cycle.cycle_id} of {CYCLE_COUNT}"), view.details)

    def json(self, snapshot: Snapshot) -> Json:
        return view.as_json(snapshot.of(CycleState))

    def _resume(self, cycle: Cycle) -> None:
        self._clock = UnifiedAwarenessClock.resume(
            cycle, min_interactions=MIN_INTERACTIONS, min_window_seconds=_CHANGE_WINDOW_SECONDS
        )
        self.state = CycleState(self._clock.tick(), self._drive.driver)

    def _take(self, activity: Activity, now: Moment) -> None:
        if activity.kind in (Kind.TOOL, Kind.COMMIT, Kind.PULSE):
            self._clock.record_interaction(activity.kind, activity.name)
        earliest = min(self._cycle_began or now.wall, now.wall - _CHANGE_WINDOW_SECONDS)
        if earliest <= activity.time <= now.wall + MINUTE and _is_structural(activity):
            # By steady time, so that setting the clock back does not keep it in the window.
            at, failed = activity.time + now.steady - now.wall, activity.outcome is Outcome.FAILED
            self._clock.record_ontology_change(
                activity.name, (), failed, at=at, amount=max(1, activity.amount)
            )

    def _energy_spent(self, tick: Tick) -> float:
        now, battery = tick.snapshot.moment, tick.snapshot.of(BatteryState).reading or BatteryReading()
        last, self._last = self._last or now, now
        slept = self._drive.slept or now.slept_since(last)
        drive = self._drive._replace(slept=slept)
        drive, energy = advance(
            drive, self._clock.cycle, battery.percent, battery.state, now.awake - last.awake
        )
        # A reading from before a sleep must not be taken for the first one after it.
        self._drive = drive._replace(slept=True) if slept and READING not in tick.events else drive
        return energy


def _is_structural(activity: Activity) -> bool:
    if activity.kind is Kind.TOOL:
        return activity.work is Work.GENERATIVE and activity.outcome is not Outcome.INTERRUPTED
    return activity.kind is Kind.CONFLICT or (activity.kind is Kind.FILE and activity.name != "modified")


def _record(now: float, state: CycleState, store: Store) -> None:
    cycle = state.awareness.cycle
    row = (int(now), cycle.lap, cycle.cycle_id, state.driver)
    store.query("INSERT INTO cycles (time, lap, cycle, driver) VALUES (?, ?, ?, ?)", row)
    for finished in state.awareness.finished:
        append_group(store, now, "cycle", finished.cycle.hex, finished.trits)


FEATURE = CycleClock
