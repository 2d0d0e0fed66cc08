"""Finds the pane of tmux, screen or Zellij in which an agent runs, and the clients that could show it.

Zellij's clients are found with `ss`, so its terminal is raised only on Linux. Before Zellij 0.44.1, a
floating pane cannot be reached.
"""

import os
import re
import shlex
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

from ....errors import TidelampError
from .integrations import Client, Pane
from .processes import AgentTerminal, output_of, tty_of

_PANES = "pane #{pid} #{pane_pid} #{pane_id} #{session_id} #{session_name}:#{window_index}.#{pane_index}"
_CLIENTS = "client #{client_pid} #{client_activity} #{pane_id} #{session_id} #{client_name}"


def tmux(terminal: AgentTerminal) -> Pane:
    """Find the pane by its process. `TMUX_PANE` is no proof, since programs outside the pane inherit it."""
    server = terminal.program
    # The server's own program is run, as the tray's PATH may lack it. Without -u it spells names in ASCII.
    socket = os.path.join(server.cwd(), _socket_of(terminal))
    tmux = [server.exe(), "-u", "-S", socket]
    listed = output_of([*tmux, "list-panes", "-a", "-F", _PANES, ";", "list-clients", "-F", _CLIENTS])
    own = _rows(listed, f"pane {server.pid} {terminal.inside[-1].pid} ", 3)  # one for each of its sessions
    if not own:
        raise TidelampError("its tmux does not list its pane")
    pane, _, name = own[0]
    sessions = {session for _, session, _ in own}
    clients: list[Client] = []
    for pid, used, shown, session, client in _rows(listed, "client ", 5):
        # A window may be in several sessions, and the client should stay in its own.
        target = f"{session}:.{pane}" if session in sessions else pane
        show = partial(output_of, [*tmux, "switch-client", "-c", client, "-t", target])
        clients.append(Client(int(pid), show, shown == pane, session in sessions, int(used)))
    attach = shlex.join(["tmux", "-S", socket, "attach", "-t", name])
    return Pane("tmux", attach, clients, f",{server.pid}," in os.environ.get("TMUX", ""))


def screen(terminal: AgentTerminal) -> Pane:
    """Find screen's window. Its server keeps the terminal of each client open."""
    server, session, number = terminal.program, terminal.variable("STY"), terminal.variable("WINDOW")
    if not (session.startswith(f"{server.pid}.") and number.isdecimal()):
        raise TidelampError("its window of screen is not known")
    run = partial(output_of, env=terminal.variables("SCREENDIR"))
    held: set[str | None] = set()
    with suppress(OSError):  # They cannot be read on macOS, or where screen is setgid.
        held = {os.path.realpath(each) for each in Path(f"/proc/{server.pid}/fd").iterdir()}
    namesakes = (each for each in psutil.process_iter(["name"]) if each.info["name"] == server.name())
    ttys = {each.pid: tty_of(each) for each in namesakes}
    pids = [pid for pid, tty in ttys.items() if tty and (tty in held or pid == server.ppid())]
    screen = ["screen", "-S", f"{server.pid}."]  # The session may have been renamed since `STY` was set.
    # The "@" keeps the answer out of the user's status line.
    is_shown = run([*screen, "-Q", "@number"]).split()[:1] == [number]
    show = partial(run, [*screen, "-X", "select", number])
    clients = [Client(pid, show, is_shown) for pid in (pids if pids or held else [server.pid])]
    return Pane("screen", shlex.join(["screen", "-x", session]), clients, os.environ.get("STY") == session)


def zellij(terminal: AgentTerminal) -> Pane:
    """Find Zellij's pane. Its clients are the processes at the other ends of its server's socket."""
    server, wanted = terminal.program, f"terminal_{terminal.variable('ZELLIJ_PANE_ID')}"
    session = terminal.variable("ZELLIJ_SESSION_NAME")
    env = terminal.variables("ZELLIJ_SOCKET_DIR", "XDG_RUNTIME_DIR", "TMPDIR")

    def act(*action: str) -> str:
        return output_of([server.exe(), "--session", session, "action", *action], env=env)

    def shown() -> list[str]:
        return re.findall(r"(?m)^\d+ +(\S+)", act("list-clients"))

    def show() -> None:
        try:
            act("focus-pane-id", wanted)
        except TidelampError:  # That action came with Zellij 0.44.1.
            _step_to(wanted, shown, act)

    # With several clients, Zellij does not say which of them shows which pane.
    panes = set(shown())
    clients = [Client(pid, show, panes == {wanted}) for pid in _peers_of(server)] if panes else []
    is_inside = os.environ.get("ZELLIJ_SESSION_NAME") == session
    return Pane("Zellij", shlex.join(["zellij", "attach", session]), clients, is_inside)


def _step_to(wanted: str, shown: Callable[[], list[str]], act: Callable[[str], str]) -> None:
    """Go round the panes of each of Zellij's tabs. A whole round leaves a tab as it was."""
    seen: list[list[str]] = []
    while wanted not in (panes := shown()):
        if seen.count(panes) == 2:
            raise TidelampError("Zellij did not show its pane; version 0.44.1 or later can")
        act("go-to-next-tab" if panes in seen else "focus-next-pane")
        seen.append(panes)


def _peers_of(server: psutil.Process) -> list[int]:
    """Return the processes that are connected to a server's sockets, or itself where `ss` cannot tell."""
    ends: list[tuple[str, str, str]] = []  # Each has its inode, its peer's inode and its process.
    with suppress(TidelampError):
        ends = re.findall(r"(\d+) +\* +(\d+) +users:.*?pid=(\d+)", output_of(["ss", "-xpH"]))
    own = {inode for inode, _, pid in ends if int(pid) == server.pid}
    return [int(pid) for inode, peer, pid in ends if peer in own and inode not in own] or [server.pid]


def _rows(listed: str, start: str, fields: int) -> list[list[str]]:
    """Return the fields that follow `start` in each line that has it. The last field may contain spaces."""
    lines = (line.removeprefix(start) for line in listed.split("\n") if line.startswith(start))
    return [line.split(" ", fields - 1) for line in lines]


def _socket_of(terminal: AgentTerminal) -> str:
    """Return the server's socket. The server is asked if `TMUX` was unset, as it is to nest two."""
    if named := terminal.variable("TMUX").rsplit(",", 2)[0]:
        return named
    for each in terminal.program.net_connections("unix"):
        if each.laddr:
            return str(each.laddr)
    raise TidelampError("the socket of its tmux is not known")
