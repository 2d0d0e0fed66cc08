"""Checks figures against what a laptop battery can really report, and how fast that can change.

Each function that is named after a figure returns it, or `None` if a driver must have got it wrong.
"""

from ...formats.times import MINUTE
from .reading import FULL_PERCENT

MOST_PERCENT = 110  # gauges overshoot a little, and anything more is a mistake
FASTEST_POINTS_PER_MINUTE = 3
_MAX_WATTS, _MAX_WH = 300, 1000
_ALL_BITS_8, _ALL_BITS_16 = 0xFF, 0xFFFF  # firmware reports these for a figure that it does not know
_NEARLY_EMPTY = 3  # a gauge that has lost its reading shows next to nothing, or full
_STEP_TO_AN_END_POINTS = 5
_SURGE_FACTOR, _SURGE_WATTS = 3, 3
_HIGH_WATTS = 40


def percent(value: float | None) -> float | None:
    """Return the charge, capped at 100. A gauge that has lost its calibration reads more when it is full."""
    return min(value, 100.0) if value is not None and 0 <= value < _ALL_BITS_8 else None


def percent_of(part: float | None, whole: float | None) -> float | None:
    return percent(100 * part / whole) if part is not None and whole and whole > 0 else None


def is_level_jump(before: float | None, after: float | None, seconds: float) -> bool:
    """Tell whether the charge vanished, moved faster than it can, or leapt to an end of the scale.

    A long sleep makes any level possible, but gauges misread just then, so the ends are always doubted.
    """
    if after is None:
        return before is not None
    if before is None:
        return after <= _NEARLY_EMPTY
    points, is_at_end = abs(after - before), not _NEARLY_EMPTY < after < FULL_PERCENT
    is_too_fast = points > 1 + FASTEST_POINTS_PER_MINUTE * seconds / MINUTE
    return is_too_fast or (is_at_end and points > _STEP_TO_AN_END_POINTS)


def is_watts_jump(before: float | None, after: float, _seconds: float) -> bool:
    """Tell whether the draw changed severalfold, or begins so high that a forecast from it would alarm."""
    if before is None:
        return after > _HIGH_WATTS
    return max(before, after) > _SURGE_FACTOR * min(before, after) and abs(after - before) > _SURGE_WATTS


def health(full: float | None, design: float | None) -> float | None:
    """Return the health in percent. From 200% on, the two figures must be in different units."""
    return 100 * full / design if full and design and 0 < full < 2 * design else None


def watts(value: float | None) -> float | None:
    """Return the power without its sign, on which drivers disagree."""
    if value is None or not abs(value) <= _MAX_WATTS or round(abs(value) * 1000) == _ALL_BITS_16:
        return None
    return abs(value)


def watt_hours(value: float | None) -> float | None:
    return value if value is not None and 0 < value <= _MAX_WH else None


def cycle_count(value: float | None) -> int | None:
    """Return the number of charge cycles. Firmware that counts none says 0 or -1."""
    return int(value) if value is not None and 0 < value < _ALL_BITS_16 else None


def celsius(value: float | None) -> float | None:
    return value if value is not None and -50 <= value <= 150 else None


def celsius_from_decikelvin(value: float | None) -> float | None:
    return None if value is None else celsius(value / 10 - 273.15)
