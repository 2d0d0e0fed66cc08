"""What the environment says about the desktop session."""

import os
import sys


def has_display() -> bool:
    return sys.platform in ("win32", "darwin") or bool(
        os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    )


def desktop_names() -> set[str]:
    """In lower case, such as {"ubuntu", "gnome"}. Started from a console, sway and i3 name only a socket."""
    named = set(os.environ.get("XDG_CURRENT_DESKTOP", "").lower().split(":")) - {""}
    if not named and os.environ.get("SWAYSOCK"):
        return {"sway"}
    return named or ({"i3"} if os.environ.get("I3SOCK") else set())


def session_identity() -> list[str | None]:
    """Differs between two logins."""
    return [os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS")]
