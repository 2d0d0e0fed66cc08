"""The cycle and its trits, each line with what it means."""

from ...engine.feature import Json
from ...engine.menu import Item, plain_rows
from ...engine.snapshot import Snapshot
from ...engine.view import figures
from ...text import count_of
from ...times import span_in_words
from . import drive, trits
from .cycle import Cycle, seconds_left
from .live_clock import MIN_INTERACTIONS
from .state import CycleState

_VARIETY = {trits.MINUS: "repetitive", trits.ERGODIC: "focused", trits.PLUS: "varied"}
_ORDER = {trits.MINUS: "many failed or conflicted", trits.ERGODIC: "stable", trits.PLUS: "rapid and healthy"}


def details(snapshot: Snapshot) -> list[Item]:
    awareness, driven_by = snapshot.of(CycleState)
    cycle = awareness.cycle
    if driven_by == drive.BATTERY:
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


def cycle_facts(cycle: Cycle) -> Json:
    return {
        "cycle": cycle.cycle_id,
        "hex": cycle.hex,
        "phase_degrees": cycle.phase_degrees,
        "trit": cycle.trit,
        "trit_name": trits.TRIT_NAMES[cycle.trit],
        "duration_minutes": cycle.duration_minutes,
    }


def as_json(state: CycleState) -> Json:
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
