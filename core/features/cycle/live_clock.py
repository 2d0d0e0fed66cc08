"""The awareness clock as the tray runs it: driven by the battery, and fed by real activity."""

from typing import Any

from ...activity.kinds import Activity, Kind, Outcome, Work
from ...beliefs.moment import Moment
from ...times import MINUTE
from ..battery.reading import BatteryReading
from .awareness import Awareness, UnifiedAwarenessClock
from .cycle import Cycle, cycle_after, cycles_walked
from .drive import Drive, advance

MIN_INTERACTIONS = 20
CHANGE_WINDOW_SECONDS = 30 * MINUTE


class LiveClock:
    def __init__(self) -> None:
        self._clock = _clock_at(Cycle())
        self._drive = Drive()
        self._cycle_began = 0.0
        self._last: Moment | None = None
        self._changes: list[Activity] = []  # until the next tick

    @property
    def driver(self) -> str:
        return self._drive.driver

    @property
    def cycle(self) -> Cycle:
        return self._clock.cycle

    def awareness(self) -> Awareness:
        return self._clock.tick(0)

    def tick(self, now: Moment, battery: BatteryReading | None, *, fresh: bool) -> Awareness:
        """`fresh` says that `battery` was read just now."""
        last, self._last = self._last or now, now
        if now.slept_since(last):
            self._drive = self._drive._replace(slept=True)
        waking_seconds = now.awake - last.awake
        percent, state = (battery.percent, battery.state) if battery else (None, None)
        # A reading from before a sleep must not be taken for the first one after it.
        slept = self._drive.slept and not fresh
        drive, energy = advance(self._drive, self.cycle, percent, state, waking_seconds)
        self._drive = drive._replace(slept=True) if slept else drive
        self._count_changes(now)
        awareness = self._clock.tick(energy, at=now.steady)
        if awareness.finished:
            self._cycle_began = now.wall
        return awareness

    def record(self, activity: Activity, now: float) -> None:
        if activity.kind in (Kind.TOOL, Kind.COMMIT, Kind.PULSE):
            self._clock.record_interaction(activity.kind, activity.name)
        recent = min(self._cycle_began or now, now - CHANGE_WINDOW_SECONDS) <= activity.time <= now + MINUTE
        if recent and _is_structural(activity):
            self._changes.append(activity)

    def _count_changes(self, now: Moment) -> None:
        """By steady time, so that setting the clock back does not keep them in the window."""
        for change in self._changes:
            at, violated = change.time + now.steady - now.wall, change.outcome is Outcome.FAILED
            self._clock.record_ontology_change(change.name, (), violated, at=at, amount=max(1, change.amount))
        self._changes.clear()

    def saved(self) -> dict[str, object]:
        return {"cycle": self.cycle._asdict(), "drive": self._drive._asdict(), "began": self._cycle_began}

    def restore(self, saved: Any) -> None:
        cycle = Cycle(**saved["cycle"])
        self._clock = _clock_at(cycle_after(cycles_walked(cycle), cycle.energy_budget))
        self._drive = Drive(**saved["drive"])._replace(slept=True)  # time not running counts as sleep
        self._cycle_began = saved["began"]


def _clock_at(cycle: Cycle) -> UnifiedAwarenessClock:
    return UnifiedAwarenessClock.resume(
        cycle, min_interactions=MIN_INTERACTIONS, min_window_seconds=CHANGE_WINDOW_SECONDS
    )


def _is_structural(activity: Activity) -> bool:
    if activity.kind is Kind.TOOL:
        return activity.work is Work.GENERATIVE and activity.outcome is not Outcome.INTERRUPTED
    return activity.kind is Kind.CONFLICT or (activity.kind is Kind.FILE and activity.name != "modified")
