"""Felt state: a few words and numbers derived from beliefs and agents' runs, each unknown until it can be."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...beliefs.notable import Beliefs
from ..agents.runs import Run
from ..battery.state import BATTERY
from ..machine.presence import AWAY_BELOW
from .atmospheres import DEFAULT_ATMOSPHERE

PRESSURE_MARKS = (0.80, 0.90, 0.95)
_ACTIVE_ABOVE = 0.5
_COOL_CELSIUS, _THROTTLING_CELSIUS = 40, 100

IDLE, WORKING, WAITING, STRAINING, AWAY = "idle", "working", "waiting", "straining", "away"
_ATMOSPHERE_OF_POSTURE: Mapping[str | None, str] = {
    WORKING: "ember",
    WAITING: "dawn",
    STRAINING: "storm",
    AWAY: "night",
}


class Pressure(NamedTuple):
    level: float
    resource: str


class Felt(NamedTuple):
    pressure: Pressure | None = None
    barometer: str | None = None
    energy_balance: float | None = None
    posture: str | None = None
    mood: str | None = None
    picked_atmosphere: str | None = None

    @property
    def atmosphere(self) -> str:
        return self.picked_atmosphere or _ATMOSPHERE_OF_POSTURE.get(self.posture, DEFAULT_ATMOSPHERE)


def tightest_resource(beliefs: Beliefs, runs: Sequence[Run]) -> Pressure | None:
    heat, charge = beliefs["heat"].number, beliefs["charge"].number
    source = beliefs["power_source"]
    on_reserve = source.current == BATTERY or bool(source.conflicts)
    levels = [
        (beliefs["memory"].number, "memory"),
        (None if heat is None else (heat - _COOL_CELSIUS) / (_THROTTLING_CELSIUS - _COOL_CELSIUS), "heat"),
        (1 - charge / 100 if charge is not None and on_reserve else None, "battery reserve"),
    ]
    for run in runs:
        levels.append((run.context_used, f"{run.title}'s context window"))
        levels.append((run.rate_limit_used, f"{run.title}'s rate limit"))
    known = [Pressure(min(1.0, max(0.0, level)), resource) for level, resource in levels if level is not None]
    return max(known, default=None)


def posture_of(beliefs: Beliefs, runs: Sequence[Run], pressure: Pressure | None) -> str | None:
    states = {run.state for run in runs}
    attended, workspace = beliefs["attendedness"].number, beliefs["workspace_activity"].number
    if WAITING in states:
        return WAITING
    if any(run.stuck for run in runs) or (pressure and pressure.level >= PRESSURE_MARKS[1]):
        return STRAINING
    if WORKING in states:
        return WORKING
    if attended is not None and attended < AWAY_BELOW:
        return AWAY
    if workspace is not None and workspace > _ACTIVE_ABOVE:
        return WORKING
    return IDLE if runs or attended is not None or workspace is not None else None
