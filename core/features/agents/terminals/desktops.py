"""Raising a terminal's window on the desktop that this process is on."""

import os
import sys
from collections.abc import Callable
from contextlib import closing
from functools import partial

from ....errors import TidelampError
from ....system.children import run_child
from ....system.locks import attempts
from ....system.session import desktop_names
from .processes import AgentTerminal
from .windows import DesktopWindow, WindowManager, may_be_in_a_tab, the_window, windows_of

_PATIENCE_SECONDS = 2


def way_to_raise(terminal: AgentTerminal) -> Callable[[], None]:
    """Finds the window, and changes nothing until the result is called."""
    if sys.platform == "darwin":
        return partial(_open_application, _application_of(terminal))
    with closing(_window_manager()) as manager:
        return partial(_activate, the_window(terminal, windows_of(terminal, manager.windows())))


def window_has_focus(terminal: AgentTerminal) -> bool | None:
    with closing(_window_manager()) as manager:
        own = windows_of(terminal, manager.windows())
    if not any(window.focused for window in own) or not the_window(terminal, own).focused:
        return False
    return None if may_be_in_a_tab(terminal, own) else True


def _window_manager() -> WindowManager:
    if not os.environ.get("WAYLAND_DISPLAY"):
        from ....system.x11 import open_display
        from .x11_windows import X11Windows

        if display := open_display():
            return X11Windows(display)
        raise TidelampError("there is no local display here")
    if "kde" in desktop_names():
        from .kwin_windows import KwinWindows

        return KwinWindows()
    from .sway_windows import connect_to_sway

    if sway := connect_to_sway():
        return sway
    raise TidelampError("on Wayland, a window can be raised only under sway and KWin")


def _activate(window: DesktopWindow) -> None:
    with closing(_window_manager()) as manager:
        manager.activate(window)
        if not any(
            window._replace(focused=True) in manager.windows() for _ in attempts(_PATIENCE_SECONDS, 0.03)
        ):
            raise TidelampError("the desktop did not give its window the focus")


def _application_of(terminal: AgentTerminal) -> str:
    # iTerm2 keeps its terminals in a helper that lies outside its bundle.
    for process in (terminal.program, *terminal.program.parents()[:1]):
        bundle, found, _ = process.exe().partition(".app/")
        if found:
            return f"{bundle}.app"
    raise TidelampError(f"{terminal.program.name()} is not an application")


def _open_application(bundle: str) -> None:
    finished = run_child(["open", "-a", bundle], seconds=10)
    if finished.code:
        raise TidelampError(finished.complaint)
