"""The system's count of each process's processor time. No command line is read."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

_DEEPEST = 64  # ancestors; it also ends a circle, which Windows' reused ids can make
_CLAUDE_PID = "CLAUDE_PID"  # whatever Claude Code starts inherits it


class Process(NamedTuple):
    pid: int
    started: float  # on the system's own scale; it tells the process from a later one with its id
    name: str
    parent: int
    group: int  # 0 if unknown
    is_running: bool
    own_seconds: float
    reaped_seconds: float  # of the children that it has waited for; only Linux counts these

    @property
    def seconds(self) -> float:
        return self.own_seconds + self.reaped_seconds


Processes = Mapping[int, Process]


def read_processes(pids: Iterable[int] | None = None) -> Processes:
    """Those that still exist and may be read. Without `pids` it is a sweep of all."""
    read = read_from_proc if sys.platform == "linux" else read_from_psutil
    return {process.pid: process for process in read(pids)}


def read_from_proc(pids: Iterable[int] | None) -> Iterator[Process]:
    ticks = os.sysconf("SC_CLK_TCK")
    for pid in map(int, filter(str.isdecimal, os.listdir("/proc"))) if pids is None else pids:
        try:  # `open` would double the cost
            file = os.open(f"/proc/{pid}/stat", os.O_RDONLY)
            try:
                line = os.read(file, 1024)
            finally:
                os.close(file)
        except (FileNotFoundError, ProcessLookupError, PermissionError):
            continue
        head, _, tail = line.rpartition(b")")
        if fields := tail.split(maxsplit=20):
            yield Process(
                pid,
                int(fields[19]),
                _program(pid, head.partition(b"(")[2].decode(errors="replace")),
                int(fields[1]),
                int(fields[2]),
                fields[0] == b"R",
                (int(fields[11]) + int(fields[12])) / ticks,
                (int(fields[13]) + int(fields[14])) / ticks,
            )


def _program(pid: int, thread_name: str) -> str:
    """The kernel gives the first thread's name, which since Node.js 24 says nothing of the program."""
    if thread_name == "MainThread":
        with suppress(OSError):
            return os.path.basename(os.readlink(f"/proc/{pid}/exe")).removesuffix(" (deleted)")
    return thread_name


def read_from_psutil(pids: Iterable[int] | None) -> Iterator[Process]:
    import psutil

    # Its list keeps each process's parent, which on Windows takes a pass over all processes to find.
    listed = {each.pid: each for each in psutil.process_iter()} if pids is None else {}
    for pid in filter(None, listed if pids is None else pids):  # Windows counts idle time as process 0
        with suppress(psutil.Error, OSError):
            process = listed.get(pid) or psutil.Process(pid)
            with process.oneshot():
                times = process.cpu_times()
                own, reaped = times.user + times.system, times.children_user + times.children_system
                group = 0 if sys.platform == "win32" else os.getpgid(pid)
                found = Process(
                    pid, process.create_time(), process.name(), process.ppid(), group, False, own, reaped
                )
            yield found


def children_of(pid: int) -> list[int]:
    """Those of its first thread, on Linux. Elsewhere only a sweep can tell."""
    with suppress(OSError), open(f"/proc/{pid}/task/{pid}/children", "rb") as file:
        return [int(child) for child in file.read().split()]
    return []


def starting_agent(pid: int) -> int | None:
    """The id of the agent that a process's environment names as its origin. Nothing else in it is kept."""
    if sys.platform == "linux":
        with suppress(OSError, ValueError), open(f"/proc/{pid}/environ", "rb") as file:
            return int((b"\0" + file.read()).partition(f"\0{_CLAUDE_PID}=".encode())[2].partition(b"\0")[0])
        return None
    import psutil

    with suppress(psutil.Error, OSError, ValueError):
        return int(psutil.Process(pid).environ().get(_CLAUDE_PID, ""))
    return None


def same_in(processes: Processes, process: Process) -> Process | None:
    """That process at another time, unless it is gone or another has its id."""
    found = processes.get(process.pid)
    return found if found and found.started == process.started else None


def parent_in(processes: Processes, process: Process) -> Process | None:
    parent = processes.get(process.parent)
    return parent if parent and parent.started <= process.started and parent is not process else None


def ancestors_in(processes: Processes, process: Process) -> Iterator[Process]:
    """The nearest first."""
    for _ in range(_DEEPEST):
        if not (parent := parent_in(processes, process)):
            return
        yield (process := parent)
