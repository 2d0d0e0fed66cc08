"""Going to an agent's terminal, and whether it has the focus. Import it only when one is needed."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import psutil

from ....errors import TidelampError, describe
from ....formats.text import one_line
from ....system.session import has_display
from ..catalogue import agent_title
from .desktops import way_to_raise, window_has_focus
from .processes import AgentTerminal, agent_process, terminal_of
from .tmux import Pane, TmuxClient, is_pane, pane_of
from .whereabouts import TerminalLocation

_FAILURES = (TidelampError, OSError, psutil.Error)
_DEEPEST_TMUX = 3  # a client can be attached inside its own session

_Steps = list[Callable[[], None]]


def go_to(whereabouts: TerminalLocation) -> None:
    """Show its tmux pane and raise its window, or raise `TidelampError` with why not and where it is."""
    places = [f"in {whereabouts.folder}"] if whereabouts.folder else []
    try:
        if sys.platform == "win32":
            raise TidelampError("Windows does not let a terminal's tab be chosen")
        terminal = terminal_of(agent_process(whereabouts))
        if not is_pane(terminal):
            places.append(f"on {terminal.tty} of {terminal.program.name()}")
            way_to_raise(terminal)()
            return
        places.append("under tmux")
        pane = pane_of(terminal)
        places[-1] += f": {pane.attach_command}"
        _go_to_pane(pane, terminal)
    except _FAILURES as error:
        ended = isinstance(error, psutil.NoSuchProcess) and error.pid == whereabouts.pid
        reason = "its process has ended" if ended else describe(error)
        where = f"; it {'was' if ended else 'is'} {', '.join(places)}" if places else ""
        raise TidelampError(
            one_line(f"cannot go to {agent_title(whereabouts.agent)}: {reason}{where}")
        ) from error


def has_focus(whereabouts: TerminalLocation) -> bool | None:
    """Whether the keyboard is in its window and pane. None where that cannot be known."""
    if sys.platform == "linux":
        with suppress(*_FAILURES):
            return _is_focused(agent_process(whereabouts).pid, _DEEPEST_TMUX)
    return None


def _go_to_pane(pane: Pane, terminal: AgentTerminal) -> None:
    try:
        steps = _steps_to_pane(pane, _DEEPEST_TMUX)
    except TidelampError as error:
        # Typed in that tmux over SSH or on a console, there is no window to raise.
        if pane.clients and not has_display() and f",{terminal.program.pid}," in os.environ.get("TMUX", ""):
            return pane.show_in(max(pane.clients, key=lambda client: client.last_used))
        if not pane.clients or not pane.clients[0].session:
            raise
        pane.show_in(pane.clients[0])
        raise TidelampError(f"its pane is selected, but {error}") from error
    for step in steps:
        step()
    return None


def _steps_to_pane(pane: Pane, depth: int) -> _Steps:
    """Through the first client whose window is certain."""
    reasons: list[str] = []
    # Another session's client is taken only for a session that has none.
    for client in [each for each in pane.clients if each.session] or pane.clients:
        try:
            return [partial(pane.show_in, client), *_steps_to_client(client, depth)]
        except _FAILURES as error:
            reasons.append(describe(error))
    raise TidelampError(reasons[0] if reasons else "no terminal is attached to its tmux")


def _steps_to_client(client: TmuxClient, depth: int) -> _Steps:
    terminal = terminal_of(psutil.Process(client.pid))
    if depth and is_pane(terminal):
        return _steps_to_pane(pane_of(terminal), depth - 1)
    return [way_to_raise(terminal)]


def _is_focused(pid: int, depth: int) -> bool | None:
    with suppress(*_FAILURES):
        terminal = terminal_of(psutil.Process(pid))
        if not depth or not is_pane(terminal):
            return window_has_focus(terminal)
        answers = {_is_focused(each.pid, depth - 1) for each in pane_of(terminal).clients if each.is_on_pane}
        return True if True in answers else None if None in answers else False
    return None
