"""What stands in the way of the icon and of notifications, each in one line with its remedy."""

import os
import sys


def tray_host_problem() -> str | None:
    if sys.platform in ("win32", "darwin"):
        return None  # the taskbar and the menu bar are part of the system
    from ...core.dbus import DbusConnection, DbusError
    from .linux.remedies import why_no_icon
    from .linux.watcher import HOST_QUESTION, says_hosted

    bus_error = None
    try:
        with DbusConnection() as bus:
            hosted = says_hosted(bus.call(*HOST_QUESTION))
    except DbusError as error:
        hosted = says_hosted(error)
    except OSError as error:
        hosted, bus_error = False, error
    return None if hosted or _has_xembed_tray() else why_no_icon(bus_error)


def notification_problem() -> str | None:
    """Windows and macOS do not say whether the user has silenced them."""
    if sys.platform in ("win32", "darwin"):
        return None
    from .linux.notifications import server_problem

    return server_problem()


def _has_xembed_tray() -> bool:
    if not os.environ.get("DISPLAY"):
        return False
    from .linux.xembed import XEmbedTray

    try:
        tray = XEmbedTray(lambda action: None)
    except ConnectionError:
        return False
    tray.close()
    return tray.found
