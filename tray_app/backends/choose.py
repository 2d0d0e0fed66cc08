"""The tray backend for this system. Each loads only where it is used."""

import sys

from .base import Listener, Tray


def make_tray(listener: Listener) -> Tray:
    if sys.platform == "win32":
        from .windows import WindowsTray

        return WindowsTray(listener)
    if sys.platform == "darwin":
        from .macos import MacTray

        return MacTray(listener)
    from .linux.tray import LinuxTray

    return LinuxTray(listener)
