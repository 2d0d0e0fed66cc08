"""Runs Tidelamp on another machine through the user's own `ssh`, and goes to a run there.

Whatever that machine prints is untrusted, so only so much of it is read.

A connection that goes silent is noticed within two minutes. On Windows nothing ends `ssh` when the tray is
killed, so it lasts until the host next reports.
"""

import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from subprocess import STDOUT
from threading import Timer

import psutil

from ....errors import TidelampError
from ....formats.text import one_line
from ....system.children import start_child
from .processes import TerminalLocation, start_of, tty_of
from .reach import go_to

# These outrank the user's configuration: ask nothing, lend nothing to the host, and listen nowhere.
_OPTIONS = (
    "BatchMode=yes RequestTTY=no RemoteCommand=none PermitLocalCommand=no "
    "ForwardAgent=no ForwardX11=no ClearAllForwardings=yes Tunnel=no ControlMaster=no "
    "ConnectTimeout=10 ServerAliveInterval=60 ServerAliveCountMax=1"
)
# `sh` reads this whatever the login shell is. A command over SSH often lacks these folders in its PATH.
# The empty line ends any text that a login script has left unfinished.
_REMOTE = "sh -c 'echo; PATH=$PATH:$HOME/.local/bin:/opt/homebrew/bin:/usr/local/bin; exec tidelamp {}'"
# This ends ssh and its helpers once stdin is closed, which also happens when this process is killed.
_UNTIL_STDIN_CLOSES = 'exec 3<&0; { read -r _ <&3; kill 0; } >/dev/null 2>&1 & exec "$@" </dev/null 3<&-'
_LONGEST_LINE, _MOST_OTHER_LINES = 200_000, 1000  # A longer line counts as several.
_ANSWER_SECONDS = 15
_NOT_FOUND = 127


class Connection:
    """One Tidelamp command on a host. `arguments` is read by its shell, so it must hold no untrusted text."""

    def __init__(self, host: str, arguments: str) -> None:
        if not (ssh := shutil.which("ssh")):
            raise TidelampError("ssh is not installed on this machine")
        guard = [] if sys.platform == "win32" else ["/bin/sh", "-c", _UNTIL_STDIN_CLOSES, "sh"]
        options = [word for option in _OPTIONS.split() for word in ("-o", option)]
        command = [*guard, ssh, *options, host, _REMOTE.format(arguments)]
        # A jump host's ssh does not inherit BatchMode, so it is left no terminal and no dialog to ask with.
        no_dialog = {"SSH_ASKPASS_REQUIRE": "never"}
        self._child = start_child(command, no_dialog, stderr=STDOUT, start_new_session=True)

    def lines(self, pattern: bytes) -> Iterator[bytes]:
        """Yield the lines that start with `pattern`, and raise an error if the command fails.

        The first one must come soon, because ssh itself would wait for ever for a login that hangs.
        """
        others, last, timer = 0, b"", Timer(_ANSWER_SECONDS, self.close)
        timer.daemon = True
        timer.start()
        assert self._child.stdout
        with self._child:
            try:
                while line := self._child.stdout.readline(_LONGEST_LINE):
                    if others > _MOST_OTHER_LINES:
                        raise TidelampError("it sends more text than Tidelamp would")
                    if re.match(pattern, line):
                        timer.cancel()
                        last = b""  # A login script's greeting does not explain a later failure.
                        yield line
                    else:
                        others, last = others + 1, line.strip() or last
                if code := self._child.wait():
                    raise TidelampError(_explained(code, one_line(last.decode(errors="replace"), 200)))
            finally:
                timer.cancel()
                self.close()

    def answer(self, pattern: bytes) -> bytes:
        """Return the first line that starts with `pattern`, or nothing if the command prints none."""
        return next(self.lines(pattern), b"")

    def close(self) -> None:
        """End the connection. Any thread may call this."""
        assert self._child.stdin
        self._child.stdin.close()
        self._child.kill()


def go_to_remote(host: str, run_id: str) -> str | None:
    """Select the run's pane on its host, and go to the terminal here that is logged in to it."""
    own_id = run_id.partition("@")[0]
    try:
        # The answer is that login's SSH_CONNECTION, whose second word is the port on this machine.
        login = Connection(host, f"go --pane-only {own_id}").answer(rb"\S+ \d{1,5} \S+ \d{1,5}\s*$").split()
    except TidelampError as error:
        raise TidelampError(f"{host}: {error}") from error
    client = _client_of(host, int(login[1]) if login else None)
    return go_to(TerminalLocation("ssh", client, start_of(client), folder=""))


def _client_of(host: str, port: int | None) -> int:
    """Return the process in a local terminal that is logged in to `host` from that port.

    A router or a jump host changes the port, and logins may share one. Then only a single login will do.
    """
    ports: dict[int, set[int]] = {}
    to_host: list[int] = []
    for process in psutil.process_iter(["name"]):
        with suppress(psutil.Error):
            if process.info["name"] in ("ssh", "mosh-client") and tty_of(process):
                words = re.split(r"[\s@]", " ".join(process.cmdline()))
                if not {"-W", "-N"} & set(words):  # These only carry other connections.
                    ports[process.pid] = {each.laddr.port for each in process.net_connections() if each.raddr}
                    if host.rpartition("@")[2] in words:
                        to_host.append(process.pid)
    # A login with no port of its own shares another's connection, and then the port proves nothing.
    exact = [pid for pid, own in ports.items() if port in own and all(ports[each] for each in to_host)]
    if len(found := exact or to_host) == 1:
        return found[0]
    if not found:
        raise TidelampError(f"the agent is on {host}, and no terminal here is logged in there")
    raise TidelampError(f"the agent is in one of the {len(found)} terminals that are logged in to {host}")


def _explained(code: int, last_line: str) -> str:
    if code == _NOT_FOUND:
        return "Tidelamp was not found there; install it, or link it into ~/.local/bin"
    if "invalid choice" in last_line:
        return "its Tidelamp is too old to be followed; upgrade it there"
    return "it did not answer" if code < 0 else last_line.removeprefix("tidelamp: ") or "the connection ended"
