"""Idle time from GNOME's compositor."""

# pyright: reportUnknownMemberType=false, reportUnknownVariableType=false

from collections.abc import Callable
from typing import cast

from jeepney import DBusAddress, DBusErrorResponse, new_method_call
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

_NAME = "org.gnome.Mutter.IdleMonitor"
_MONITOR = DBusAddress("/org/gnome/Mutter/IdleMonitor/Core", _NAME, _NAME)


def mutter_timer() -> Callable[[], float] | None:
    try:
        connection = open_dbus_connection()
    except (OSError, KeyError, ValueError, RuntimeError):  # each is how some missing bus shows
        return None

    def idle_seconds() -> float:
        try:
            reply = connection.send_and_get_reply(new_method_call(_MONITOR, "GetIdletime"), timeout=5)
            return cast(int, unwrap_msg(reply)[0]) / 1000
        except (OSError, DBusErrorResponse):
            connection.close()
            raise

    try:
        idle_seconds()
    except (OSError, DBusErrorResponse):
        return None
    return idle_seconds
