"""A position on the chain of cycles, and how spending energy or time moves it."""

from typing import NamedTuple

from ...formats.times import MINUTE
from .chain import CYCLE_COUNT
from .colours import cycle_hex

_GOLDEN_ANGLE_DEGREES = 137.508
_DURATION_MINUTES = (1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144)
_ROUNDING = 1e-9  # ten ticks of 0.1 must finish a cycle


class Cycle(NamedTuple):
    """Where the clock stands."""

    cycle_id: int = 0
    lap: int = 0
    energy_budget: float = 1.0  # what is left of this cycle: above 0, at most 1

    @property
    def phase_degrees(self) -> float:
        return round(self.cycle_id * _GOLDEN_ANGLE_DEGREES % 360, 3)

    @property
    def trit(self) -> int:
        return 1 - int(self.phase_degrees // 120)

    @property
    def duration_minutes(self) -> int:
        return _DURATION_MINUTES[self.cycle_id % len(_DURATION_MINUTES)]

    @property
    def hex(self) -> str:
        return cycle_hex(self.cycle_id)


def cycles_walked(cycle: Cycle) -> int:
    return cycle.lap * CYCLE_COUNT + cycle.cycle_id


def cycle_after(walked: int, energy_budget: float = 1.0) -> Cycle:
    lap, cycle_id = divmod(walked, CYCLE_COUNT)
    return Cycle(cycle_id, lap, energy_budget)


def spend(cycle: Cycle, energy: float) -> Cycle:
    if energy < cycle.energy_budget - _ROUNDING:
        return cycle._replace(energy_budget=cycle.energy_budget - energy)
    beyond = energy - cycle.energy_budget
    whole = int(beyond + _ROUNDING)
    return cycle_after(cycles_walked(cycle) + 1 + whole, min(1.0, 1.0 - (beyond - whole)))


def seconds_left(cycle: Cycle) -> float:
    """How long this cycle still lasts on the timer."""
    return cycle.energy_budget * cycle.duration_minutes * MINUTE


def energy_of_time(cycle: Cycle, seconds: float) -> float:
    """What `seconds` on the timer spend from here, each cycle at its own duration."""
    energy = 0.0
    while seconds >= seconds_left(cycle):
        seconds -= seconds_left(cycle)
        energy += cycle.energy_budget
        cycle = cycle_after(cycles_walked(cycle) + 1)
    return energy + seconds / (cycle.duration_minutes * MINUTE)
