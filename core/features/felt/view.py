"""Felt state in words and in JSON, and the choice of atmosphere."""

from ...engine.feature import Json
from ...engine.menu import Action, Item, joined, plain_rows
from ...engine.snapshot import Snapshot
from ...engine.view import figures
from ...formats.text import one_line
from .atmospheres import ATMOSPHERES, AUTOMATIC
from .felt import Felt
from .mood import MIN_DAYS


def details(snapshot: Snapshot) -> list[Item]:
    felt = snapshot.of(Felt)
    pressure, made = felt.pressure, felt.energy_balance
    tightest = pressure and f"{one_line(pressure.resource, 60)} · pressure {pressure.level:.2f}"
    work = (
        "no edits, commits or reads yet"
        if made is None
        else f"{made:.0%} making, the rest reading · energy balance {made:.2f}"
    )
    rim = "as you picked" if felt.picked_atmosphere else "following posture"
    return plain_rows(
        pressure=joined(f"Closest to its limit: {tightest or 'unknown'}", felt.barometer),
        balance=f"Today's work: {work}",
        posture=f"You and your agents: {felt.posture or 'unknown'} · posture",
        atmosphere=f"The icon's rim: {felt.atmosphere}, {rim} · atmosphere",
        mood=f"The last week: {felt.mood or f'unknown until {MIN_DAYS} days of use'} · mood",
    )


def atmospheres(snapshot: Snapshot) -> list[Item]:
    picked = snapshot.of(Felt).picked_atmosphere or AUTOMATIC
    return [
        Item(name, f"{name.capitalize()}: {look}", Action("atmosphere", name), (), name == picked, radio=True)
        for name, look in {AUTOMATIC: "follows what you are doing", **ATMOSPHERES}.items()
    ]


def as_json(felt: Felt) -> Json:
    level, resource = felt.pressure or (None, None)
    return figures(
        felt._asdict() | {"pressure": level, "pressure_resource": resource, "atmosphere": felt.atmosphere}
    )
