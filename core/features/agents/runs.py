"""Agents' runs: what their sessions mean at a given time."""

from binascii import crc32  # zlib has the same, but is not loaded anyway
from collections import Counter
from collections.abc import Container, Iterable
from enum import StrEnum
from typing import Any, NamedTuple

from ...activity import line_names
from ...formats.times import DAY, HOUR
from ...store.database import BAD_DATA_ERRORS, Store
from ..cycle.trits import shannon_entropy
from .catalogue import agent_title
from .sessions import FIRST_FIELDS, LATER_FIELDS, Session, SessionKey, revived, state_at
from .sessions import RunState as RunState

MAX_RUNS = 40
LISTED_SECONDS = 2 * HOUR  # in silence, unless its process is known
_DOUBTFUL_SECONDS = 30 * DAY  # so long a silence may be a wrong clock

STUCK_WINDOW = 10
STUCK_FAILURES = 5
STUCK_ENTROPY_BITS = 1.0  # one tool, or two in turn

# Tools whose open call is a question to the user, in lower case.
QUESTION_TOOLS = ("askuserquestion", "request_user_input", "ask_user", "question", line_names.ELICITATION)

_STATE_KEY, _REST_KEY = "agent_runs", "agent_run_details"


class Reason(StrEnum):
    """Why a run waits. The most urgent first."""

    APPROVAL = "approval"
    QUESTION = "question"
    ERROR = "error"
    FINISHED = "finished"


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
    id: str = ""  # short, and the same for as long as the session lasts
    branch: str | None = None
    reason: Reason | None = None
    rate_limit_resets_at: float | None = None
    pid: int | None = None
    turn_ended_at: float | None = None  # unless a turn is under way
    last_event: float = 0  # when the agent last reported anything but its status line
    project_path: str | None = None  # outside any project, the run's own folder

    @property
    def key(self) -> SessionKey:
        return self.agent, self.session

    @property
    def is_blocked(self) -> bool:
        return self.reason in (Reason.APPROVAL, Reason.QUESTION)

    @property
    def seems_stuck(self) -> bool:
        """A request is the more urgent news, and Esc has ended the loop."""
        return bool(self.stuck) and not self.is_blocked and self.state is not RunState.INTERRUPTED

    @property
    def needs_user(self) -> bool:
        """An interrupted run does not: it was the user who stopped it."""
        return self.state is RunState.WAITING or self.seems_stuck


class Runs:
    def __init__(self, sessions: Iterable[Session] = ()) -> None:
        self.sessions = {session.key: session for session in sessions}

    def at(
        self, now: float, doubted: Container[SessionKey] = (), unseen: Container[SessionKey] = ()
    ) -> tuple[Run, ...]:
        """The live runs: those that need the user first, and the longest in their state first.

        The `doubted` keep the time-outs though their process lives. For `unseen` see `state_at`.
        """
        runs = [
            _run_at(session, now, alive=alive, unseen=key in unseen)
            for key, session in self.sessions.items()
            if (alive := bool(session.pid) and key not in doubted)
            or abs(now - session.last_heard) < LISTED_SECONDS
        ]
        return tuple(sorted(runs, key=_urgency))

    def save(self, store: Store, now: float) -> None:
        kept = [session for session in self.sessions.values() if not has_expired(session, now)]
        nearest = sorted(kept, key=lambda session: -abs(now - session.last_heard))[-MAX_RUNS:]
        first, rest = list[dict[str, object]](), dict[str, object]()
        for session in nearest:
            first.append(saved := {name: getattr(session, name) for name in FIRST_FIELDS})
            rest[_version(saved)] = {name: getattr(session, name) for name in LATER_FIELDS}
        store.save_state(_STATE_KEY, first)
        store.save_state(_REST_KEY, rest)


def load_runs(store: Store) -> Runs:
    try:
        rest: dict[str, Any] = store.load_state(_REST_KEY) or {}
        return Runs(
            revived(each, rest.get(_version(each), {})) for each in store.load_state(_STATE_KEY) or ()
        )
    except BAD_DATA_ERRORS:  # another version's; the next events rebuild it
        return Runs()


def has_expired(session: Session, now: float) -> bool:
    return not session.pid and LISTED_SECONDS <= now - session.last_heard < _DOUBTFUL_SECONDS


def reason_of(session: Session) -> Reason | None:
    """Whatever the silence since."""
    if session.state is not RunState.WAITING:
        return None
    if session.question:
        return Reason.QUESTION if session.question.tool.lower() in QUESTION_TOOLS else Reason.APPROVAL
    return Reason.ERROR if session.failed else Reason.FINISHED


def _version(saved: dict[str, object]) -> str:
    """It changes when an older Tidelamp takes in an event, which outdates the rest."""
    return f"{saved['agent']} {saved['id']} {saved['last_event']}"


def _run_at(session: Session, now: float, *, alive: bool, unseen: bool) -> Run:
    state, since = state_at(session, now, alive=alive, unseen=unseen)
    reason = reason_of(session) if state is RunState.WAITING else None
    resets = session.rate_limit_resets
    limit_has_reset = resets is not None and now >= resets
    return Run(
        agent=session.agent,
        title=agent_title(session.agent),
        session=session.id,
        project=session.project,
        state=state,
        since=min(since, now),
        needs_approval=reason is Reason.APPROVAL,
        context_used=session.context_used,
        rate_limit_used=None if limit_has_reset else session.rate_limit_used,
        stuck=None if state is RunState.IDLE else _why_stuck(session.recent_calls),
        id=f"{crc32(' '.join(session.key).encode()):08x}",
        branch=session.branch or None,
        reason=reason,
        rate_limit_resets_at=resets if resets and now < resets < now + 366 * DAY else None,
        pid=session.pid,
        turn_ended_at=session.turn_ended,
        last_event=session.last_event,
        project_path=session.repository or None,
    )


def _urgency(run: Run) -> tuple[float, ...]:
    reason = list(Reason).index(run.reason) if run.reason else len(Reason)
    at_rest = (run.state is not RunState.WORKING) + (run.state is RunState.IDLE)
    return not run.is_blocked, not run.seems_stuck, reason, at_rest, run.since


def _why_stuck(calls: tuple[tuple[str, bool], ...]) -> str | None:
    failures = Counter(tool for tool, failed in calls if failed)
    if failures.total() < STUCK_FAILURES or not any(failed for _, failed in calls[-2:]):
        return None
    if shannon_entropy([tool for tool, _ in calls]) > STUCK_ENTROPY_BITS:
        return None
    tools = " and ".join(tool for tool, _ in failures.most_common(2))
    return f"{tools} failed {failures.total()} times in the last {len(calls)} calls"
