"""Lists the multiplexers, terminals and window managers that Tidelamp can drive.

To add one, write a module in this folder with the functions of its protocol below, and put the module's name
in the matching tuple. The functions raise `TidelampError` when their program fails. A module is imported only
when it is first asked, so it may use a library that exists on one platform only.
"""

import os
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any, NamedTuple, Protocol

from ....errors import TidelampError
from .processes import AgentTerminal

MULTIPLEXERS = ("tmux",)
TABBED_TERMINALS: tuple[str, ...] = ()
WINDOW_MANAGERS = ("kwin", "sway")  # These are for Wayland. On X11, the module `x11` serves them all.

Step = Callable[[], object]  # It changes what is on the screen. Nothing else here may do so.


class Client(NamedTuple):
    """A process that shows a multiplexer in a terminal."""

    pid: int
    last_used: float
    is_on_pane: bool  # It shows the agent's pane now.
    is_in_session: bool  # It is attached to a session that contains the agent's pane.
    show_pane: Step


class Pane(NamedTuple):
    """The part of a multiplexer in which an agent runs."""

    multiplexer: str  # This is its name in messages.
    attach_command: str  # The user can type this to reach the pane.
    clients: list[Client]
    is_caller_inside: bool = False  # This process was started in the same multiplexer.


class Tab(NamedTuple):
    """The tab or split of a terminal in which an agent runs."""

    select: Step
    is_selected: bool | None = None  # It is `None` if the terminal does not say.
    raises_window: bool = False  # `select` also raises the window, so no window manager is needed.


class DesktopWindow(NamedTuple):
    handle: str  # This is the window manager's own name for it.
    pid: int
    focused: bool
    x11_id: int | None = None


class Multiplexer(Protocol):
    def pane_of(self, terminal: AgentTerminal) -> Pane | None:
        """Return the pane that the terminal is, or `None` if it belongs to another program."""


class TabbedTerminal(Protocol):
    """A terminal program that can select its own tabs. Any other is reached by its window alone."""

    def tab_of(self, terminal: AgentTerminal) -> Tab | None:
        """Return the tab that the terminal is, or `None` if it belongs to another program."""


class WindowManager(Protocol):
    TITLE: str

    def is_running(self) -> bool: ...
    def windows(self) -> list[DesktopWindow]: ...  # Dialogs and panels are left out.
    def activate(self, window: DesktopWindow) -> None: ...


def find_pane(terminal: AgentTerminal) -> Pane | None:
    multiplexers: Iterator[Multiplexer] = map(_load, MULTIPLEXERS)
    return next(filter(None, (each.pane_of(terminal) for each in multiplexers)), None)


def find_tab(terminal: AgentTerminal) -> Tab | None:
    programs: Iterator[TabbedTerminal] = map(_load, TABBED_TERMINALS)
    return next(filter(None, (each.tab_of(terminal) for each in programs)), None)


def find_window_manager() -> WindowManager:
    names = WINDOW_MANAGERS if os.environ.get("WAYLAND_DISPLAY") else ("x11",)
    managers: list[WindowManager] = [_load(name) for name in names]
    if running := next((each for each in managers if each.is_running()), None):
        return running
    titles = " and ".join(each.TITLE for each in managers)
    raise TidelampError(f"on Wayland, a window can be raised only under {titles}")


def _load(name: str) -> Any:
    return import_module(f".{name}", __package__)
