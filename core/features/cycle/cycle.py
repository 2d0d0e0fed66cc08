"""Defines a position on the chain of cycles, and how the battery or time moves it.

Each cycle has a budget of energy. The battery spends it while charge moves, and waking time otherwise.
"""

from typing import NamedTuple

from ...formats.times import MINUTE
from ..battery.reading import DIRECTIONS, JUMP_POINTS, State
from .chain import CYCLE_COUNT, cycle_hex

POINTS_PER_CYCLE = 100 / CYCLE_COUNT
BATTERY, TIMER = "battery", "timer"  # what drives the clock

_FLICKER_POINTS = 3
_STALLED_SECONDS = 20 * MINUTE  # some firmware says "charging" for ever at a charge limit
_GOLDEN_ANGLE_DEGREES = 137.508
_DURATION_MINUTES = (1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144)
_ROUNDING = 1e-9  # ten ticks of 0.1 must finish a cycle


class Cycle(NamedTuple):
    """The clock's position: a cycle, a lap, and what is left of the cycle."""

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
    """Return how many cycles came before this one, over all laps."""
    return cycle.lap * CYCLE_COUNT + cycle.cycle_id


def cycle_after(walked: int, energy_budget: float = 1.0) -> Cycle:
    """Return the position after `walked` whole cycles."""
    lap, cycle_id = divmod(walked, CYCLE_COUNT)
    return Cycle(cycle_id, lap, energy_budget)


def spend(cycle: Cycle, energy: float) -> Cycle:
    """Return the position after `energy` is spent. Any remainder carries into the next cycles."""
    if energy < cycle.energy_budget - _ROUNDING:
        return cycle._replace(energy_budget=cycle.energy_budget - energy)
    beyond = energy - cycle.energy_budget
    whole = int(beyond + _ROUNDING)
    return cycle_after(cycles_walked(cycle) + 1 + whole, min(1.0, 1.0 - (beyond - whole)))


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


class Drive(NamedTuple):
    """What drives the clock now, and what is remembered of the charge to measure its next movement."""

    driver: str = TIMER
    percent: float | None = None  # the charge at the last reading
    direction: int = 0
    furthest: float = 0  # how far the charge has gone that way; only beyond it is movement new
    still_seconds: float = 0
    slept: bool = False  # the machine has slept since `percent` was read


def advance(
    drive: Drive, cycle: Cycle, percent: float | None, state: State | None, waking_seconds: float
) -> tuple[Drive, float]:
    """Return the drive after one more reading, and the energy that the reading spends."""
    points = 0.0
    if percent is not None:
        drive, points = _follow_charge(drive, percent, state)
    still_seconds = 0 if points else drive.still_seconds + waking_seconds
    moving = percent is not None and (
        state == State.DISCHARGING or (state == State.CHARGING and still_seconds < _STALLED_SECONDS)
    )
    drive = drive._replace(driver=BATTERY if moving else TIMER, still_seconds=still_seconds if state else 0)
    if moving or points:
        return drive, points / POINTS_PER_CYCLE
    return drive, energy_of_time(cycle, waking_seconds)


def _follow_charge(drive: Drive, percent: float, state: State | None) -> tuple[Drive, float]:
    """Return the drive at this charge, and the points of new movement. A flicker or a jump gives none."""
    last, slept = drive.percent, drive.slept
    direction = DIRECTIONS.get(state, drive.direction)
    updated = drive._replace(percent=percent, direction=direction, furthest=percent, slept=False)
    if direction != drive.direction:
        updated = updated._replace(still_seconds=0)
    if last is None or (not slept and abs(percent - last) > JUMP_POINTS):
        return updated, 0

    furthest = drive.furthest if direction == drive.direction else last
    gone = (percent - furthest) * direction
    # The last step of a charge is reported as "full" or "holding".
    counts = state in DIRECTIONS or (direction > 0 and drive.driver == BATTERY and state != State.UNKNOWN)
    if gone > 0:
        return updated, gone if counts or (slept and direction < 0) else 0
    if slept and last - percent > 1:
        return updated, last - percent  # charge lost in sleep counts, even if it woke on mains
    slack = JUMP_POINTS if state in DIRECTIONS and not slept else _FLICKER_POINTS
    return (updated if -gone > slack else updated._replace(furthest=furthest)), 0
