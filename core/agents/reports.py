"""What an agent can report, through its hooks or its own files, in words that are the same for all agents."""

from enum import Enum, StrEnum, auto
from typing import NamedTuple

RATE_LIMIT = "rate_limit"  # An event's `error`, when a usage limit ended the turn.
ELICITATION = "elicitation"  # An event's `tool`, for a question that is no tool call.

SessionKey = tuple[str, str]  # The agent's name, and its id for the session.


class EventKind(StrEnum):
    """What happened in a session. The values are written to the spool."""

    SESSION_BEGAN = "session-began"
    SESSION_ENDED = "session-ended"
    PROMPTED = "prompted"
    CALL_BEGAN = "call-began"
    CALL_SUCCEEDED = "call-succeeded"
    CALL_FAILED = "call-failed"
    CALL_INTERRUPTED = "call-interrupted"
    ASKED = "asked"
    STILL_ASKING = "still-asking"  # A notification of a request, which may come seconds after the request.
    ANSWERED = "answered"
    TURN_ENDED = "turn-ended"
    TURN_FAILED = "turn-failed"
    TURN_INTERRUPTED = "turn-interrupted"
    AT_PROMPT = "at-prompt"  # The agent has sat at its prompt for a while.
    SUBAGENT_BEGAN = "subagent-began"
    SUBAGENT_ENDED = "subagent-ended"
    # Tidelamp finds out the rest by itself.
    ALL_STOPPED = "all-stopped"  # Neither the main turn nor a subagent runs.
    PROCESS_LOST = "process-lost"  # The agent's process id now belongs to another process.
    VISITED = "visited"  # The user has looked at the agent's terminal.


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
    # Only a hook of the main turn gives the rest, since a subagent may have a work tree of its own.
    pid: int | None = None
    start_ticks: str = ""
    pid_namespace: str = ""
    folder: str = ""
    repository: str = ""
    branch: str = ""
    trace_file: str = ""
    has_trace: bool = False  # Whether the trace file existed.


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


class Status(Enum):
    """What an agent's own file says that it is doing."""

    BUSY = auto()
    APPROVAL = auto()
    QUESTION = auto()
    IDLE = auto()  # Its subagents are idle too.
    INTERRUPTED = auto()
    FAILED = auto()
    UNREADABLE = auto()  # The file is damaged, or is about another process or session.


class TraceSource(NamedTuple):
    """The process and the file in which to look for a session's trace."""

    agent: str
    session: str
    pid: int | None
    start_ticks: str
    file: str


class Trace(NamedTuple):
    """What a session's own file and its process show, which covers the events for which no hook fires."""

    status: Status | None = None
    status_at: float = 0
    usage: Usage | None = None
    # An adapter leaves these two to the watcher.
    pid: int | None = None
    started: float | None = None  # When the process that has this id now started; `None` if there is none.

    @property
    def has_ended(self) -> bool:
        return self.pid is not None and self.started is None
