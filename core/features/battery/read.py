"""The battery now: psutil's reading, corrected and completed by the system's own source."""

import sys
from collections.abc import Callable
from functools import cache, lru_cache

from . import plausible
from .combine import combine
from .reading import BatteryReading, Pack, State

Corrector = Callable[[BatteryReading], BatteryReading]


def read_battery() -> BatteryReading:
    """Never raises: whatever cannot be read is unknown."""
    return with_system_source(psutil_reading())


def with_system_source(base: BatteryReading) -> BatteryReading:
    try:
        return _corrector()(base)
    except Exception:  # a system call that is missing or misbehaves must not cost us the base
        return base


def psutil_reading() -> BatteryReading:
    try:
        import psutil

        battery = psutil.sensors_battery()
        if battery is None:
            return BatteryReading()
        percent, plugged = plausible.percent(battery.percent), battery.power_plugged
    except Exception:  # psutil raises all sorts on a missing folder or an empty file
        return BatteryReading()
    return _as_reading(percent, plugged)


@lru_cache(maxsize=1)
def _as_reading(percent: float | None, plugged: bool | None) -> BatteryReading:
    """On mains psutil cannot tell charging from holding, so that stays unknown short of full."""
    return combine((Pack("Battery", percent, State.UNKNOWN),), plugged, "psutil")


@cache
def _corrector() -> Corrector:
    if sys.platform == "linux":
        from .linux import correct

        return correct
    if sys.platform == "win32":
        from . import windows_calls

        return windows_calls.correct
    if sys.platform == "darwin":
        from .macos import MacBattery

        return MacBattery().correct
    return lambda base: base
