"""What a run's process and the agent's own files say, where no hook fires.

None of these files is documented, so each is a hint. Transcripts hold prompts: only times, numbers and
the kinds of their last rows leave this module.
"""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from enum import Enum, auto
from typing import Any, NamedTuple

from ....formats.json_fields import field, number_field, text_field
from ....git.files import read_tail
from ....system.files import change_stamp
from ....system.stalls import mount_responds
from ..sessions import Session
from ..spool_entries import LimitReport, share_of
from ..terminals.whereabouts import start_of

_TAIL_BYTES = 256 * 1024


class Status(Enum):
    BUSY = auto()
    APPROVAL = auto()
    QUESTION = auto()
    IDLE = auto()  # subagents too
    INTERRUPTED = auto()
    FAILED = auto()
    UNREADABLE = auto()  # damaged, or about another process or session


class TraceSource(NamedTuple):
    """Where to look for one run."""

    agent: str
    session: str
    pid: int | None
    start_ticks: str
    file: str


class Trace(NamedTuple):
    pid: int | None = None
    started: float | None = None  # of whichever process has that id now
    status: Status | None = None
    status_at: float = 0
    context_used: float | None = None
    limits: tuple[LimitReport, ...] = ()
    usage_at: float = 0

    @property
    def has_ended(self) -> bool:
        return self.pid is not None and self.started is None

    def is_of_process(self, session: Session) -> bool:
        """Whether the process lives, and is no later one with the id. Only on Linux does the hook say."""
        if sys.platform == "linux":
            return str(self.started) == session.start_ticks
        return self.started is not None and self.started <= session.last_heard


def read_trace(source: TraceSource) -> Trace:
    trace, read = Trace(source.pid, source.pid and start_of(source.pid)), _READERS.get(source.agent)
    if read and source.file and mount_responds(source.file) and os.path.isfile(source.file):
        try:
            return read(source, read_tail(source.file, _TAIL_BYTES), trace)
        except (OSError, ValueError, OverflowError, RecursionError):
            return trace._replace(status=Status.UNREADABLE)
    return trace


def stamp_of(source: TraceSource) -> object:
    """Cheaper than its trace, and the same for as long as that is."""
    file = source.file
    return source.pid and start_of(source.pid), file and mount_responds(file) and change_stamp(file)


def _claude_code(source: TraceSource, raw: bytes, trace: Trace) -> Trace:
    said = json.loads(raw)
    its_start = str(field(said, "procStart") or source.start_ticks) if source.start_ticks else ""
    word = text_field(said, "status")
    if field(said, "sessionId") != source.session or its_start != source.start_ticks or not word:
        return trace._replace(status=Status.UNREADABLE)
    # It also waits in a menu that the user has opened, which asks nothing of them.
    status = _CLAUDE_STATUS.get(text_field(said, "waitingFor") if word == "waiting" else word)
    written = os.path.getmtime(source.file)
    changed = (number_field(said, "statusUpdatedAt") or 0) / 1000
    return trace._replace(status=status, status_at=changed if 0 < changed < written + 1 else written)


def _codex(source: TraceSource, raw: bytes, trace: Trace) -> Trace:
    for at, row in _last_rows(raw, b'"task_complete"', b'"turn_aborted"'):
        kind = text_field(row, "payload", "type")
        if kind == "turn_aborted":
            trace = trace._replace(status=Status.INTERRUPTED, status_at=at)
        elif kind == "task_complete" and field(row, "payload", "error"):
            trace = trace._replace(status=Status.FAILED, status_at=at)
        break
    for at, row in _last_rows(raw, b'"token_count"'):
        used = number_field(row, "payload", "info", "last_token_usage", "total_tokens")
        window = number_field(row, "payload", "info", "model_context_window")
        if trace.context_used is None and used is not None and window:
            trace = trace._replace(context_used=min(used / window, 1))
        limits = trace.limits or tuple(_codex_limits(source.agent, at, field(row, "payload", "rate_limits")))
        trace = trace._replace(limits=limits, usage_at=trace.usage_at or at)
        if limits and trace.context_used is not None:
            break
    return trace


def _codex_limits(agent: str, at: float, limits: Any) -> Iterator[LimitReport]:
    if text_field(limits, "limit_id") not in ("", "codex"):  # one model's own allowance
        return
    for window in (field(limits, "primary"), field(limits, "secondary")):
        used, minutes = share_of(window, "used_percent"), number_field(window, "window_minutes")
        if used is not None and minutes:
            yield LimitReport(at, agent, minutes, used, number_field(window, "resets_at"))


def _copilot(_: TraceSource, raw: bytes, trace: Trace) -> Trace:
    for at, row in _last_rows(raw, *(f'"{kind}"'.encode() for kind in _COPILOT_STATUS)):
        if text_field(row, "data", "result", "kind") == "cancelled":  # it may come after the `abort`
            return trace._replace(status=Status.INTERRUPTED, status_at=at)
        return trace._replace(status=_COPILOT_STATUS.get(text_field(row, "type")), status_at=at)
    return trace


def _last_rows(raw: bytes, *marks: bytes) -> Iterator[tuple[float, Any]]:
    """Those with one of `marks`, newest first, each with its time. A torn one is passed over."""
    for line in reversed(raw.split(b"\n")):
        if any(mark in line for mark in marks):
            with suppress(ValueError):
                row = json.loads(line)
                yield datetime.fromisoformat(text_field(row, "timestamp")).timestamp(), row


_CLAUDE_STATUS = {
    "busy": Status.BUSY,
    "idle": Status.IDLE,
    "permission prompt": Status.APPROVAL,
    "input needed": Status.QUESTION,
}
_COPILOT_STATUS = {
    "permission.requested": None,
    "permission.completed": Status.BUSY,
    "assistant.turn_start": None,
    "abort": Status.INTERRUPTED,
    "session.usage_checkpoint": Status.INTERRUPTED,  # all that Esc leaves before the model's first word
    "session.error": Status.FAILED,
}
_READERS = {"claude-code": _claude_code, "codex": _codex, "copilot": _copilot}
