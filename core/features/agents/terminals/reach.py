"""Goes to an agent's terminal, and tells whether it has the focus.

The way leads from a process through any multiplexers to a tab, and then to a window. A window is raised only
if it is known to be the right one.
"""

import os
import re
import sys
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress

import psutil

from ....agents.adapter import agent_title
from ....engine.feature import Check, Verdict
from ....errors import TidelampError, describe
from ....formats.text import one_line
from ....system.locks import attempts
from ....system.session import has_display
from . import integrations, macos, processes
from .integrations import Client, DesktopWindow, Pane, Tab, find_pane, find_tab, find_window_manager
from .processes import PROCESS_ERRORS, AgentTerminal, TerminalLocation, agent_process, shells_of, terminal_of

# The last three are what an answer in an unknown format leads to.
_FAILURES = (TidelampError, *PROCESS_ERRORS, ValueError, LookupError, TypeError)
_MOST_NESTED = 3  # A limit is needed, because a multiplexer's client can run inside its own session.
_FOCUS_SECONDS, _TITLE_SECONDS, _PAUSE_SECONDS = 2, 1, 0.02


class PartlyReachedError(TidelampError):
    """The agent's pane or tab is selected, but its window is not in front."""


def go_to(location: TerminalLocation) -> str | None:
    """Show the agent's pane and tab and raise its window, or raise an error that says where it is instead.

    If only the window was reached, it returns a sentence that says so.
    """
    with _finding(location) as (terminal, pane):
        return _show_pane(pane, _MOST_NESTED) if pane else _show_tab(terminal)


def select_pane(location: TerminalLocation) -> str:
    """Select only the agent's pane, if any, and return `SSH_CONNECTION` of the login that shows it."""
    with _finding(location) as (terminal, pane):
        for _ in range(_MOST_NESTED):
            if pane:
                terminals = {each: terminal_of(psutil.Process(each.pid)) for each in _clients_to_try(pane)}
                client = max(terminals, key=lambda each: bool(terminals[each].variable("SSH_CONNECTION")))
                client.show_pane()
                pane = find_pane(terminal := terminals[client])
        return terminal.variable("SSH_CONNECTION")


def has_focus(location: TerminalLocation) -> bool | None:
    """Tell whether the keyboard is in the agent's window, tab and pane, or `None` if that cannot be known."""
    with suppress(Exception):  # A desktop that fails in any way must not silence a notification.
        return _is_focused(agent_process(location).pid, _MOST_NESTED)
    return None


def checks() -> Iterator[Check]:
    """Yield `doctor`'s lines for the settings that this desktop and the user's open terminals lack."""
    lacking = {integrations.wayland_limit()}
    for process in psutil.process_iter(["name"]):
        if any(re.search(pattern, process.info["name"] or "") for pattern in integrations.TERMINALS):
            try:
                if processes.variable_of(process, "HOME") == os.environ.get("HOME"):
                    find_tab(terminal_of(shells_of(process)[0]))
            except _FAILURES as error:
                if isinstance(error, integrations.SettingNeededError):
                    lacking.add(str(error))
    return (Check("Going to an agent", Verdict.NOTE, text) for text in sorted(lacking) if text)


@contextmanager
def _finding(location: TerminalLocation) -> Generator[tuple[AgentTerminal, Pane | None]]:
    """Yield the agent's terminal and pane, and turn any failure into one line that says where it is."""
    place = ""
    try:
        terminal = terminal_of(agent_process(location))
        place = terminal.tty and f"on {terminal.tty} of {terminal.program.name()}"
        if pane := find_pane(terminal):
            place = f"under {pane.multiplexer}: {pane.attach_command}"
        yield terminal, pane
    except _FAILURES as error:
        ended = isinstance(error, psutil.NoSuchProcess) and error.pid == location.pid
        reason = "its process has ended" if ended else describe(error)
        if places := ", ".join(filter(None, (location.folder and f"in {location.folder}", place))):
            reason += f"; it {'was' if ended else 'is'} {places}"
        kind = PartlyReachedError if isinstance(error, PartlyReachedError) else TidelampError
        raise kind(one_line(f"cannot go to {agent_title(location.agent)}: {reason}")) from error


def _show(pid: int, depth: int) -> str | None:
    """Show a process's terminal, through at most `depth` multiplexers."""
    terminal = terminal_of(psutil.Process(pid))
    return _show_pane(pane, depth - 1) if depth and (pane := find_pane(terminal)) else _show_tab(terminal)


def _show_pane(pane: Pane, depth: int) -> str | None:
    """Show a pane in the first of its clients that can be reached. If none can, select it all the same."""
    clients, reasons = _clients_to_try(pane), list[str]()
    # If `go` was typed in that multiplexer over SSH or on a console, the pane is all there is to show.
    if pane.is_caller_inside and not has_display():
        max(pane.clients, key=lambda client: client.last_used).show_pane()
        return None
    for client in clients:
        try:
            remark = _show(client.pid, depth)
        except _FAILURES as error:
            reasons.append(describe(error))
        else:
            client.show_pane()
            return remark
    if not clients[0].is_in_session:
        raise TidelampError(reasons[0])
    clients[0].show_pane()
    # The reason may already say that a tab or an outer pane is selected, which need not be repeated.
    raise PartlyReachedError(f"its pane is selected, but {reasons[0].rpartition(' is selected, but ')[2]}")


def _clients_to_try(pane: Pane) -> list[Client]:
    """Return the clients, the best first. One of another session is taken only if the pane's own has none."""
    if not (clients := [each for each in pane.clients if each.is_in_session] or pane.clients):
        raise TidelampError(f"no terminal is attached to its {pane.multiplexer}")
    return sorted(clients, key=lambda each: (each.is_on_pane, each.last_used), reverse=True)


def _show_tab(terminal: AgentTerminal) -> str | None:
    """Select a terminal's tab, if its program can do that, and raise its window."""
    obstacle = ""
    try:
        if (tab := find_tab(terminal)).select:
            tab.select()
    except _FAILURES as error:
        tab, obstacle = Tab(), f" ({describe(error)})"
    try:
        is_alone = _raise_window(terminal, tab)
    except _FAILURES as error:
        if not tab.select:
            raise TidelampError(describe(error) + obstacle) from error
        if find_tab(terminal).has_keyboard:
            return None
        raise PartlyReachedError(f"its tab is selected, but {describe(error)}") from error
    remark = f"Only its window is raised: it may be in another tab{obstacle}."
    return None if tab.select or is_alone else remark


def _raise_window(terminal: AgentTerminal, tab: Tab) -> bool:
    """Raise a terminal's window and wait until it has the focus. Tell whether no other tab can hide it."""
    if sys.platform == "darwin":
        macos.bring_forward(terminal)
        return len(shells_of(terminal.program)) <= 1
    manager, own = find_window_manager(), list[DesktopWindow]()
    for _ in attempts(_TITLE_SECONDS if tab.select else 0, _PAUSE_SECONDS):  # A title follows its tab late.
        if window := _window_among(own := _windows_of(terminal), terminal, tab):
            manager.activate(window)
            for _ in attempts(_FOCUS_SECONDS, _PAUSE_SECONDS):
                if any(each.focused and each.handle == window.handle for each in manager.windows()):
                    return window.consoles <= 1 and len(shells_of(terminal.program)) <= len(own)
            raise TidelampError("the desktop did not give its window the focus")
        if tab.raises_window and any(each.focused and each.x11_id for each in own):
            return True
    raise TidelampError(f"{terminal.program.name()} has {len(own)} windows, and does not say which it is in")


def _is_focused(pid: int, depth: int) -> bool | None:
    """Tell whether a process's terminal has the keyboard. In a multiplexer, any one client is enough."""
    with suppress(*_FAILURES):
        terminal, tab = terminal_of(psutil.Process(pid)), Tab()
        if depth and (pane := find_pane(terminal)):
            answers = {_is_focused(each.pid, depth - 1) for each in pane.clients if each.is_on_pane}
            return True if True in answers else None if None in answers else False
        with suppress(*_FAILURES):
            tab = find_tab(terminal)
        if tab.has_keyboard is not None:
            return tab.has_keyboard
        if sys.platform != "darwin":
            return _is_window_focused(terminal, tab)
        is_alone = terminal.tty and len(shells_of(terminal.program)) <= 1
        return macos.is_in_front(terminal) and (True if is_alone else tab.is_selected())
    return None


def _is_window_focused(terminal: AgentTerminal, tab: Tab) -> bool | None:
    own = _windows_of(terminal)
    if not (front := next((window for window in own if window.focused), None)):
        return False
    if (is_selected := tab.is_selected()) is None and tab.title:
        return tab.title in front.title
    if is_selected is False or (window := _window_among(own, terminal, tab)) not in (front, None):
        return False
    # With more shells than windows, the agent may be in a tab that is hidden. So may an editor's panel.
    is_alone = len(shells_of(terminal.program)) <= len(own) if terminal.tty else front.consoles == 1
    return True if window and (is_selected or is_alone) else None


def _windows_of(terminal: AgentTerminal) -> list[DesktopWindow]:
    """Return all the windows of the program that shows a terminal."""
    program, windows = terminal.program, list(find_window_manager().windows())
    # The processes inside come first, because an editor that was started in a terminal shows its own agents.
    candidates = [*terminal.inside, program]
    with suppress(*PROCESS_ERRORS):
        # Electron keeps its terminals in a helper process, whose parent has the windows.
        if terminal.tty and "--type=utility" in " ".join(program.cmdline()):
            candidates += program.parents()[:1]
    for process in candidates:
        if own := [window for window in windows if window.pid == process.pid]:
            return own
    raise TidelampError(integrations.wayland_limit() or f"{program.name()} has no window on this desktop")


def _window_among(own: list[DesktopWindow], terminal: AgentTerminal, tab: Tab) -> DesktopWindow | None:
    """Choose the terminal's window among those of its program, by its title or by `WINDOWID`."""
    choices = [own, [window for window in own if tab.title and tab.title in window.title]]
    # An editor's title has the name of its folder between dashes. The nearest folder that is named counts.
    if len(own) > 1 and (folder := terminal.editor_folder()):
        names = (each.name for each in (folder, *folder.parents) if each.name)
        parts = {window: re.split(r" [-\u2013\u2014] ", window.title) for window in own}
        named = ([window for window in own if name in parts[window]] for name in names)
        choices.append(next(filter(None, named), own))
    # `WINDOWID` is trusted for nothing more than this, because it is inherited and X reuses ids. A window
    # that no shell names was made by dragging a tab out, and that tab still names its old window.
    ids = {processes.variable_of(shell, "WINDOWID") for shell in shells_of(terminal.program)}
    if {str(window.x11_id) for window in own} <= ids:
        choices.append([window for window in own if str(window.x11_id) == terminal.variable("WINDOWID")])
    return next((windows[0] for windows in choices if len(windows) == 1), None)
