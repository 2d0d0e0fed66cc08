"""Reads each process's name and processor time, and works out who used how much between two readings.

A command line is read only where the system's name for a process says little, and nothing but a program's or
a script's base name is taken from it.

On macOS, psutil lacks some of the times. The calls that read those have never run on a Mac.
"""

import ctypes
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from typing import NamedTuple

import psutil

from ...agents.adapter import all_adapters
from ...errors import TidelampError
from ...system.children import run_child
from ...system.files import read_start
from ...system.identity import start_time

_UNREADABLE = (psutil.Error, OSError, SystemError)  # On macOS, psutil 7.2 raises the last now and then.
_MOST_ANCESTORS = 64  # The limit also ends a circle of parents, which Windows' reused ids can make.
_SLACK_SECONDS = 0.03  # The kernel rounds its counts.
_KERNEL_THREADS = 2  # On Linux, this is the id of their parent.

# XNU's `rusage_info_v1` is 18 words of 64 bits. These two hold the user and system time of ended children.
_RUSAGE_INFO_V1, _WORDS, _CHILD_TIMES = 1, 18, slice(12, 14)

_CUT_LENGTH = 15  # Linux cuts a name to this many bytes.
_HALF_A_LETTER = "\N{REPLACEMENT CHARACTER}"
_NAMELESS = ("exe", "MainThread", "node-MainThread")  # Node.js names its first thread, and so the process.
_LABEL = re.compile(r"\w+( \w*)+")  # A browser's helper may call itself "Web Content".
_INTERPRETER = re.compile(
    r"(?i)(pythonw?|pypy|node|nodejs|gjs|ruby|perl|php|lua(jit)?|julia|javaw?|(ba|da|z)?sh)[\d.]*t?(\.exe)?"
)
# The script is the first argument after options that are known to be harmless. Any other option, such as -c,
# may be followed by the user's data, so then the interpreter keeps its own name.
_OPTION_WITH_VALUE = r"(?:-I|-cp|-classpath|--require|--import|--loader)\0[^\0]*"
_OPTION = (
    r"-jar|-[DWX][^\0]+|--(?!eval|print)[\w-]+=[^\0]*|--(?:no|enable|experimental|expose|trace)-[\w-]+"
    r"|--(?:inspect|watch|norc|noprofile|login)?"
)
# These short options are by a part of the interpreter's name. Others have only -w, as code follows their -e.
_FLAGS = {"py": r"[BEIOPRSbdimqsuv]+|[WX]\0[^\0]*", "sh": r"[eluvx]+|[eux]*o\0\w+", "node": r"r\0[^\0]*"}
_SCRIPT = r"(?:-m)?(?!-|/dev/|/proc/)(?:[^\0]*[/\\])?([\w.,'&+@() -]+)(?:\0|$)"

Identity = tuple[int, float]  # An id with a start time tells a process from a later one with the same id.


class Process(NamedTuple):
    pid: int
    started: float  # Each system has its own scale for this.
    name: str
    parent: int
    group: int  # It is 0 if unknown.
    is_running: bool
    own_seconds: float
    reaped_seconds: float  # This is the time of the children that it has waited for. Windows lacks it.

    @property
    def identity(self) -> Identity:
        return self.pid, self.started

    @property
    def seconds(self) -> float:
        return self.own_seconds + self.reaped_seconds

    def found_in(self, processes: "Processes") -> "Process | None":
        """Return the same process from another reading, if it is there."""
        found = processes.get(self.pid)
        return found if found and found.started == self.started else None

    def parent_in(self, processes: "Processes") -> "Process | None":
        """Return the parent, unless it has ended and its id has gone to a later process."""
        parent = processes.get(self.parent)
        return parent if parent and parent.started <= self.started and parent is not self else None

    def ancestors_in(self, processes: "Processes") -> Iterator["Process"]:
        """Yield the ancestors, the nearest first."""
        process = self
        for _ in range(_MOST_ANCESTORS):
            if not (process := process.parent_in(processes)):
                return
            yield process


Processes = Mapping[int, Process]


def read_processes(pids: Iterable[int] | None = None) -> Processes:
    """Return those of the processes that still exist and may be read, or all of them without `pids`."""
    read = read_from_proc if sys.platform == "linux" else read_from_psutil
    return {process.pid: process for process in read(pids)}


def read_from_proc(pids: Iterable[int] | None) -> Iterator[Process]:
    """Read `/proc` directly. psutil takes seven times as long, and this runs on battery."""
    ticks = os.sysconf("SC_CLK_TCK")
    for pid in psutil.pids() if pids is None else pids:
        try:
            head, _, tail = read_start(f"/proc/{pid}/stat", 1024).rpartition(b")")
        except (FileNotFoundError, ProcessLookupError, PermissionError):
            continue
        name = head.partition(b"(")[2].decode(errors="replace")
        if fields := tail.split(maxsplit=20):
            parent, group, started = int(fields[1]), int(fields[2]), int(fields[19])
            own, reaped = int(fields[11]) + int(fields[12]), int(fields[13]) + int(fields[14])
            name = name if parent == _KERNEL_THREADS else _own_name(pid, started, name)
            yield Process(pid, started, name, parent, group, fields[0] == b"R", own / ticks, reaped / ticks)


def read_from_psutil(pids: Iterable[int] | None) -> Iterator[Process]:
    """Read the processes on macOS and Windows."""
    # psutil's own list remembers each parent, which on Windows takes a pass over all processes to find.
    listed = {each.pid: each for each in psutil.process_iter()} if pids is None else {}
    by_ps = _mac_seconds_by_pid() if sys.platform == "darwin" and pids is None else {}
    for pid in filter(None, listed if pids is None else pids):  # Windows counts idle time as process 0.
        with suppress(*_UNREADABLE, KeyError), (each := listed.get(pid) or psutil.Process(pid)).oneshot():
            try:
                times = each.cpu_times()
                own, reaped = times.user + times.system, times.children_user + times.children_system
            except psutil.AccessDenied:
                own, reaped = by_ps[pid], 0
            reaped = _mac_reaped_seconds(pid) if sys.platform == "darwin" else reaped
            started, group = start_time(each), 0 if sys.platform == "win32" else os.getpgid(pid)
            name = _own_name(pid, started, each.name())
            yield Process(pid, started, name, each.ppid(), group, False, own, reaped)


def _mac_reaped_seconds(pid: int) -> float:
    """Return the time of the children that a process has waited for, or 0 if that cannot be read."""
    usage = (ctypes.c_uint64 * _WORDS)()
    with suppress(OSError, AttributeError, ZeroDivisionError):
        system, ticks_per_second = _mac_library()
        system.proc_pid_rusage(pid, _RUSAGE_INFO_V1, usage)  # A failure leaves the zeros.
        return sum(usage[_CHILD_TIMES]) / ticks_per_second
    return 0


def _mac_seconds_by_pid() -> dict[int, float]:
    """Return every process's own time. Only `ps` may read that of the system's, such as WindowServer."""
    with suppress(TidelampError):
        listed = run_child(["/bin/ps", "-A", "-o", "pid=", "-o", "time="], seconds=5).output
        rows = re.findall(r"(?m)^ *(\d+) +(\d+):(\d+\.\d+)$", listed)  # The minutes never turn into hours.
        return {int(pid): 60 * int(minutes) + float(seconds) for pid, minutes, seconds in rows}
    return {}


@cache
def _mac_library() -> tuple[ctypes.CDLL, int]:
    """Return the system library and its clock's rate. Under Rosetta, `mach_timebase_info` is wrong."""
    system, rate = ctypes.CDLL("/usr/lib/libSystem.B.dylib"), ctypes.c_uint64()
    size = ctypes.c_size_t(ctypes.sizeof(rate))
    system.sysctlbyname(b"hw.tbfrequency", ctypes.byref(rate), ctypes.byref(size), None, ctypes.c_size_t(0))
    return system, rate.value


def _own_name(pid: int, started: float, name: str) -> str:
    """Return a process's whole name, or for an interpreter the name of its script."""
    says_little = _is_cut(name) or name in _NAMELESS or _INTERPRETER.fullmatch(name)
    may_be_title = sys.platform == "linux" and " " in name
    return _looked_up(pid, started, name) if says_little or may_be_title else name


def _is_cut(name: str) -> bool:
    """Tell whether Linux may have cut the name short."""
    return len(name.encode(errors="replace")) == _CUT_LENGTH or name.endswith(_HALF_A_LETTER)


@lru_cache(256)
def _looked_up(pid: int, _started: float, name: str) -> str:
    """Read the name once in a process's life. The start time only tells two lives of one id apart."""
    with suppress(*_UNREADABLE):
        words, file = (process := psutil.Process(pid)).cmdline(), ""
        with suppress(psutil.AccessDenied):
            file = os.path.basename(process.exe())
        # A link's or a script's name is only in the command line. There a space may begin an argument.
        start = name.rstrip(_HALF_A_LETTER)
        given = next((each for each in map(os.path.basename, words[:3]) if each.startswith(start)), "")
        if " " in name and _INTERPRETER.fullmatch(file) and " ".join(words).startswith(start):
            return name.partition(" ")[0].rstrip(":")  # A title such as "npm run deploy" holds arguments.
        if name in _NAMELESS or (_LABEL.fullmatch(name) and not given):
            name = file or name
        elif _is_cut(name):
            whole = start + (given or name).removeprefix(start).partition(" ")[0]
            name = file if file.startswith(start) else whole
        flags = next((flags for kind, flags in _FLAGS.items() if kind in name.lower()), "w")
        pattern = rf"(?:(?:-(?:{flags})|{_OPTION_WITH_VALUE}|{_OPTION})\0)*+{_SCRIPT}"
        if _INTERPRETER.fullmatch(name) and (script := re.match(pattern, "\0".join(words[1:]))):
            return script[1]
    return name


def children_of(pid: int) -> list[int]:
    """Return the children of a process's first thread, on Linux. psutil would read every process for this."""
    with suppress(OSError), open(f"/proc/{pid}/task/{pid}/children", "rb") as file:
        return [int(child) for child in file.read().split()]
    return []


def starting_agent(pid: int) -> int | None:
    """Return the id of the agent that a process's environment names as its origin. Nothing else is kept."""
    with suppress(*_UNREADABLE, ValueError):
        environment = psutil.Process(pid).environ()
        named = (environment.get(each.pid_variable) for each in all_adapters() if each.pid_variable)
        return int(next(filter(None, named), ""))
    return None


def time_used(before: Processes, after: Processes) -> Iterator[Process]:
    """Yield each process that worked between two readings, with only the time that it used in between.

    Each second is counted once.
    """
    own: dict[int, float] = {}
    reaped: dict[int, float] = {}
    newest = max((process.started for process in before.values()), default=0)
    for pid, process in after.items():
        if process == before.get(pid):
            continue
        if earlier := process.found_in(before):
            own[pid] = process.own_seconds - earlier.own_seconds
            reaped[pid] = process.reaped_seconds - earlier.reaped_seconds
        elif process.started >= newest:  # An older one was unreadable before, and its whole life would count.
            own[pid], reaped[pid] = process.own_seconds, process.reaped_seconds

    # The system adds a child's whole life to whoever waits for it, so the part before the first reading must
    # come off again. It comes off the nearest ancestor whose count grew by enough, which for an orphan is not
    # its parent.
    gone = (process for process in before.values() if not process.found_in(after))
    for child in sorted(gone, key=lambda each: -each.seconds):
        for ancestor in child.ancestors_in(before):
            if ancestor.found_in(after) and reaped.get(ancestor.pid, -1) >= child.seconds - _SLACK_SECONDS:
                reaped[ancestor.pid] -= child.seconds
                break

    for pid, seconds in own.items():
        if seconds > 0 or reaped[pid] > 0:
            yield after[pid]._replace(own_seconds=max(0, seconds), reaped_seconds=max(0, reaped[pid]))
