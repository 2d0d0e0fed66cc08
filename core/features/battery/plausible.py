"""What a laptop battery can really report, and how fast that can change. All else is a driver's fault."""

from ...formats.times import MINUTE

MAX_WATTS = 300
_MAX_WH = 1000
_ALL_BITS_8 = 0xFF
_ALL_BITS_16 = 0xFFFF
_FASTEST_POINTS_PER_MINUTE = 3
_NEXT_TO_NOTHING, _AS_GOOD_AS_FULL = 3, 99.5  # what a gauge reads while it has lost its reading
_STEP_TO_AN_END_POINTS = 5
_SURGE_FACTOR, _SURGE_WATTS = 3, 3
_HIGH_WATTS = 40


def percent(value: float | None) -> float | None:
    """A gauge that has lost its calibration reads above 100 when it is full."""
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
        return after <= _NEXT_TO_NOTHING
    points, is_at_end = abs(after - before), not _NEXT_TO_NOTHING < after < _AS_GOOD_AS_FULL
    is_too_fast = points > 1 + _FASTEST_POINTS_PER_MINUTE * seconds / MINUTE
    return is_too_fast or (is_at_end and points > _STEP_TO_AN_END_POINTS)


def is_watts_jump(before: float | None, after: float, _seconds: float) -> bool:
    """Tell whether the draw changed severalfold, or begins so high that a forecast from it would alarm."""
    if before is None:
        return after > _HIGH_WATTS
    return max(before, after) > _SURGE_FACTOR * min(before, after) and abs(after - before) > _SURGE_WATTS


def health(full: float | None, design: float | None) -> float | None:
    """A new pack may beat its design a little; twice over, the two figures are in different units."""
    return 100 * full / design if full and design and 0 < full < 2 * design else None


def watts(value: float | None) -> float | None:
    """Drivers disagree on the sign, so it is dropped."""
    if value is None or not abs(value) <= MAX_WATTS or round(abs(value) * 1000) == _ALL_BITS_16:
        return None
    return abs(value)


def watt_hours(value: float | None) -> float | None:
    return value if value is not None and 0 < value <= _MAX_WH else None


def cycle_count(value: float | None) -> int | None:
    """Firmware that counts no cycles says 0 or -1."""
    return int(value) if value is not None and 0 < value < _ALL_BITS_16 else None


def celsius(value: float | None) -> float | None:
    return value if value is not None and -50 <= value <= 150 else None


def celsius_from_decikelvin(value: float | None) -> float | None:
    return None if value is None else celsius(value / 10 - 273.15)
