"""The login item of this system."""

import sys

from .base import LoginItem


def login_item() -> LoginItem:
    if sys.platform == "win32":
        from .windows import RunKey

        return RunKey()
    if sys.platform == "darwin":
        from .macos import LaunchAgent

        return LaunchAgent()
    from .linux import AutostartEntry

    return AutostartEntry()
