"""Goes to an agent's terminal, and tells whether it has the focus.

The way leads from the agent's process through any multiplexers to a tab and a window. All of it is worked out
before the first step is taken, so that a wrong window is never raised.
"""

import sys
from contextlib import suppress
from functools import partial

import psutil

from ....agents.adapter import agent_title
from ....errors import TidelampError, describe
from ....formats.text import one_line
from ....system.locks import attempts
from ....system.session import has_display
from .integrations import Client, DesktopWindow, Pane, Step, find_pane, find_tab, find_window_manager
from .processes import (
    AgentTerminal,
    TerminalLocation,
    agent_process,
    output_of,
    shells_of,
    terminal_of,
    variable_of,
)

_FAILURES = (TidelampError, OSError, psutil.Error)
_MOST_NESTED = 3  # A limit is needed, because a multiplexer's client can run inside its own session.
_FOCUS_SECONDS = 2


def go_to(location: TerminalLocation) -> None:
    """Show the agent's pane and tab and raise its window, or raise an error that says where it is instead."""
    place = ""
    try:
        if sys.platform == "win32":
            raise TidelampError("Windows does not let a terminal's tab be chosen")
        terminal = terminal_of(agent_process(location))
        place = f"on {terminal.tty} of {terminal.program.name()}"
        if pane := find_pane(terminal):
            place = f"under {pane.multiplexer}: {pane.attach_command}"
        for step in _steps_or_pane_alone(pane) if pane else _steps_to_window(terminal):
            step()
    except _FAILURES as error:
        ended = isinstance(error, psutil.NoSuchProcess) and error.pid == location.pid
        reason = "its process has ended" if ended else describe(error)
        if places := ", ".join(filter(None, (location.folder and f"in {location.folder}", place))):
            reason += f"; it {'was' if ended else 'is'} {places}"
        raise TidelampError(one_line(f"cannot go to {agent_title(location.agent)}: {reason}")) from error


def has_focus(location: TerminalLocation) -> bool | None:
    """Tell whether the keyboard is in the agent's window, tab and pane, or `None` if that cannot be known."""
    if sys.platform == "linux":
        with suppress(*_FAILURES):
            return _is_focused(agent_process(location).pid, _MOST_NESTED)
    return None


def _steps_or_pane_alone(pane: Pane) -> list[Step]:
    """Return the steps to a pane. If no window can be raised, select the pane all the same."""
    try:
        return _steps_to_pane(pane, _MOST_NESTED)
    except TidelampError as error:
        # If `go` was typed in that multiplexer over SSH or on a console, the pane is all there is to show.
        if pane.clients and pane.is_caller_inside and not has_display():
            return [max(pane.clients, key=lambda client: client.last_used).show_pane]
        if not any(client.is_in_session for client in pane.clients):
            raise
        _clients_to_try(pane)[0].show_pane()
        raise TidelampError(f"its pane is selected, but {error}") from error


def _clients_to_try(pane: Pane) -> list[Client]:
    """Return the clients, the best first. One of another session is taken only if the pane's own has none."""
    clients = [each for each in pane.clients if each.is_in_session] or pane.clients
    return sorted(clients, key=lambda each: (each.is_on_pane, each.last_used), reverse=True)


def _steps_to_pane(pane: Pane, depth: int) -> list[Step]:
    """Return the steps that show a pane in the first of its clients whose window can be found."""
    reasons: list[str] = []
    for client in _clients_to_try(pane):
        try:
            terminal = terminal_of(psutil.Process(client.pid))
            if depth and (outer := find_pane(terminal)):
                return [client.show_pane, *_steps_to_pane(outer, depth - 1)]
            return [client.show_pane, *_steps_to_window(terminal)]
        except _FAILURES as error:
            reasons.append(describe(error))
    raise TidelampError(reasons[0] if reasons else f"no terminal is attached to its {pane.multiplexer}")


def _steps_to_window(terminal: AgentTerminal) -> list[Step]:
    """Return the steps that select a terminal's tab, if its program can do that, and raise its window."""
    tab = find_tab(terminal)
    steps = [tab.select] if tab else []
    if tab and tab.raises_window:
        return steps
    if sys.platform == "darwin":
        return [*steps, partial(output_of, ["open", "-a", _application_of(terminal)], 10)]
    return [*steps, partial(_activate, _window_among(_windows_of(terminal), terminal))]


def _is_focused(pid: int, depth: int) -> bool | None:
    with suppress(*_FAILURES):
        terminal = terminal_of(psutil.Process(pid))
        if depth and (pane := find_pane(terminal)):
            answers = {_is_focused(each.pid, depth - 1) for each in pane.clients if each.is_on_pane}
            return True if True in answers else None if None in answers else False
        is_selected = tab.is_selected if (tab := find_tab(terminal)) else None
        if is_selected is False:
            return False
        own = _windows_of(terminal)
        if not any(window.focused for window in own) or not _window_among(own, terminal).focused:
            return False
        # With more shells than windows, the agent may be in a tab that is hidden.
        return True if is_selected or len(shells_of(terminal.program)) <= len(own) else None
    return None


def _windows_of(terminal: AgentTerminal) -> list[DesktopWindow]:
    """Return all the windows of the program that shows a terminal."""
    program, windows = terminal.program, find_window_manager().windows()
    # The processes inside come first, because an editor that was started in a terminal shows its own agents.
    candidates = [*terminal.inside, program]
    with suppress(psutil.Error):
        # Electron keeps its terminals in a helper process, whose parent has the windows.
        if "--type=utility" in " ".join(program.cmdline()):
            candidates += program.parents()[:1]
    for process in candidates:
        if own := [window for window in windows if window.pid == process.pid]:
            return own
    raise TidelampError(f"{program.name()} has no window on this desktop")


def _window_among(own: list[DesktopWindow], terminal: AgentTerminal) -> DesktopWindow:
    """Choose the terminal's window among those of its program.

    `WINDOWID` is trusted for nothing more than this, because it is inherited and X reuses ids.
    """
    if len(own) == 1:
        return own[0]
    by_id = {str(window.x11_id): window for window in own}
    named = {variable_of(shell, "WINDOWID") for shell in shells_of(terminal.program)}
    # A window that no shell names was made by dragging a tab out, and that tab still names its old window.
    if by_id.keys() <= named and (window := by_id.get(terminal.variable("WINDOWID"))):
        return window
    raise TidelampError(f"{terminal.program.name()} has {len(own)} windows, and does not say which it is in")


def _activate(window: DesktopWindow) -> None:
    """Raise a window, and wait until it has the focus."""
    manager = find_window_manager()
    manager.activate(window)
    if not any(window._replace(focused=True) in manager.windows() for _ in attempts(_FOCUS_SECONDS, 0.03)):
        raise TidelampError("the desktop did not give its window the focus")


def _application_of(terminal: AgentTerminal) -> str:
    """Return the macOS bundle of a terminal. iTerm2's terminals are in a helper that lies outside it."""
    for process in (terminal.program, *terminal.program.parents()[:1]):
        bundle, found, _ = process.exe().partition(".app/")
        if found:
            return f"{bundle}.app"
    raise TidelampError(f"{terminal.program.name()} is not an application")
