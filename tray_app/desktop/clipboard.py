"""Putting text on the clipboard."""

import os
import sys
from select import select
from subprocess import DEVNULL

from ...core.errors import TidelampError
from ...core.system.children import (
    finish_child,
    is_installed,
    leave_running,
    python_module,
    run_child,
    start_child,
)

_PATIENCE_SECONDS = 10


def copy_text(text: str) -> None:
    """Blocks for a moment."""
    text = text.replace("\0", "").encode(errors="replace").decode()
    if sys.platform == "win32":
        copied = _copy_on_windows(text)
    elif sys.platform == "darwin":
        utf8 = {"LC_ALL": "en_US.UTF-8"}  # launchd sets no locale, and pbcopy would then read Mac Roman
        copied = run_child(["/usr/bin/pbcopy"], text=text, env=utf8, seconds=_PATIENCE_SECONDS).code == 0
    else:
        copied = _copy_on_wayland(text) or _copy_to_klipper(text) or _copy_on_x(text)
    if not copied:
        raise TidelampError("cannot reach the clipboard; try again, or on Wayland install wl-clipboard")


def _copy_on_windows(text: str) -> bool:
    assert sys.platform == "win32"
    import pyperclip  # on Linux it would need programs that few desktops have

    try:
        pyperclip.copy(text.replace("\r\n", "\n").replace("\n", "\r\n"))
    except pyperclip.PyperclipException:
        return False
    return True


def _copy_on_wayland(text: str) -> bool:
    if not (os.environ.get("WAYLAND_DISPLAY") and is_installed("wl-copy")):
        return False
    # It leaves a server behind, which would hold our pipes open.
    child = start_child(["wl-copy", "--type", "text/plain;charset=utf-8"], stdout=DEVNULL, stderr=DEVNULL)
    return finish_child(child, text, _PATIENCE_SECONDS).code == 0


def _copy_to_klipper(text: str) -> bool:
    from ...core.system.dbus import Address, DbusConnection, DbusError

    klipper = Address("org.kde.klipper", "/klipper", "org.kde.klipper.klipper")
    try:
        with DbusConnection() as bus:
            bus.call(klipper, "setClipboardContents", "s", text)
    except (OSError, DbusError):
        return False
    return True


def _copy_on_x(text: str) -> bool:
    """On X, and on GNOME's Xwayland, some process must stay to hand the text out."""
    if not os.environ.get("DISPLAY"):
        return False
    child = start_child(python_module(__package__, "clipboard_owner"), stderr=DEVNULL, start_new_session=True)
    assert child.stdin and child.stdout
    try:
        with child.stdout as answer:
            with child.stdin as request:
                request.write(text.encode())
            return bool(select([answer], [], [], _PATIENCE_SECONDS)[0] and answer.readline())
    except BrokenPipeError:
        return False
    finally:
        leave_running(child, 0)
