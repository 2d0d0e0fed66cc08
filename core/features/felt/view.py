"""Felt state in words and in JSON, and the choice of atmosphere."""

from ...engine.feature import Json
from ...engine.menu import Action, Item, joined, plain_rows
from ...engine.snapshot import Snapshot
from ...engine.view import figures
from ...text import one_line
from .atmospheres import ATMOSPHERES, AUTOMATIC
from .felt import Felt
from .mood import MIN_DAYS


def details(snapshot: Snapshot) -> list[Item]:
    felt = snapshot.of(Felt)
    pressure = felt.pressure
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


def atmospheres(snapshot: Snapshot) -> list[Item]:
    picked = snapshot.of(Felt).picked_atmosphere or AUTOMATIC
    return [
        Item(name, f"{name.capitalize()}: {look}", Action("atmosphere", name), (), name == picked, radio=True)
        for name, look in {AUTOMATIC: "follows posture", **ATMOSPHERES}.items()
    ]


def as_json(felt: Felt) -> Json:
    level, resource = felt.pressure or (None, None)
    return figures(
        felt._asdict() | {"pressure": level, "pressure_resource": resource, "atmosphere": felt.atmosphere}
    )
