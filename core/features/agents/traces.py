"""Learns what no hook reports from each session's process and from the agent's own file: its trace.

The tray reads a trace when the process ends or the file is written, which Linux tells through pidfd and
inotify. Elsewhere it looks at intervals, which are short only while that run is under way. Nothing tells of
a new process, so it also looks at intervals while `approvals` awaits a command.
"""

import ctypes
import os
import select
import socket
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, suppress
from functools import cache
from typing import NamedTuple

import psutil

from ...agents.adapter import adapter_of
from ...agents.events import ELICITATION, EventKind, Status
from ...agents.reports import AgentEvent, SessionKey, Trace, TraceSource, Usage
from ...errors import TidelampError
from ...formats.times import MINUTE
from ...git.files import read_tail
from ...system.files import change_stamp
from ...system.folder_watch import watch_folders
from ...system.identity import pid_namespace, start_ticks
from ...system.stalls import mount_responds
from .approvals import asking_since, command_start
from .follower import Follower
from .sessions import RunState, Session, Sessions
from .terminals.processes import PROCESS_ERRORS, agent_processes, only_agent_in, start_of

_TAIL_BYTES = 256 * 1024
_ACTIVE_SECONDS, _RESTING_SECONDS = 1.5, MINUTE
_SETTLE_SECONDS = 0.1  # This lets a write finish, and takes a burst of them as one.
_HOOK_LAG_SECONDS = 1  # A hook can report a question just after Esc has closed it.
_SETTLED_SECONDS = 2  # By then a background hook has reported, and the file has caught up with the hooks.
_PIDFD_OPEN = 434  # The system call's number on every usual processor. Conda's Python lacks `os.pidfd_open`.
_QUESTIONS = (Status.QUESTION, Status.PLAN)


class _Need(NamedTuple):
    """How closely a source is to be watched."""

    is_under_way: bool
    asking_since: float


_Wanted = Mapping[TraceSource, _Need]


class Watcher:
    """Keeps each session's latest trace. Without `on_news`, as in a command, it reads them when asked."""

    def __init__(self, on_news: Callable[[], object] | None) -> None:
        self._on_news = on_news
        self._follower = Follower("agents", self._look)
        self._traces: Mapping[TraceSource, Trace] = {}  # It is replaced whole, so any thread may read it.
        self._stamps: Mapping[TraceSource, object] = {}
        self._ruled_out: Mapping[tuple[TraceSource, _Need], set[int]] = {}  # See `command_start`.

    def traces(self, sessions: Sessions) -> dict[SessionKey, Trace]:
        """Follow these sessions, and return their traces. In the tray, a new one's comes with `on_news`."""
        needs = {_source_of(each): _Need(each.is_under_way, asking_since(each)) for each in sessions.values()}
        wanted = {each: need for each, need in needs.items() if each.pid or each.file or each.folder}
        (self._follower.follow if self._on_news else self._read)(wanted)
        # Nothing tells of Ctrl-Z, so that is looked up each time.
        return {
            (each.agent, each.session): trace._replace(
                is_suspended=wanted[each].is_under_way and _is_suspended(each.pid)
            )
            for each, trace in self._traces.items()
            if each in wanted
        }

    def _look(self, wanted: _Wanted, outdated: socket.socket) -> None:
        """Read the traces, and wait for a change. Watching begins first, so that none falls in between."""
        with ExitStack() as stack:
            watched = _watch(wanted, stack) if sys.platform == "linux" else {}
            self._read(wanted)
            intervals = (
                _ACTIVE_SECONDS if active else _RESTING_SECONDS
                for source, (active, asking) in wanted.items()
                if asking
                or (source.pid and source.pid not in watched)
                or (active and source.file and source.file not in watched)
            )
            woken, _, _ = select.select([outdated, *watched.values()], [], [], min(intervals, default=None))
        if woken and outdated not in woken:
            time.sleep(_SETTLE_SECONDS)

    def _read(self, wanted: _Wanted) -> None:
        before, traces = self._traces, dict[TraceSource, Trace]()
        stamps = {source: stamp_of(source) for source in wanted}
        self._ruled_out = {each: self._ruled_out.get(each, set()) for each in wanted.items()}
        scan = cache(agent_processes)  # One reading of every process serves all sources.
        for source, need in wanted.items():
            known = before.get(source)
            trace = known if known and stamps[source] == self._stamps[source] else read_trace(source)
            if known and trace.has_ended:
                was_closed = known.shell is not None and not start_of(known.shell)
                ended = trace._replace(ended_at=time.time(), was_closed=was_closed)
                trace = known if known.has_ended else ended
            if need.asking_since and trace.status_at <= need.asking_since:
                began = command_start(source, need.asking_since, self._ruled_out[source, need])
                trace = trace._replace(status=Status.ANSWERED, status_at=began) if began else trace
            found, shell = (
                (known.found, known.shell) if known else (_only_process(source, scan), _shell_of(source))
            )
            traces[source] = trace._replace(found=found, shell=shell)
        self._traces, self._stamps = traces, stamps
        if self._on_news and not traces.items() <= before.items():
            self._on_news()


def _source_of(session: Session) -> TraceSource:
    source = TraceSource(*session.key, session.pid, session.start_ticks, session.trace_file)
    is_sought = adapter_of(session.agent).shares_a_daemon and not session.pid
    return source._replace(folder=session.folder, prompted_at=session.turn_began) if is_sought else source


def _only_process(
    source: TraceSource, scan: Callable[[str], list[psutil.Process]]
) -> tuple[int, float] | None:
    """Return the id and start of the agent's process, if exactly one terminal runs it in the folder."""
    if source.folder:
        with suppress(TidelampError, *PROCESS_ERRORS):
            process = only_agent_in(source.folder, source.agent, scan(source.agent), source.prompted_at)
            return process.pid, (psutil.MACOS and start_of(process.pid)) or process.create_time()
    return None


def _shell_of(source: TraceSource) -> int | None:
    """Return the other process that leads the agent's terminal, if it is there to be watched.

    Under `nohup` it may have ended long ago, and in a container it may be out of sight.
    """
    if source.pid and sys.platform != "win32":
        with suppress(OSError):
            leader = os.getsid(source.pid)
            return leader if leader != source.pid and start_of(leader) else None
    return None


def _is_suspended(pid: int | None) -> bool:
    with suppress(*PROCESS_ERRORS):
        return pid is not None and psutil.Process(pid).status() == psutil.STATUS_STOPPED
    return False


def read_trace(source: TraceSource) -> Trace:
    trace = Trace(pid=source.pid, started=source.pid and start_of(source.pid))
    if not (source.file and mount_responds(source.file) and os.path.isfile(source.file)):
        return trace
    trace = trace._replace(has_file=True)
    try:
        return adapter_of(source.agent).read_trace(source, read_tail(source.file, _TAIL_BYTES), trace)
    except (OSError, ValueError, OverflowError, RecursionError):
        return trace._replace(status=Status.UNREADABLE)


def stamp_of(source: TraceSource) -> object:
    """Return a value that is cheaper than the trace, and changes whenever the trace may have."""
    file = source.file
    return source.pid and start_of(source.pid), file and mount_responds(file) and change_stamp(file)


def is_same_process(session: Session, trace: Trace) -> bool:
    """Tell whether the session's process lives, and not a later one with its id."""
    if sys.platform == "linux":  # Only there does the hook report the process's start.
        return str(trace.started) == session.start_ticks
    return trace.started is not None and trace.started <= session.last_heard


def missed_entries(session: Session, trace: Trace, now: float) -> Iterator[AgentEvent | Usage]:
    """Yield what the trace knows and the session does not. Once that is taken in, it yields nothing."""
    if trace.usage and trace.usage.time > session.usage_at:
        yield trace.usage._replace(account=session.account)
    # The session may have ended since the trace was read, or have been resumed in another process.
    if session.ended or trace.pid != session.pid:
        return
    at = max(min(trace.ended_at or trace.status_at, now), session.last_event)
    event = AgentEvent(at, *session.key, EventKind.SESSION_ENDED)
    if session.pid and trace.has_ended:
        yield event._replace(what=EventKind.DIED) if _died_at_work(session, trace) else event
        return
    if session.pid and not is_same_process(session, trace):
        yield event._replace(time=session.last_event, what=EventKind.PROCESS_LOST)
        return
    if trace.found and trace.found[1] <= session.last_heard:
        pid = trace.found[0]
        process = event._replace(pid=pid, start_ticks=start_ticks(pid), pid_namespace=pid_namespace())
        yield process._replace(time=session.last_event, what=EventKind.PROCESS_FOUND)
    if what := _missed_event(session, trace, now):
        yield event._replace(what=what, tool=ELICITATION if trace.status in _QUESTIONS else "")
    elif trace.status is Status.APPROVAL and session.state is RunState.WORKING:
        # A parallel call made the request look refused, but the file says that it is still open.
        before = min(session.last_asked, trace.status_at) + _HOOK_LAG_SECONDS
        if call := next((c for c in reversed(session.open_calls) if c.id and c.began <= before), None):
            named = event._replace(tool=call.tool, call=call.id, subagent=call.subagent)
            yield named._replace(what=EventKind.STILL_ASKING)
    is_busy = trace.status is Status.BUSY
    if session.busy != is_busy and trace.status not in (Status.APPROVAL, Status.QUESTION):
        yield event._replace(what=EventKind.BUSY_ENDED if session.busy else EventKind.BUSY_BEGAN)


def stops_at(session: Session, trace: Trace) -> float | None:
    """Return when to believe a file that says that work has stopped, although no hook has said so."""
    at, is_working = trace.status_at, session.turn is RunState.WORKING
    in_turn = is_working and at > session.turn_began
    settled_at = session.last_event + _SETTLED_SECONDS
    if trace.status in (Status.INTERRUPTED, Status.FAILED):
        # A quick turn can end before its background hook has reported the prompt.
        return 0 if in_turn else settled_at if is_working and session.orders else None
    if trace.status is not Status.IDLE or not session.is_under_way:
        return None
    if session.questions:
        asked_at = max(question.began for question in session.questions)
        return 0 if at > max(session.turn_began, asked_at - _HOOK_LAG_SECONDS) else None
    if in_turn or at >= session.last_event:
        return at + _SETTLED_SECONDS if session.orders else 0  # A background hook may yet report a finish.
    # Another hook refused the prompt, so the file was idle again before ours reported.
    return settled_at if is_working and not (session.open_calls or session.recent_calls) else None


def _died_at_work(session: Session, trace: Trace) -> bool:
    """Tell whether the process ended in mid-turn by itself, and not with its terminal or after Esc.

    A one-shot run of Claude Code may end its last hook as it exits. Only an orderly exit removes its file.
    """
    has_tidied = session.has_trace and not trace.has_file
    was_left = trace.was_closed or has_tidied or adapter_of(session.agent).shares_a_daemon
    is_at_work = session.is_under_way and stops_at(session, trace) is None
    return is_at_work and not was_left and bool(session.start_ticks or sys.platform != "linux")


def _missed_event(session: Session, trace: Trace, now: float) -> EventKind | None:
    """Return the event that a status stands for, if it is newer than what the hooks have reported."""
    at, stop_at = trace.status_at, stops_at(session, trace)
    is_answered = session.questions and all(at > question.began for question in session.questions)
    has_stopped = stop_at is not None and now >= stop_at
    is_latest = session.state is RunState.WORKING and at > session.last_event
    at_end = session.turn_ended and session.turn_began < at < session.turn_ended + _SETTLED_SECONDS
    looks_finished = at_end and session.state is RunState.WAITING and not session.failed
    events = {
        Status.BUSY: is_answered and EventKind.ANSWERED,
        Status.ANSWERED: is_answered and EventKind.ANSWERED,
        Status.APPROVAL: is_latest and EventKind.ASKED,
        Status.QUESTION: is_latest and EventKind.ASKED,
        Status.PLAN: not session.is_under_way and EventKind.ASKED,
        Status.IDLE: has_stopped and EventKind.ALL_STOPPED,
        Status.INTERRUPTED: has_stopped and EventKind.TURN_INTERRUPTED,
        Status.FAILED: (has_stopped or looks_finished) and EventKind.TURN_FAILED,
    }
    what = trace.status and events.get(trace.status)
    return what if isinstance(what, EventKind) else None


def _watch(wanted: _Wanted, stack: ExitStack) -> dict[int | str, int]:
    """Return a descriptor to wait on for each process and file that Linux can watch. `stack` closes them."""
    libc = ctypes.CDLL(None)
    watched: dict[int | str, int] = {}
    for pid in {source.pid for source in wanted if source.pid}:
        if (descriptor := libc.syscall(_PIDFD_OPEN, pid, 0)) >= 0:
            stack.callback(os.close, descriptor)
            watched[pid] = descriptor
    files = {source.file for source in wanted if source.file and mount_responds(source.file)}
    folders = {file: os.path.dirname(file) for file in files}  # A file may be replaced, or not exist yet.
    descriptors = watch_folders(folders.values(), stack) if folders else {}
    return watched | {file: descriptors[folder] for file, folder in folders.items() if folder in descriptors}
