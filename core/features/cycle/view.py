"""The cycle and its trits, each line with what it means."""

from ...engine.feature import Json
from ...engine.menu import Item, joined, plain_rows, separator
from ...engine.snapshot import Snapshot
from ...engine.view import figures
from ...formats.text import count_of
from ...formats.times import span_in_words
from . import drive, trits
from .cycle import Cycle, seconds_left
from .state import MIN_INTERACTIONS, CycleState

_VARIETY = {trits.MINUS: "repetitive", trits.ERGODIC: "focused", trits.PLUS: "varied"}
_ORDER = {
    trits.MINUS: "Many edits failed or conflicted",
    trits.ERGODIC: "The project's files are stable",
    trits.PLUS: "Files are changing fast, and cleanly",
}
_THIRD = {trits.PLUS: "first", trits.ERGODIC: "middle", trits.MINUS: "last"}


def details(snapshot: Snapshot) -> list[Item]:
    awareness, driven_by = snapshot.of(CycleState)
    cycle = awareness.cycle
    if driven_by == drive.BATTERY:
        driver = "The battery turns it: a full charge or discharge is one lap"
        remaining = f"the charge moves {cycle.energy_budget * drive.POINTS_PER_CYCLE:.1f} more points"
    else:
        driver = f"Time turns it, as no charge is moving: this colour lasts {cycle.duration_minutes} min"
        remaining = span_in_words(seconds_left(cycle))
    bits = awareness.interaction_entropy
    if bits is None:
        entropy = f"Variety of work unknown: it needs {MIN_INTERACTIONS} tool calls, commits or pulses"
    else:
        variety = _VARIETY[awareness.trits[1]]
        entropy = f"Recent work is {variety} · entropy {bits:.2f} bits, usually {trits.ORDINARY_ENTROPY_BITS}"
    changes = count_of(awareness.structural_changes, "structural change")
    balance = "cancel out" if awareness.gf3_balanced else "do not cancel out, as is normal"
    injection = None if awareness.gf3_balanced else f"injection {awareness.injection}"
    phase = f"phase {cycle.phase_degrees:.0f}°, {trits.TRIT_NAMES[cycle.trit]}"
    return [
        *plain_rows(
            about="A slow clock that picks the lamp's colour; it warns of nothing",
            driver=driver,
            change=f"Next colour after {remaining}",
            colour=f"This colour is {cycle.hex} · lap {cycle.lap}",
        ),
        separator("trits"),
        *plain_rows(
            phase=f"It is in the {_THIRD[cycle.trit]} third of its wheel · {phase}",
            entropy=entropy,
            order=f"{_ORDER[awareness.trits[2]]} · {changes}",
            balance=joined(
                f"These three {balance}", f"trits {', '.join(map(str, awareness.trits))}", injection
            ),
        ),
    ]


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
