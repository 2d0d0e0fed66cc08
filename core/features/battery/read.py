"""The battery now: the system's own source, completed by psutil."""

import sys
from collections.abc import Callable
from functools import cache

from . import plausible
from .combine import combine
from .reading import BatteryReading, Pack


def read_battery() -> BatteryReading:
    """Never raises: whatever cannot be read is unknown."""
    try:
        return _system_source()()
    except Exception:  # a system call that is missing or misbehaves must not cost us psutil's reading
        return _psutil_reading()


def charge_off_mains() -> float | None:
    """A cheap look at a machine with one pack. `None` unless it surely runs on that."""
    if sys.platform == "linux":
        from . import linux

        return linux.charge_off_mains()
    base = _psutil_reading()
    return base.percent if base.plugged is False else None


def _psutil_reading() -> BatteryReading:
    """On mains psutil cannot tell charging from holding, so that stays unknown short of full."""
    try:
        import psutil

        battery = psutil.sensors_battery()
        if battery is None:
            return BatteryReading()
        pack = Pack("Battery", plausible.percent(battery.percent))
        return combine([pack], battery.power_plugged, "psutil")
    except Exception:  # psutil raises all sorts on a missing folder or an empty file
        return BatteryReading()


@cache
def _system_source() -> Callable[[], BatteryReading]:
    if sys.platform == "linux":
        from .linux import read_supplies

        return lambda: read_supplies(_psutil_reading)
    if sys.platform == "win32":
        from . import windows_calls

        return lambda: windows_calls.correct(_psutil_reading())
    if sys.platform == "darwin":
        from .macos import MacBattery

        mac = MacBattery()
        return lambda: mac.correct(_psutil_reading())
    return _psutil_reading
