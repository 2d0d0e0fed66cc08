"""Finds the tmux pane in which an agent runs, and the clients that could show it."""

import os
import shlex
from functools import partial

from ....errors import TidelampError
from .integrations import Client, Pane
from .processes import AgentTerminal, output_of

_PANES = "pane #{pid} #{pane_pid} #{pane_id} #{session_id} #{session_name}:#{window_index}.#{pane_index}"
_CLIENTS = "client #{client_pid} #{client_activity} #{pane_id} #{session_id} #{client_name}"


def pane_of(terminal: AgentTerminal) -> Pane | None:
    """Find the pane by its process. `TMUX_PANE` is no proof, since programs outside the pane inherit it."""
    server = terminal.program
    if server.name() not in ("tmux", "tmux: server"):
        return None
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
        clients.append(Client(int(pid), int(used), shown == pane, session in sessions, show))
    attach = shlex.join(["tmux", "-S", socket, "attach", "-t", name])
    return Pane("tmux", attach, clients, f",{server.pid}," in os.environ.get("TMUX", ""))


def _rows(listed: str, start: str, fields: int) -> list[list[str]]:
    """Return the fields that follow `start` in each line that has it. The last field may contain spaces."""
    lines = (line.removeprefix(start) for line in listed.split("\n") if line.startswith(start))
    return [line.split(" ", fields - 1) for line in lines]


def _socket_of(terminal: AgentTerminal) -> str:
    """Return the server's socket. The server is asked only if the pane's command cleared its environment."""
    if named := terminal.variable("TMUX").rsplit(",", 2)[0]:
        return named
    for each in terminal.program.net_connections("unix"):
        if each.laddr:
            return str(each.laddr)
    raise TidelampError("the socket of its tmux is not known")
