"""What kind of desktop this is, and what to tell someone whose desktop shows no icon."""

import os

from ....core.errors import describe

_WITH_STATUS_NOTIFIER = {"budgie", "cinnamon", "gnome", "kde", "lxqt", "mate", "unity", "x-cinnamon", "xfce"}
_REMEDIES = {
    "gnome": "GNOME has no tray of its own; install and enable the AppIndicator extension "
    "(package gnome-shell-extension-appindicator), then log in again",
    "kde": "no panel has a tray; add the System Tray widget to a panel",
    "xfce": "no panel has a tray; add the Status Tray Plugin to a panel",
    "sway": 'no bar has a tray; add the "tray" module to Waybar, or show `tidelamp status --format waybar`',
}


def _desktop_names() -> set[str]:
    return set(os.environ.get("XDG_CURRENT_DESKTOP", "").lower().split(":"))


def expects_status_notifier() -> bool:
    return not _desktop_names().isdisjoint(_WITH_STATUS_NOTIFIER)


def why_no_icon(bus_error: OSError | None) -> str:
    if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        return "there is no display; start Tidelamp from a desktop session, or use `tidelamp status`"
    if bus_error:
        return (
            f"there is no session bus ({describe(bus_error)}); "
            "start the desktop with dbus-run-session, or install dbus-user-session"
        )
    names = _desktop_names()
    return next(
        (remedy for name, remedy in _REMEDIES.items() if name in names),
        "no panel has a tray; start one that does, or put `tidelamp status --format line` in your bar",
    )
