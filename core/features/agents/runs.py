"""Agents' runs: what is remembered of each session, and what that means at a given time."""

from collections import Counter
from collections.abc import Iterable
from enum import StrEnum
from typing import Any, NamedTuple

from ...store.database import Store
from ...times import DAY, HOUR, MINUTE
from ..cycle.trits import shannon_entropy
from .catalogue import agent_title

MAX_RUNS = 40

# An agent that is killed says nothing, so each state lasts only this long in silence.
WORKING_SECONDS = 15 * MINUTE  # Claude Code stops a shell command after 10
APPROVAL_SECONDS = HOUR
ATTENTION_SECONDS = 15 * MINUTE  # a finished or interrupted turn
LISTED_SECONDS = 2 * HOUR
_DOUBTFUL_SECONDS = 30 * DAY  # so long a silence may be a wrong clock

STUCK_WINDOW = 10
STUCK_FAILURES = 5
STUCK_ENTROPY_BITS = 1.0  # one tool, or two in turn

_STATE_KEY = "agent_runs"


class RunState(StrEnum):
    """The most urgent first."""

    WAITING = "waiting"
    INTERRUPTED = "interrupted"
    WORKING = "working"
    IDLE = "idle"


class Run(NamedTuple):
    agent: str
    title: str
    session: str
    project: str
    state: RunState
    since: float
    needs_approval: bool = False
    context_used: float | None = None
    rate_limit_used: float | None = None
    stuck: str | None = None  # such as "Bash failed 6 times in the last 8 calls"


class ToolCall(NamedTuple):
    """A tool call that has begun and not ended."""

    id: str
    tool: str
    subagent: str
    began: float


class Session(NamedTuple):
    agent: str
    id: str
    project: str
    state: RunState
    since: float
    last_event: float
    last_heard: float  # the status line counts here, but not as an event
    open_calls: tuple[ToolCall, ...] = ()
    given_up: tuple[str, ...] = ()  # ids of calls whose end was inferred
    recent_calls: tuple[tuple[str, bool], ...] = ()  # the tool, and whether it failed
    question: ToolCall | None = None  # what waits for approval
    last_asked: float = 0
    recovering: bool = False  # no call has succeeded since an interrupt
    context_used: float | None = None
    rate_limit_used: float | None = None
    rate_limit_resets: float | None = None


class Runs:
    def __init__(self, sessions: Iterable[Session] = ()) -> None:
        self.sessions = {(session.agent, session.id): session for session in sessions}

    def at(self, now: float) -> tuple[Run, ...]:
        """The live runs: those that need the user first, and the longest in their state first."""
        runs = [_run_at(session, now) for session in self._listed(now)]
        return tuple(sorted(runs, key=_urgency))

    def save(self, store: Store, now: float) -> None:
        kept = [
            session
            for session in self.sessions.values()
            if not LISTED_SECONDS <= now - session.last_heard < _DOUBTFUL_SECONDS
        ]
        nearest = sorted(kept, key=lambda session: -abs(now - session.last_heard))[-MAX_RUNS:]
        store.save_state(_STATE_KEY, [session._asdict() for session in nearest])

    def _listed(self, now: float) -> list[Session]:
        return [each for each in self.sessions.values() if abs(now - each.last_heard) < LISTED_SECONDS]


def load_runs(store: Store) -> Runs:
    try:
        return Runs(map(_revived, store.load_state(_STATE_KEY) or ()))
    except (TypeError, ValueError):  # another version's; the next events rebuild it
        return Runs()


def state_at(session: Session, now: float) -> tuple[RunState, float]:
    """The state once silence is allowed for, and when it began."""
    state, since, silent_from = session.state, session.since, session.last_event
    if now < silent_from - MINUTE:  # the clock was set back, so the silence cannot be measured
        return RunState.IDLE, now
    if state is RunState.WORKING:
        if now - silent_from < WORKING_SECONDS:
            return state, since
        # Cancelling a call fires no hook.
        state = RunState.INTERRUPTED if session.open_calls else RunState.IDLE
        since = silent_from
        silent_from += WORKING_SECONDS
    lasts = APPROVAL_SECONDS if session.question else ATTENTION_SECONDS
    return (state if now - silent_from < lasts else RunState.IDLE), since


def _run_at(session: Session, now: float) -> Run:
    state, since = state_at(session, now)
    limit_has_reset = session.rate_limit_resets is not None and now >= session.rate_limit_resets
    return Run(
        agent=session.agent,
        title=agent_title(session.agent),
        session=session.id,
        project=session.project,
        state=state,
        since=min(since, now),
        needs_approval=state is RunState.WAITING and session.question is not None,
        context_used=session.context_used,
        rate_limit_used=None if limit_has_reset else session.rate_limit_used,
        stuck=None if state is RunState.IDLE else _why_stuck(session.recent_calls),
    )


def _urgency(run: Run) -> tuple[float, ...]:
    return not run.needs_approval, not run.stuck, list(RunState).index(run.state), run.since


def _why_stuck(calls: tuple[tuple[str, bool], ...]) -> str | None:
    failures = Counter(tool for tool, failed in calls if failed)
    if failures.total() < STUCK_FAILURES or not any(failed for _, failed in calls[-2:]):
        return None
    if shannon_entropy([tool for tool, _ in calls]) > STUCK_ENTROPY_BITS:
        return None
    tools = " and ".join(tool for tool, _ in failures.most_common(2))
    return f"{tools} failed {failures.total()} times in the last {len(calls)} calls"


def _revived(saved: dict[str, Any]) -> Session:
    session = Session(**saved)
    return session._replace(
        state=RunState(session.state),
        open_calls=tuple(ToolCall(*call) for call in session.open_calls),
        given_up=tuple(session.given_up),
        recent_calls=tuple((tool, failed) for tool, failed in session.recent_calls),
        question=ToolCall(*session.question) if session.question else None,
    )
