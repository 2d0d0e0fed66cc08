"""What is known of the icon and of notifications. Windows and macOS say nothing of either."""

import os
import sys

from ...core.engine.checks import Check, Verdict, ok_unless

_HOST, _NOTIFICATIONS = "Tray host", "Notifications"


def check_tray_host(why_no_icon: str | None) -> Check:
    """`why_no_icon` is the running tray's own complaint."""
    if why_no_icon:
        return Check(_HOST, Verdict.PROBLEM, why_no_icon)
    if sys.platform == "darwin":
        from . import macos_remedies

        remedy = macos_remedies.why_no_icon()
        return Check(_HOST, Verdict.NOTE, f"macOS does not say whether the icon shows. If not: {remedy}")
    if sys.platform == "win32":
        remedy = "look behind the taskbar's ^ arrow, and drag it out"
        return Check(_HOST, Verdict.NOTE, f"Windows does not say whether the icon shows. If not: {remedy}")
    return ok_unless(tray_host_problem(), _HOST, "a panel is there to show the icon")


def check_notifications() -> Check:
    test = "`tidelamp doctor --notify` sends a test"
    if sys.platform == "linux":
        from .linux.notifications import server_problem

        return ok_unless(server_problem(), _NOTIFICATIONS, f"a service for them answers; {test}")
    return Check(_NOTIFICATIONS, Verdict.NOTE, f"the system does not say whether they show; {test}")


def how_to_allow_notifications() -> str:
    if sys.platform == "darwin":
        from .macos_notifications import HOW_TO_ALLOW

        return f"turn off Focus, {HOW_TO_ALLOW}"
    if sys.platform == "win32":
        return "turn off Do not disturb, and allow Tidelamp or Python in Settings > System > Notifications"
    return "turn off the desktop's Do Not Disturb"


def tray_host_problem() -> str | None:
    from ...core.system.dbus import DbusConnection, DbusError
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
