"""Reads the time since the last input on Linux, from the X server or from GNOME's compositor."""

import os
from contextlib import suppress
from functools import cache

from ...errors import TidelampError
from ...system.dbus import Address, DbusConnection, DbusError

_NAME = "org.gnome.Mutter.IdleMonitor"
_MUTTER = Address(_NAME, "/org/gnome/Mutter/IdleMonitor/Core", _NAME)
_session_bus = cache(DbusConnection)


def linux_idle_seconds() -> float | None:
    """Ask Mutter under Wayland, where the X server sees only the input of its own windows."""
    return _from_mutter() if os.environ.get("WAYLAND_DISPLAY") else _from_x11()


def _from_x11() -> float | None:
    from ...system.x11 import local_display  # it loads Xlib, which costs 1.7 MiB and is no use under Wayland

    with suppress(TidelampError), local_display() as display:
        if display.has_extension("MIT-SCREEN-SAVER"):
            return display.screen().root.screensaver_query_info().idle / 1000
    return None


def _from_mutter() -> float | None:
    """Return Mutter's idle time, or `None` if there is no bus or no Mutter.

    A Mutter that hangs raises, so that it is tried again soon and the sensor is not taken to be absent.
    """
    try:
        with suppress(DbusError):
            return _session_bus().call(_MUTTER, "GetIdletime")[0] / 1000
    except (FileNotFoundError, ConnectionError):
        _session_bus.cache_clear()
    return None
