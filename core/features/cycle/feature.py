"""Runs the cycle clock in the tray.

The battery spends each cycle's energy while charge moves, and waking time does otherwise. The work being done
feeds the trits.
"""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple, cast

import msgspec

from ...activity.kinds import STORED, Activity, Kind, Outcome, Work
from ...beliefs.moment import Moment
from ...engine.feature import Context, Feature, Json, Tick
from ...engine.snapshot import Snapshot
from ...engine.view import IconState, Item, MenuRow, figures, figures_row, plain_rows
from ...formats.times import MINUTE, span_in_words
from ...store.database import Store
from ..battery.reading import DIRECTIONS, JUMP_POINTS, BatteryReading, State
from ..battery.sensor import READING
from ..battery.state import BatteryState
from ..submenus import BELIEFS
from .awareness import TRIT_NAMES, Awareness, Cycle, UnifiedAwarenessClock, cycle_after, cycles_walked
from .chain import BATTERY, CYCLE_COUNT, TIMER
from .ledger import append_group

POINTS_PER_CYCLE = 100 / CYCLE_COUNT
_FLICKER_POINTS = 3
_STALLED_SECONDS = 20 * MINUTE  # some firmware says "charging" for ever at a charge limit
_ORDINARY_ENTROPY_BITS = 2.59
_MIN_INTERACTIONS = 20  # with fewer, the entropy is unknown
_CHANGE_WINDOW_SECONDS = 30 * MINUTE

# These put the entropy's trit and the reconfiguration's trit into words.
_VARIETY = {-1: "repetitive", 0: "focused", 1: "varied"}
_ORDER = {-1: "Many recent edits failed or conflicted", 1: "Files are changing fast, and cleanly"}


def seconds_left(cycle: Cycle) -> float:
    """Return how long this cycle still lasts on the timer."""
    return cycle.energy_budget * cycle.duration_minutes * MINUTE


def energy_of_time(cycle: Cycle, seconds: float) -> float:
    """Return the energy that `seconds` on the timer spend from here, each cycle at its own duration."""
    energy = 0.0
    while seconds >= seconds_left(cycle):
        seconds -= seconds_left(cycle)
        energy += cycle.energy_budget
        cycle = cycle_after(cycles_walked(cycle) + 1)
    return energy + seconds / (cycle.duration_minutes * MINUTE)


class Drive(msgspec.Struct):
    """What drives the clock now, and what is remembered of the charge to measure its next movement."""

    driver: str = TIMER
    percent: float | None = None  # the charge at the last reading
    direction: int = 0
    furthest: float = 0  # how far the charge has gone that way; only beyond it is movement new
    still_seconds: float = 0
    slept: bool = False  # the machine has slept since `percent` was read

    def advance(self, cycle: Cycle, percent: float | None, state: State | None, seconds: float) -> float:
        """Take in a reading that comes after so many waking seconds, and return the energy that it spends."""
        points = 0 if percent is None else self._follow_charge(percent, state)
        self.still_seconds = 0 if points or not state else self.still_seconds + seconds
        is_filling = state == State.CHARGING and self.still_seconds < _STALLED_SECONDS
        moving = percent is not None and (is_filling or state == State.DISCHARGING)
        self.driver = BATTERY if moving else TIMER
        return points / POINTS_PER_CYCLE if moving or points else energy_of_time(cycle, seconds)

    def _follow_charge(self, percent: float, state: State | None) -> float:
        """Take in the charge, and return the points of new movement. A flicker or a jump gives none."""
        last, slept, furthest = self.percent, self.slept, self.furthest
        self.percent, self.slept, self.furthest = percent, False, percent
        if (direction := DIRECTIONS.get(state, self.direction)) != self.direction:
            self.direction, self.still_seconds, furthest = direction, 0, last or 0
        if last is None or (not slept and abs(percent - last) > JUMP_POINTS):
            return 0

        gone = (percent - furthest) * direction  # how far it is beyond that point
        # The last step of a charge is reported as "full" or "holding".
        counts = state in DIRECTIONS or (direction > 0 and self.driver == BATTERY and state != State.UNKNOWN)
        if gone > 0:
            return gone if counts or (slept and direction < 0) else 0
        if slept and last - percent > 1:
            return last - percent  # charge lost in sleep counts, even if it woke on mains
        # A small step backwards is a flicker, so the furthest point stays, and the way back to it is not new.
        if -gone <= (JUMP_POINTS if state in DIRECTIONS and not slept else _FLICKER_POINTS):
            self.furthest = furthest
        return 0


class CycleState(NamedTuple):
    """What the cycle feature publishes."""

    awareness: Awareness
    driver: str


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
        # Record nothing before the store is read: the restored clock will count the same charge again.
        if storage.restored and (awareness.finished or not self._start_is_recorded):
            self._start_is_recorded = True
            storage.write_later(partial(_record, now.wall, state))
            # Cycles that the battery drove need no save, as a restart counts them from the saved charge.
            if state.driver == TIMER or not self._was_saved:
                storage.save_soon()

    def seconds_until_due(self, now: Moment) -> float | None:
        return seconds_left(self._clock.cycle) + 0.1 if self._drive.driver == TIMER else None

    def save(self, store: Store) -> Json:
        self._was_saved = True
        cycle, drive = self._clock.cycle._asdict(), msgspec.to_builtins(self._drive)
        return {"clock": {"cycle": cycle, "drive": drive, "began": self._cycle_began}}

    def restore(self, store: Store, saved: Any) -> None:
        clock = saved["clock"]
        cycle = Cycle(**clock["cycle"])
        self._resume(cycle_after(cycles_walked(cycle), cycle.energy_budget))
        self._drive = msgspec.convert(clock["drive"] | {"slept": True}, Drive)  # time not running is sleep
        self._cycle_began = clock["began"]
        self._was_saved = True

    def icon(self, snapshot: Snapshot, icon: IconState) -> IconState:
        return icon._replace(cycle=snapshot.of(CycleState).awareness.cycle.cycle_id)

    def rows(self, snapshot: Snapshot) -> Iterator[MenuRow]:
        cycle = snapshot.of(CycleState).awareness.cycle
        label = f"The lamp's colour: cycle {cycle.cycle_id} of {CYCLE_COUNT}"
        yield MenuRow(Item("cycle", label), _details, BELIEFS)

    def json(self, snapshot: Snapshot) -> Json:
        return _as_json(snapshot.of(CycleState))

    def _resume(self, cycle: Cycle) -> None:
        self._clock = UnifiedAwarenessClock.resume(
            cycle, min_interactions=_MIN_INTERACTIONS, min_window_seconds=_CHANGE_WINDOW_SECONDS
        )
        self.state = CycleState(self._clock.tick(), self._drive.driver)

    def _take(self, activity: Activity, now: Moment) -> None:
        """Count an activity as an interaction, and as a structural change if it is a recent one."""
        if activity.kind in (Kind.TOOL, Kind.COMMIT, Kind.PULSE):
            self._clock.record_interaction(activity.kind, activity.name)
        earliest = min(self._cycle_began or now.wall, now.wall - _CHANGE_WINDOW_SECONDS)
        if earliest <= activity.time <= now.wall + MINUTE and _is_structural(activity):
            # Use steady time, so that setting the clock back does not keep the change in the window.
            # It is rounded up to a minute, so that a flood of changes shares a few counts.
            at = math.ceil((activity.time + now.steady - now.wall) / MINUTE) * MINUTE
            failed, amount = activity.outcome is Outcome.FAILED, max(1, activity.amount)
            self._clock.record_ontology_change(activity.name, (), failed, at=at, amount=amount)

    def _energy_spent(self, tick: Tick) -> float:
        """Return the energy that the battery, or the time, has spent since the last tick."""
        now, battery = tick.snapshot.moment, tick.snapshot.of(BatteryState).reading or BatteryReading()
        last, self._last = self._last or now, now
        slept = self._drive.slept = self._drive.slept or now.slept_since(last)
        seconds = now.awake - last.awake
        energy = self._drive.advance(self._clock.cycle, battery.percent, battery.state, seconds)
        # A reading from before a sleep must not be taken for the first one after it.
        self._drive.slept |= slept and READING not in tick.events
        return energy


def _is_structural(activity: Activity) -> bool:
    """Tell whether an activity is an edit, a conflict, or a file that was added, removed or renamed."""
    if activity.kind is Kind.TOOL:
        return activity.work is Work.GENERATIVE and activity.outcome is not Outcome.INTERRUPTED
    return activity.kind is Kind.CONFLICT or (activity.kind is Kind.FILE and activity.name != "modified")


def _record(now: float, state: CycleState, store: Store) -> None:
    """Store the start of the present cycle, and the trits of each cycle that has just finished."""
    cycle = state.awareness.cycle
    row = (int(now), cycle.lap, cycle.cycle_id, state.driver)
    store.query("INSERT INTO cycles (time, lap, cycle, driver) VALUES (?, ?, ?, ?)", row)
    for finished in state.awareness.finished:
        append_group(store, now, "cycle", finished.cycle.hex, finished.trits)


def _details(snapshot: Snapshot) -> list[Item]:
    """Return what the cycle means in plain sentences, and the model's figures one level down."""
    awareness, driver = snapshot.of(CycleState)
    cycle, bits = awareness.cycle, awareness.interaction_entropy
    _, entropy_trit, order_trit = awareness.trits
    follows = "It follows the battery: one full charge or discharge shows every colour"
    remaining = f"when the charge has moved by {cycle.energy_budget * POINTS_PER_CYCLE:.1f}%"
    if driver == TIMER:
        follows = "It follows the time, since no battery is charging or draining"
        remaining = f"in {span_in_words(seconds_left(cycle))}"
    sentences = plain_rows(
        about="A slow clock picks the lamp's colour, and warns of nothing",
        driver=follows,
        change=f"The next colour comes {remaining}",
        entropy=None if bits is None else f"Recent work is {_VARIETY[entropy_trit]}",
        order=_ORDER.get(order_trit),
    )
    entropy = f"unknown before {_MIN_INTERACTIONS} events" if bits is None else f"{bits:.2f} bits"
    model = figures_row(
        f"colour: {cycle.hex} · lap {cycle.lap}",
        f"phase: {cycle.phase_degrees:.0f}° · {TRIT_NAMES[cycle.trit]}",
        f"entropy: {entropy} · usually {_ORDINARY_ENTROPY_BITS} bits",
        f"structural changes: {awareness.structural_changes}",
        f"trits: {', '.join(map(str, awareness.trits))}",
        "GF(3): balanced" if awareness.gf3_balanced else f"GF(3): injection {awareness.injection}",
    )
    return [*sentences, model]


def cycle_facts(cycle: Cycle) -> Json:
    """Return, as JSON, what is true of this cycle on every lap."""
    return {
        "cycle": cycle.cycle_id,
        "hex": cycle.hex,
        "phase_degrees": cycle.phase_degrees,
        "trit": cycle.trit,
        "trit_name": TRIT_NAMES[cycle.trit],
        "duration_minutes": cycle.duration_minutes,
    }


def _as_json(state: CycleState) -> Json:
    awareness, cycle = state.awareness, state.awareness.cycle
    position = {"lap": cycle.lap, "energy_budget": round(cycle.energy_budget, 6), "driver": state.driver}
    balance = {
        "entropy_bits": awareness.interaction_entropy,
        "trits": list(awareness.trits),
        "gf3_balanced": awareness.gf3_balanced,
        "injection": awareness.injection,
        "structural_changes": awareness.structural_changes,
        "violations": awareness.violations,
    }
    return {"clock": cycle_facts(cycle) | position, "awareness": figures(balance)}


FEATURE = CycleClock
