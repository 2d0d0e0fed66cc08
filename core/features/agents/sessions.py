"""What is remembered of each agent's session, and how long a state lasts in silence."""

from enum import StrEnum
from typing import Any, NamedTuple

from ...formats.times import HOUR, MINUTE

# An agent that is killed says nothing, so without its process each state lasts only this long in silence.
WORKING_SECONDS = 15 * MINUTE  # Claude Code stops a shell command after 10
APPROVAL_SECONDS = HOUR
ATTENTION_SECONDS = 15 * MINUTE  # a finished or interrupted turn

SessionKey = tuple[str, str]  # the agent, and its id for the session


class RunState(StrEnum):
    WAITING = "waiting"
    INTERRUPTED = "interrupted"
    WORKING = "working"
    IDLE = "idle"


class ToolCall(NamedTuple):
    """A tool call that has begun and not ended."""

    id: str
    tool: str
    subagent: str
    began: float


class Session:
    """Only `intake` changes one, between loading and saving it."""

    agent: str
    id: str
    project: str = ""
    state: RunState = RunState.IDLE  # of the main turn and its subagents together
    since: float
    last_event: float
    last_heard: float  # the status line counts here, but not as an event
    open_calls: tuple[ToolCall, ...] = ()
    given_up: tuple[str, ...] = ()  # ids of calls whose end was inferred
    recent_calls: tuple[tuple[str, bool], ...] = ()  # the tool, and whether it failed
    question: ToolCall | None = None  # the first of `questions`, once an event has been taken in
    last_asked: float = 0
    recovering: bool = False  # no call has succeeded since an interrupt
    context_used: float | None = None
    rate_limit_used: float | None = None
    rate_limit_resets: float | None = None

    # The first release refuses a session with any field from here on, so these are stored apart.
    turn: RunState = RunState.IDLE  # of the main turn alone
    turn_began: float = 0
    work_began: float = 0  # earlier, if the turn takes up what subagents of the last one did
    turn_ended: float | None = None  # subagents included
    failed: bool = False  # an error ended the turn
    questions: tuple[ToolCall, ...] = ()  # what waits for approval or an answer
    subagents: tuple[str, ...] = ()  # those that run in the background
    usage_at: float = 0
    pid: int | None = None
    start_ticks: str = ""
    folder: str = ""
    repository: str = ""  # its project's folder, or outside any project its own
    branch: str = ""
    trace_file: str = ""
    has_trace: bool = False  # that file was there

    def __init__(self, agent: str, id: str, time: float) -> None:
        self.agent, self.id = agent, id
        self.since = self.last_event = self.last_heard = time

    @property
    def key(self) -> SessionKey:
        return self.agent, self.id


_FIELDS = tuple(Session.__annotations__)
FIRST_FIELDS, LATER_FIELDS = _FIELDS[: _FIELDS.index("turn")], _FIELDS[_FIELDS.index("turn") :]


def state_at(session: Session, now: float, *, alive: bool, unseen: bool = False) -> tuple[RunState, float]:
    """The state once silence is allowed for, and when it began.

    `alive`: its process is known to run. `unseen`: the user is known not to have looked at it.
    """
    state, since, silent_from = session.state, session.since, session.last_event
    if alive and (state is RunState.WORKING or session.question):
        return state, since
    if now < silent_from - MINUTE:  # the clock was set back, so the silence cannot be measured
        return RunState.IDLE, now
    if state is RunState.WORKING:
        if now - silent_from < WORKING_SECONDS:
            return state, since
        # Cancelling a call fires no hook.
        state = RunState.INTERRUPTED if session.open_calls else RunState.IDLE
        since = silent_from
        silent_from += WORKING_SECONDS
    elif state is RunState.WAITING and not session.question:
        if unseen:
            return state, since
        silent_from = session.turn_ended or silent_from
    lasts = APPROVAL_SECONDS if session.question else ATTENTION_SECONDS
    return (state if now - silent_from < lasts else RunState.IDLE), since


def revived(first: dict[str, Any], rest: dict[str, Any]) -> Session:
    """From JSON. `rest` is empty for one that the first release saved."""
    session = Session(first["agent"], first["id"], first["last_event"])
    vars(session).update(first, **rest)
    session.state, session.turn = RunState(session.state), RunState(session.turn)
    session.open_calls = tuple(ToolCall(*call) for call in session.open_calls)
    session.recent_calls = tuple((tool, failed) for tool, failed in session.recent_calls)
    session.question = ToolCall(*session.question) if session.question else None
    session.questions = tuple(ToolCall(*call) for call in session.questions)
    session.given_up, session.subagents = tuple(session.given_up), tuple(session.subagents)
    if not rest:
        session.turn, session.turn_began = session.state, session.since
        if session.question:
            session.turn, session.questions = RunState.WORKING, (session.question,)
    return session
