"""What spends the clock's energy: the battery while charge moves, otherwise waking time."""

from typing import NamedTuple

from ...formats.times import MINUTE
from ..battery.reading import JUMP_POINTS, State
from .chain import CYCLE_COUNT
from .cycle import Cycle, energy_of_time

POINTS_PER_CYCLE = 100 / CYCLE_COUNT
_FLICKER_POINTS = 3
_STALLED_SECONDS = 20 * MINUTE  # some firmware says "charging" for ever at a charge limit
_DIRECTIONS: dict[State | None, int] = {State.CHARGING: 1, State.DISCHARGING: -1}

BATTERY, TIMER = "battery", "timer"


class Drive(NamedTuple):
    driver: str = TIMER
    percent: float | None = None  # the last one read
    direction: int = 0
    furthest: float = 0  # how far the charge has gone that way; only beyond it is movement new
    still_seconds: float = 0
    slept: bool = False  # since `percent` was read


def advance(
    drive: Drive, cycle: Cycle, percent: float | None, state: State | None, waking_seconds: float
) -> tuple[Drive, float]:
    """The drive after one more reading, and the energy that it spends."""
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
    last, slept = drive.percent, drive.slept
    direction = _DIRECTIONS.get(state, drive.direction)
    afresh = drive._replace(percent=percent, direction=direction, furthest=percent, slept=False)
    if direction != drive.direction:
        afresh = afresh._replace(still_seconds=0)
    if last is None or (not slept and abs(percent - last) > JUMP_POINTS):
        return afresh, 0

    furthest = drive.furthest if direction == drive.direction else last
    gone = (percent - furthest) * direction
    # The last step of a charge is reported as "full" or "holding".
    counts = state in _DIRECTIONS or (direction > 0 and drive.driver == BATTERY and state != State.UNKNOWN)
    if gone > 0:
        return afresh, gone if counts or (slept and direction < 0) else 0
    if slept and last - percent > 1:
        return afresh, last - percent  # lost in sleep, though it woke on mains
    slack = JUMP_POINTS if state in _DIRECTIONS and not slept else _FLICKER_POINTS
    return (afresh if -gone > slack else afresh._replace(furthest=furthest)), 0
