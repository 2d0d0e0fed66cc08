"""Idle time from GNOME's compositor."""

from collections.abc import Callable

from ...system.dbus import Address, DbusConnection, DbusError

_NAME = "org.gnome.Mutter.IdleMonitor"
_MONITOR = Address(_NAME, "/org/gnome/Mutter/IdleMonitor/Core", _NAME)


def mutter_timer() -> Callable[[], float] | None:
    def idle_seconds() -> float:
        try:
            return bus.call(_MONITOR, "GetIdletime")[0] / 1000
        except (OSError, DbusError):
            bus.close()
            raise

    try:
        bus = DbusConnection()
        idle_seconds()
    except (OSError, DbusError):
        return None
    return idle_seconds
