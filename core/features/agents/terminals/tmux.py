"""The tmux pane that a terminal is, and the clients that could show it."""

import os
import shlex
from typing import NamedTuple

from ....errors import TidelampError
from ....system.children import run_child
from .processes import AgentTerminal

_PANES = "pane #{pid} #{pane_pid} #{pane_id} #{session_id} #{session_name}:#{window_index}.#{pane_index}"
_CLIENTS = "client #{client_pid} #{client_activity} #{pane_id} #{session_id} #{client_name}"


class TmuxClient(NamedTuple):
    pid: int
    name: str
    last_used: int
    is_on_pane: bool
    session: str | None  # its own, if the pane is in that


class Pane(NamedTuple):
    command: list[str]  # that speaks to its server
    id: str
    name: str  # such as work:1.0
    clients: list[TmuxClient]  # first those that need the least change, then the last used

    @property
    def attach_command(self) -> str:
        return shlex.join(["tmux", "-S", self.command[-1], "attach", "-t", self.name])

    def show_in(self, client: TmuxClient) -> None:
        # A window may be in several sessions, and the client should stay in its own.
        target = f"{client.session}:.{self.id}" if client.session else self.id
        _run([*self.command, "switch-client", "-c", client.name, "-t", target])


def is_pane(terminal: AgentTerminal) -> bool:
    return terminal.program.name() in ("tmux", "tmux: server")


def pane_of(terminal: AgentTerminal) -> Pane:
    """Found by its process: `TMUX_PANE` is inherited by what is not in the pane."""
    server = terminal.program
    # The server's own program, which a tray's PATH may lack. Without -u it spells names in ASCII.
    command = [server.exe(), "-u", "-S", os.path.join(server.cwd(), _socket_of(terminal))]
    listed = _run([*command, "list-panes", "-a", "-F", _PANES, ";", "list-clients", "-F", _CLIENTS])
    rows = [line.split(" ", 5) for line in listed.split("\n")]
    own = [row[3:] for row in rows if row[:3] == ["pane", str(server.pid), str(terminal.inside[-1].pid)]]
    if not own:
        raise TidelampError("its tmux does not list its pane")
    pane, _, name = own[0]
    sessions = {session for _, session, _ in own}
    attached = [row[1:] for row in rows if row[0] == "client"]
    attached.sort(key=lambda row: (row[2] == pane, row[3] in sessions, int(row[1])), reverse=True)
    clients = [
        TmuxClient(int(pid), client, int(used), shown == pane, session if session in sessions else None)
        for pid, used, shown, session, client in attached
    ]
    return Pane(command, pane, name, clients)


def _socket_of(terminal: AgentTerminal) -> str:
    if named := terminal.variable("TMUX").rsplit(",", 2)[0]:
        return named
    # The pane's command cleared its environment. psutil 5 has the method under another name.
    sockets = getattr(terminal.program, "net_connections", None) or terminal.program.connections  # pyright: ignore[reportDeprecated]
    for each in sockets("unix"):
        if each.laddr:
            return str(each.laddr)
    raise TidelampError("the socket of its tmux is not known")


def _run(command: list[str]) -> str:
    finished = run_child(command, seconds=3)
    if finished.code:
        raise TidelampError(f"tmux says: {finished.complaint}")
    return finished.output
