"""Which of a desktop's windows shows a terminal. Each desktop has a module with a `WindowManager`."""

from contextlib import suppress
from typing import NamedTuple, Protocol

import psutil

from ....errors import TidelampError
from .processes import AgentTerminal, shells_of, variable_of


class DesktopWindow(NamedTuple):
    handle: str  # the desktop's own name for it
    pid: int
    focused: bool
    x11_id: int | None = None


class WindowManager(Protocol):
    def windows(self) -> list[DesktopWindow]:
        """Dialogs and panels aside."""
        ...

    def activate(self, window: DesktopWindow) -> None: ...
    def close(self) -> None: ...


def windows_of(terminal: AgentTerminal, windows: list[DesktopWindow]) -> list[DesktopWindow]:
    """All those of the program that shows it."""
    # An editor that was started from a terminal shows its agents itself.
    for process in (*terminal.inside, *_with_main_process(terminal.program)):
        if own := [window for window in windows if window.pid == process.pid]:
            return own
    raise TidelampError(f"{terminal.program.name()} has no window on this desktop")


def the_window(terminal: AgentTerminal, own: list[DesktopWindow]) -> DesktopWindow:
    """`WINDOWID` only chooses among the program's own: it is inherited, and X gives an id out again."""
    if len(own) == 1:
        return own[0]
    by_id = {str(window.x11_id): window for window in own}
    named = {variable_of(shell, "WINDOWID") for shell in shells_of(terminal.program)}
    # A window that no shell names was made by dragging a tab out, and that tab still names its old one.
    if by_id.keys() <= named and (window := by_id.get(terminal.variable("WINDOWID"))):
        return window
    raise TidelampError(f"{terminal.program.name()} has {len(own)} windows, and does not say which it is in")


def may_be_in_a_tab(terminal: AgentTerminal, own: list[DesktopWindow]) -> bool:
    return len(shells_of(terminal.program)) > len(own)


def _with_main_process(program: psutil.Process) -> list[psutil.Process]:
    """Electron keeps its terminals in a helper, which is a child of the process with the windows."""
    with suppress(psutil.Error):
        if "--type=utility" in " ".join(program.cmdline()) and (parent := program.parent()):
            return [program, parent]
    return [program]
