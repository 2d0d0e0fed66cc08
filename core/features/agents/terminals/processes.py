"""An agent's process, and the program that shows its terminal."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from ....errors import TidelampError
from ....system.children import run_child
from .whereabouts import TerminalLocation, start_of

_PSEUDO_TERMINAL_MAJOR = 136
# They give their child a terminal of its own, and show it in the one that they run in.
_RELAYS = ("sudo", "su", "script", "vim", "nvim")


class AgentTerminal(NamedTuple):
    tty: str
    inside: list[psutil.Process]  # the process that was asked about, and its ancestors in the terminal
    program: psutil.Process  # what shows it: an emulator, tmux, sshd

    def variable(self, name: str) -> str:
        """As the program set it, or else as the nearest to it that can be read has it."""
        return next(filter(None, (variable_of(each, name) for each in reversed(self.inside))), "")


def agent_process(whereabouts: TerminalLocation) -> psutil.Process:
    if whereabouts.pid is None:
        return _only_one_in_folder(whereabouts)
    started = start_of(whereabouts.pid)
    if started is not None and whereabouts.started is None:
        raise TidelampError("its process cannot be told from a later one with the same id")
    if started is None or started != whereabouts.started:
        raise psutil.NoSuchProcess(whereabouts.pid)
    return psutil.Process(whereabouts.pid)


def terminal_of(process: psutil.Process) -> AgentTerminal:
    """It looks no further up than the terminal's program, whose own parent may be another terminal."""
    inside: list[psutil.Process] = []
    tty = None
    each: psutil.Process | None = process
    while each:
        own = tty_of(each)
        if tty and own != tty:
            if each.name() not in _RELAYS:
                return AgentTerminal(tty, inside, each)
            tty = None
        tty = tty or own
        inside.append(each)
        each = each.parent()
    raise TidelampError("it runs in no terminal window")


def shells_of(program: psutil.Process) -> list[psutil.Process]:
    """One process for each window, tab or split of a terminal's program."""
    by_tty = {tty_of(child): child for child in program.children()}
    return [child for tty, child in by_tty.items() if tty not in (None, tty_of(program))]


def variable_of(process: psutil.Process, name: str) -> str:
    with suppress(psutil.Error):
        return process.environ().get(name, "")
    return ""


def tty_of(process: psutil.Process) -> str | None:
    """psutil lists the terminals once, so a tray would never learn of those opened later."""
    if sys.platform != "linux":
        name = run_child(["ps", "-o", "tty=", "-p", str(process.pid)], seconds=5).output.strip("? \n")
        return f"/dev/{name}" if name else None
    with suppress(FileNotFoundError, ProcessLookupError):
        device = int(Path(f"/proc/{process.pid}/stat").read_bytes().rpartition(b")")[2].split()[4])
        if os.major(device) == _PSEUDO_TERMINAL_MAJOR:
            return f"/dev/pts/{os.minor(device)}"
    return None


def _only_one_in_folder(whereabouts: TerminalLocation) -> psutil.Process:
    if not os.path.isabs(whereabouts.folder):
        raise TidelampError("neither its process nor its folder is known")
    folders = (whereabouts.folder, os.path.realpath(whereabouts.folder))
    by_tty: dict[str, psutil.Process] = {}
    for pid in psutil.pids():
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            if (
                process.cwd() in folders
                and _is_agent(process, whereabouts.agent)
                and (tty := tty_of(process))
            ):
                by_tty[tty] = process
    if not by_tty:
        raise TidelampError("its process is not known, and no terminal runs it in that folder")
    if len(by_tty) > 1:
        raise TidelampError(f"its process is not known, and it may be on {' or '.join(sorted(by_tty))}")
    return by_tty.popitem()[1]


def _is_agent(process: psutil.Process, agent: str) -> bool:
    """By its program, or by the script that an interpreter runs."""
    names = [Path(word).name for word in process.cmdline()[:2]]
    is_interpreter = bool(names) and names[0].lower().startswith(("node", "bun", "python"))
    return not {agent, agent.removesuffix("-code")}.isdisjoint(
        [process.name(), *names[: 2 if is_interpreter else 1]]
    )
