"""Finds an agent's process, and the program that shows its terminal."""

import math
import os
import sys
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import psutil

from ....agents.adapter import adapter_of
from ....errors import TidelampError
from ....system.children import Variables, run_child
from ....system.identity import start_ticks, start_time

# psutil passes some of Windows' errors on unchanged, and 7.2 sometimes raises `SystemError` on macOS.
PROCESS_ERRORS = (psutil.Error, OSError, SystemError)

_PSEUDO_TERMINAL_MAJOR = 136
_INPUT_LAG_SECONDS = 10  # Linux notes a terminal's last input only to within eight seconds.
# These programs give their child a terminal of its own, and show it inside the one that they run in.
_RELAYS = ("sudo", "su", "script", "asciinema", "vim", "nvim", "mc", "poetry", "pipenv", "pixi")


class TerminalLocation(NamedTuple):
    """What is known about a run that can lead to its terminal."""

    agent: str
    pid: int | None
    started: float | None  # This is `start_of(pid)`, once the process is known to be the agent's.
    folder: str


class AgentTerminal(NamedTuple):
    """Where a process runs. With no `tty`, as in an editor's panel or on Windows, `inside` is everything."""

    tty: str
    inside: list[psutil.Process]  # The process comes first, and then its ancestors within the terminal.
    program: psutil.Process  # This shows the terminal: an emulator, a multiplexer or sshd.

    def variable(self, name: str) -> str:
        """Return an environment variable from the outermost process that has it, as the program set it."""
        return next(filter(None, (variable_of(each, name) for each in reversed(self.inside))), "")

    def variables(self, *names: str) -> Variables:
        """Return those variables for a program that we run, so that it has the agent's and not ours."""
        return {name: self.variable(name) or None for name in names}

    def editor_folder(self) -> Path | None:
        """Return the folder that the editor around the agent has open, or `None` in an ordinary terminal.

        An editor starts its terminals and its panels' agents in that folder.
        """
        if not self.tty:
            return Path(self.inside[0].cwd())
        is_editor = self.variable("TERM_PROGRAM") in ("vscode", "zed") or self.variable("TERMINAL_EMULATOR")
        return Path(self.variable("PWD") or self.inside[0].cwd()) if is_editor else None


def start_of(pid: int) -> float | None:
    """Return when a process started, which tells it from a later one with its id, or `None` if it has ended.

    On Linux this is in clock ticks, so that it compares with what the hook and Claude Code record.
    """
    if sys.platform == "linux":
        return int(ticks) if (ticks := start_ticks(pid)) else None
    try:
        process = psutil.Process(pid)
        return None if process.status() == psutil.STATUS_ZOMBIE else start_time(process)
    except psutil.Error as error:  # A process that may not be read is another user's.
        return None if isinstance(error, psutil.NoSuchProcess) else math.inf


def agent_process(location: TerminalLocation) -> psutil.Process:
    """Return the agent's process, or raise `psutil.NoSuchProcess` if it has ended."""
    if location.pid is None:
        return only_agent_in(location.folder, location.agent, agent_processes(location.agent), 0)
    started = start_of(location.pid)
    if started is not None and location.started is None:
        raise TidelampError("its process cannot be told from a later one with the same id")
    if started is None or started != location.started:
        raise psutil.NoSuchProcess(location.pid)
    return psutil.Process(location.pid)


def terminal_of(process: psutil.Process) -> AgentTerminal:
    """Return a process's terminal. Its program is the nearest ancestor that is not in that terminal."""
    inside: list[psutil.Process] = []
    tty = None
    for each in (process, *process.parents()):
        own = tty_of(each)
        if tty and own != tty and each.name() not in _RELAYS:
            return AgentTerminal(tty, inside, each)
        tty = own
        inside.append(each)
    return AgentTerminal("", inside, process)


def shells_of(program: psutil.Process) -> list[psutil.Process]:
    """Return one process for each window, tab or split of a terminal's program."""
    by_tty = {tty_of(child): child for child in program.children()}
    return [child for tty, child in by_tty.items() if tty not in (None, tty_of(program))]


def variable_of(process: psutil.Process, name: str) -> str:
    with suppress(*PROCESS_ERRORS):
        return process.environ().get(name, "")
    return ""


def tty_of(process: psutil.Process) -> str | None:
    """Return a process's terminal device. psutil lists the devices only once, so it misses newer ones."""
    if sys.platform == "win32":
        return None
    if sys.platform != "linux":
        name = run_child(["ps", "-o", "tty=", "-p", str(process.pid)], seconds=5).output.strip("? \n")
        return f"/dev/{name}" if name else None
    with suppress(FileNotFoundError, ProcessLookupError):
        device = int(Path(f"/proc/{process.pid}/stat").read_bytes().rpartition(b")")[2].split()[4])
        if os.major(device) == _PSEUDO_TERMINAL_MAJOR:
            return f"/dev/pts/{os.minor(device)}"
    return None


def output_of(command: list[str], seconds: float = 3, env: Variables | None = None) -> str:
    """Run a program that controls a terminal or a desktop, and raise its complaint if it fails."""
    finished = run_child(command, seconds=seconds, env=env)
    if finished.code:
        raise TidelampError(f"{Path(command[0]).name} says: {finished.complaint or finished.output}")
    return finished.output


def agent_processes(agent: str) -> list[psutil.Process]:
    """Return all of an agent's processes, by reading every process."""
    found: list[psutil.Process] = []
    for pid in psutil.pids():
        with suppress(*PROCESS_ERRORS):
            if is_agent(process := psutil.Process(pid), agent):
                found.append(process)
    return found


def only_agent_in(folder: str, agent: str, among: list[psutil.Process], prompted_at: float) -> psutil.Process:
    """Find an agent whose hook names no process. One terminal must run it in that folder.

    Of several terminals, those that have had no input since before the prompt are ruled out.
    """
    if not os.path.isabs(folder):
        raise TidelampError("neither its process nor its folder is known")
    by_tty: dict[str, psutil.Process] = {}
    for process in among:
        with suppress(*PROCESS_ERRORS):
            if _folder_of(process) == os.path.realpath(folder) and (tty := _terminal_name(process, agent)):
                by_tty[tty] = process
    if not by_tty:
        raise TidelampError("its process is not known, and no terminal runs it in that folder")
    ttys = sorted(by_tty)
    with suppress(OSError):
        ttys = [tty for tty in ttys if os.path.getatime(tty) > prompted_at - _INPUT_LAG_SECONDS] or ttys
    if len(ttys) > 1:
        raise TidelampError(f"its process is not known, and it may be on {' or '.join(ttys)}")
    return by_tty[ttys[0]]


def _folder_of(process: psutil.Process) -> str:
    """Return where an agent works. `codex -C FOLDER` does not change the folder of its process."""
    named = (value for flag, value in pairwise(process.cmdline()) if flag in ("-C", "--cd"))
    return next((os.path.realpath(os.path.join(process.cwd(), each)) for each in named), process.cwd())


def _terminal_name(process: psutil.Process, agent: str) -> str | None:
    """Return the terminal's device. Windows has none, so the agent's outermost process stands for it."""
    if sys.platform != "win32":
        return tty_of(process)
    parent = process.parent()
    return _terminal_name(parent, agent) if parent and is_agent(parent, agent) else f"process {process.pid}"


def is_agent(process: psutil.Process, agent: str) -> bool:
    """Tell whether the program, or the script that an interpreter runs, has the agent's name."""
    words = [os.path.basename(word) for word in process.cmdline()[:2]]
    is_interpreter = bool(words) and words[0].lower().startswith(("node", "bun", "python"))
    names = process.name().removesuffix(".exe"), *words[: 2 if is_interpreter else 1]
    return adapter_of(agent).program in names
