"""The submenus one level down: the cycle, beliefs and felt state, each line with what it means."""

from ...core.beliefs.belief import Belief
from ...core.beliefs.evidence import Health, Value
from ...core.beliefs.quantities import QUANTITIES, Quantity
from ...core.body.snapshot import Snapshot
from ...core.engine.menu import Item, joined, plain_rows
from ...core.features.cycle import drive, trits
from ...core.features.cycle.cycle import seconds_left
from ...core.features.cycle.live_clock import MIN_INTERACTIONS
from ...core.features.felt.mood import MIN_DAYS
from ...core.text import count_of, one_line
from ...core.times import ago_in_words, span_in_words

_VARIETY = {trits.MINUS: "repetitive", trits.ERGODIC: "focused", trits.PLUS: "varied"}
_ORDER = {trits.MINUS: "many failed or conflicted", trits.ERGODIC: "stable", trits.PLUS: "rapid and healthy"}
_WITHOUT_VALUE = {
    Health.UNKNOWN: "not heard from yet",
    Health.LIVE: "nothing to report",
    Health.SILENT: "its source is silent",
}


def cycle_rows(snapshot: Snapshot) -> list[Item]:
    awareness, cycle = snapshot.awareness, snapshot.awareness.cycle
    if snapshot.driver == drive.BATTERY:
        driver = "Driven by the battery: a full charge or discharge is one lap"
        remaining = f"{cycle.energy_budget * drive.POINTS_PER_CYCLE:.1f} more points of charge"
    else:
        driver = f"Driven by the timer, as no charge is moving: this one lasts {cycle.duration_minutes} min"
        remaining = span_in_words(seconds_left(cycle))
    bits = awareness.interaction_entropy
    if bits is None:
        entropy = f"Entropy unknown: it needs {MIN_INTERACTIONS} tool calls, commits or pulses"
    else:
        variety = _VARIETY[awareness.trits[1]]
        entropy = f"Entropy {bits:.2f} bits: recent work is {variety} (usually {trits.ORDINARY_ENTROPY_BITS})"
    changes = count_of(awareness.structural_changes, "structural change")
    balance = (
        "balanced" if awareness.gf3_balanced else f"{awareness.injection} would balance them, as is normal"
    )
    return plain_rows(
        colour=f"Colour {cycle.hex} · lap {cycle.lap}",
        driver=driver,
        change=f"Next colour after {remaining}",
        phase=f"Phase {cycle.phase_degrees:.0f}°: this third of the wheel is {trits.TRIT_NAMES[cycle.trit]}",
        entropy=entropy,
        order=f"{changes} lately: {_ORDER[awareness.trits[2]]}",
        balance=f"Trits of the last three lines {', '.join(map(str, awareness.trits))}: {balance}",
    )


def belief_rows(snapshot: Snapshot) -> list[Item]:
    rows: list[Item] = []
    absent: list[str] = []
    for name, belief in snapshot.beliefs.items():
        quantity = QUANTITIES[name]
        if belief.health is Health.ABSENT:
            absent.append(quantity.title.lower())
        else:
            rows.append(Item(name, f"{quantity.title}: {_belief_line(belief, quantity, snapshot.now)}"))
    lost = snapshot.lost_events
    return rows + plain_rows(
        absent=f"No source here for {', '.join(absent)}" if absent else None,
        lost=f"{count_of(lost, 'reading')} lost in a burst" if lost else None,
    )


def felt_rows(snapshot: Snapshot) -> list[Item]:
    felt, pressure = snapshot.felt, snapshot.felt.pressure
    tightest = (
        f"{pressure.level:.2f}: {one_line(pressure.resource, 60)} is tightest" if pressure else "unknown"
    )
    made = felt.energy_balance
    return plain_rows(
        pressure=joined(f"Pressure {tightest}", felt.barometer),
        balance="Energy balance unknown: no edits, commits or reads yet today"
        if made is None
        else f"Energy balance {made:.2f}: the share of today's work that was making, not reading",
        posture=f"Posture {felt.posture or 'unknown'}: what you and your agents are doing now",
        atmosphere=f"Atmosphere {felt.atmosphere}: the icon's rim, "
        + ("as picked" if felt.picked_atmosphere else "following posture"),
        mood=f"Mood {felt.mood}: how the last week went"
        if felt.mood
        else f"Mood unknown: it needs {MIN_DAYS} days of use",
    )


def _belief_line(belief: Belief[Value], quantity: Quantity, now: float) -> str:
    if belief.value is None or belief.observed_at is None:
        return _WITHOUT_VALUE[belief.health]
    return joined(
        quantity.in_words(belief.value),
        f"confidence {belief.confidence:.2f}",
        belief.trend,
        ago_in_words(now - belief.observed_at),
        "stale" if belief.stale else None,
        _WITHOUT_VALUE[Health.SILENT] if belief.health is Health.SILENT else None,
        *(f"conflict: {other.source} says {quantity.in_words(other.value)}" for other in belief.conflicts),
    )
