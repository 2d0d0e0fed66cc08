"""What kind of desktop this is, and what to tell someone whose desktop shows no icon."""

from ....core.errors import describe
from ....core.system.session import desktop_names, has_display

_WITH_STATUS_NOTIFIER = {"budgie", "cinnamon", "gnome", "kde", "lxqt", "mate", "unity", "x-cinnamon", "xfce"}
_REMEDIES = {
    "gnome": "GNOME has no tray of its own; install and enable the AppIndicator extension "
    "(package gnome-shell-extension-appindicator), then log in again",
    "kde": "no panel has a tray; add the System Tray widget to a panel",
    "xfce": "no panel has a tray; add the Status Tray Plugin to a panel",
    "sway": 'no bar has a tray; add the "tray" module to Waybar, or show `tidelamp status --format waybar`',
}


def expects_status_notifier() -> bool:
    return not desktop_names().isdisjoint(_WITH_STATUS_NOTIFIER)


def why_no_icon(bus_error: OSError | None) -> str:
    if not has_display():
        return "there is no display; start Tidelamp from a desktop session, or use `tidelamp status`"
    if bus_error:
        return (
            f"there is no session bus ({describe(bus_error)}); "
            "start the desktop with dbus-run-session, or install dbus-user-session"
        )
    names = desktop_names()
    return next(
        (remedy for name, remedy in _REMEDIES.items() if name in names),
        "no panel has a tray; start one that does, or put `tidelamp status --format line` in your bar",
    )
