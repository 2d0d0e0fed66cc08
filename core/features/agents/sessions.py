"""What is remembered of each agent's session, and how long its state lasts when the agent is silent."""

from contextlib import suppress
from enum import StrEnum
from typing import NamedTuple

import msgspec

from ...agents.reports import AgentEvent, SessionKey
from ...formats.times import DAY, HOUR, MINUTE
from ...store.database import Store

MAX_SESSIONS = 40

# An agent that is killed says nothing, so unless its process is known each state lasts only this long.
WORKING_SECONDS = 15 * MINUTE  # Agents usually stop a shell command after 10 minutes.
APPROVAL_SECONDS = HOUR
ATTENTION_SECONDS = 15 * MINUTE  # For a finished or interrupted turn.
LISTED_SECONDS = 2 * HOUR

# A background hook is overtaken by no more than this. A greater step back means that process ids wrapped.
_OVERTAKEN_IDS, _OVERTAKEN_SECONDS = 5000, 10
_DOUBTFUL_SECONDS = 30 * DAY  # So long a silence may come from a wrong clock, so the session is kept.
_STATE_KEY = "agent_runs"


class RunState(StrEnum):
    WAITING = "waiting"
    INTERRUPTED = "interrupted"
    WORKING = "working"
    IDLE = "idle"
    # A run may be in these, but never a session.
    SUSPENDED = "suspended"  # Its process was stopped in mid-turn, as by Ctrl-Z.
    UNKNOWN = "unknown"  # Its machine is out of reach.


class ToolCall(NamedTuple):
    """A tool call that has begun and not ended."""

    id: str
    tool: str
    subagent: str
    began: float

    def is_same(self, other: "ToolCall") -> bool:
        return (self.id, self.tool, self.subagent) == (other.id, other.tool, other.subagent)


class Session(msgspec.Struct):
    """One conversation with an agent. Only the intake changes it, between loading and saving it."""

    agent: str
    id: str
    since: float  # When `state` began.
    last_event: float
    last_heard: float  # The status line counts here, but is no event.
    state: RunState = RunState.IDLE  # Of the main turn and its subagents together.

    turn: RunState = RunState.IDLE  # Of the main turn alone.
    turn_began: float = 0
    work_began: float = 0  # Earlier than `turn_began` if the last turn's subagents worked in between.
    turn_ended: float | None = None  # When the subagents had ended too.
    failed: bool = False  # An error ended the turn.
    died: bool = False  # That error was the end of its process.
    busy: bool = False  # The agent's own file says that it works.
    orders: dict[str, int] = {}  # The latest event's `order`, for the main turn and for each subagent.
    dismissed_at: float = 0
    ended: bool = False  # It is kept for a moment, so that an overtaken hook cannot bring it back.
    subagents: tuple[str, ...] = ()  # Those that run in the background.

    open_calls: tuple[ToolCall, ...] = ()
    given_up: tuple[str, ...] = ()  # The ids of calls whose end was inferred, or came before their start.
    recent_calls: tuple[tuple[str, bool], ...] = ()  # Each tool, and whether it failed.
    recovering: bool = False  # No call has succeeded since an interrupt.
    questions: tuple[ToolCall, ...] = ()  # The calls that wait for approval or an answer.
    last_asked: float = 0

    account: str = ""
    usage_at: float = 0
    context_used: float | None = None
    rate_limit_used: float | None = None
    rate_limit_resets: float | None = None

    project: str = ""
    number: int = 1  # Among the sessions of its project. It stays when the others leave.
    folder: str = ""
    repository: str = ""  # Its project's folder, or outside any project its own.
    branch: str = ""
    pid: int | None = None
    start_ticks: str = ""
    trace_file: str = ""
    has_trace: bool = False

    @property
    def key(self) -> SessionKey:
        return self.agent, self.id

    @property
    def is_under_way(self) -> bool:
        return self.state is RunState.WORKING or bool(self.questions)

    @property
    def is_stub(self) -> bool:
        """Tell whether it only records that a session has ended, or that a remote run was dismissed."""
        return self.ended or bool(self.dismissed_at and not self.project)

    def has_expired(self, now: float) -> bool:
        kept = _OVERTAKEN_SECONDS if self.ended else 7 * DAY if self.is_stub else LISTED_SECONDS
        return not self.pid and kept <= now - self.last_heard < _DOUBTFUL_SECONDS

    def has_overtaken(self, event: AgentEvent) -> bool:
        """Tell whether a hook that began after this event's has reported already."""
        behind = self.orders.get("" if self.ended else event.subagent, 0) - event.order if event.order else 0
        return 0 < behind < _OVERTAKEN_IDS and event.time - self.last_event < _OVERTAKEN_SECONDS

    def state_at(self, now: float, *, alive: bool, unseen: bool = False) -> tuple[RunState, float]:
        """Return the state once the time-outs are applied, and when it began.

        `alive` says that its process is known to run, and `unseen` that the user has not looked at it.
        """
        state, since, silent_from = self.state, self.since, self.last_event
        if alive and self.is_under_way:
            return state, since
        if now < silent_from - MINUTE:  # The clock was set back, so the silence cannot be measured.
            return RunState.IDLE, now
        if state is RunState.WORKING:
            if now - silent_from < WORKING_SECONDS:
                return state, since
            state = RunState.INTERRUPTED if self.open_calls else RunState.IDLE  # Esc fires no hook.
            since, silent_from = silent_from, silent_from + WORKING_SECONDS
        elif state is RunState.WAITING and not self.questions:
            if unseen:
                return state, since
            silent_from = self.turn_ended or silent_from
        lasts = APPROVAL_SECONDS if self.questions else ATTENTION_SECONDS
        return (state if now - silent_from < lasts else RunState.IDLE), since


Sessions = dict[SessionKey, Session]


def load_sessions(store: Store) -> Sessions:
    """Return the stored sessions, or none if they are damaged: the next events rebuild them."""
    with suppress(ValueError):
        return {each.key: each for each in msgspec.convert(store.load_state(_STATE_KEY), list[Session])}
    return {}


def save_sessions(store: Store, sessions: Sessions, now: float) -> None:
    """Store the sessions that have not expired. Of too many, those under way stay, and then the latest."""
    kept = [session for session in sessions.values() if not session.has_expired(now)]
    kept.sort(key=lambda each: (each.is_under_way, not each.ended, -abs(now - each.last_heard)))
    store.save_state(_STATE_KEY, msgspec.to_builtins(kept[-MAX_SESSIONS:]))
