"""What a laptop battery can really report. Anything else is a driver's way of saying "unknown"."""

MAX_WATTS = 300
_MAX_WH = 1000
_ALL_BITS_8 = 0xFF
_ALL_BITS_16 = 0xFFFF


def percent(value: float | None) -> float | None:
    """A gauge that has lost its calibration reads above 100 when it is full."""
    return min(value, 100.0) if value is not None and 0 <= value < _ALL_BITS_8 else None


def percent_of(part: float | None, whole: float | None) -> float | None:
    return percent(100 * part / whole) if part is not None and whole and whole > 0 else None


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
