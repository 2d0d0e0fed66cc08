"""The records of what an agent reports, through its hooks or its own files.

The hook does not import this, because `typing` is slow to load. It writes an event's fields by name.
"""

from typing import NamedTuple

from .events import EventKind, Status

SessionKey = tuple[str, str]  # The agent's name, and its id for the session.


class AgentEvent(NamedTuple):
    """One event of a session. It holds names, ids and places, never a prompt, an input or an output."""

    time: float
    agent: str
    session: str
    what: EventKind
    project: str = ""
    tool: str = ""
    call: str = ""  # The agent's id for the tool call, if it gives one.
    subagent: str = ""
    error: str = ""
    background: tuple[str, ...] | None = None  # At a turn's end: all the subagents that go on, if known.
    order: int = 0  # See `adapter.ORDER`. It is 0 where the agent waits for each hook.
    # Only a hook of the main turn gives the rest, since a subagent may have a work tree of its own.
    pid: int | None = None
    start_ticks: str = ""
    pid_namespace: str = ""
    folder: str = ""
    repository: str = ""
    branch: str = ""
    trace_file: str = ""
    has_trace: bool = False  # Whether the trace file existed.
    account: str = ""  # See `Adapter.account`.


class LimitReport(NamedTuple):
    """The share of one usage limit that is used, from 0 to 1."""

    minutes: float  # The length of the limit's window, or 0 if it is unknown.
    used: float
    resets: float | None = None


class Usage(NamedTuple):
    """How much of its context and of its limits a session has used."""

    time: float
    agent: str
    session: str
    project: str = ""
    context_used: float | None = None
    limits: tuple[LimitReport, ...] = ()
    account: str = ""


class TraceSource(NamedTuple):
    """The process and the file in which to look for a session's trace."""

    agent: str
    session: str
    pid: int | None
    start_ticks: str
    file: str
    folder: str = ""  # Where to look for its process, if that is to be done.
    prompted_at: float = 0  # With `folder`: when its turn began.


class Trace(NamedTuple):
    """What a session's own file and its process show, which covers the events for which no hook fires."""

    status: Status | None = None
    status_at: float = 0
    usage: Usage | None = None
    pid: int | None = None
    started: float | None = None  # When the process that has this id now started; `None` if there is none.
    has_file: bool = False
    name: str = ""  # The user gave it to the session.
    twin_name: str = ""  # The agent made it up. It serves only to tell a project's runs apart.
    # A conversation may have moved into a daemon.
    job: str = ""  # The daemon's id for it.
    shown_job: str = ""  # This session's process now only shows that job.
    is_spare: bool = False  # It was started in advance, and nobody uses it yet.
    shell: int | None = None  # The process that leads its terminal.
    ended_at: float = 0  # When its process was seen to end.
    was_closed: bool = False  # Its terminal ended with it.
    is_suspended: bool = False
    # The id and start time of that agent's only process in a terminal in the source's `folder`.
    found: tuple[int, float] | None = None

    @property
    def has_ended(self) -> bool:
        return self.pid is not None and self.started is None
