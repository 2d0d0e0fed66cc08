"""Agents' runs, which are their sessions as the user sees them at a given time, and what they need."""

from binascii import crc32
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from ...activity.kinds import WorkDone
from ...agents.adapter import adapter_of, agent_title
from ...agents.events import Status
from ...agents.reports import SessionKey, Trace
from ...engine.view import NAME_LENGTH, NOTE_LENGTH, Item, Json
from ...formats.text import one_line
from ...formats.times import DAY, MINUTE, iso_or_none
from ..cycle.awareness import shannon_entropy
from .limits import Limit
from .sessions import LISTED_SECONDS, Session, Sessions
from .sessions import RunState as RunState
from .terminals.processes import TerminalLocation

LONG_TURN_SECONDS = MINUTE
STUCK_WINDOW = 10
STUCK_FAILURES = 5
STUCK_ENTROPY_BITS = 1.0  # One tool, or two in turn.

# This is a topic on the bus, for features that tick later. The value of its latest event holds until the
# next. It maps a run's id to an `Item`: a few words for the run's row, and what they open.
REMARKS = "remarks on runs"

NeedKey = tuple[str, str, float]  # The agent, its session, and when the need arose.


class Reason(StrEnum):
    """Why a run waits, from the most urgent reason to the least."""

    APPROVAL = "approval"
    QUESTION = "question"
    ERROR = "error"
    FINISHED = "finished"


class Run(NamedTuple):
    """A session as it stands at one time. The fields' names are keys of `status --json`."""

    agent: str
    title: str
    session: str
    project: str
    state: RunState
    since: float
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
    name: str = ""  # the agent's own name for it, or else such as "billing" and "billing 2"
    tool: str | None = None  # the one that awaits approval
    host: str | None = None  # unless it runs on this machine
    folder: str | None = None  # where it works, which may be a linked work tree
    turn_began_at: float | None = None
    died: bool = False  # its error is that its process ended in mid-turn

    @property
    def key(self) -> SessionKey:
        return self.agent, self.session

    @property
    def label(self) -> str:
        """Return its name with any host, such as "billing on box"."""
        parts = (self.name or self.title, self.host)
        return " on ".join(one_line(part, NAME_LENGTH) for part in parts if part)

    @property
    def place(self) -> str:
        """Return its project and branch, such as "orbit (main)"."""
        project = one_line(self.project, NAME_LENGTH)
        return f"{project} ({one_line(self.branch, NAME_LENGTH)})" if self.branch else project

    @property
    def is_blocked(self) -> bool:
        return self.reason in (Reason.APPROVAL, Reason.QUESTION)

    @property
    def seems_stuck(self) -> bool:
        """Tell whether to show `stuck`. A request is more urgent, and an interrupt has ended the loop."""
        return bool(self.stuck) and not (self.is_blocked or self.died or self.state is RunState.INTERRUPTED)

    @property
    def needs_user(self) -> bool:
        """Tell whether it shows the badge. An interrupted run does not, since the user stopped it."""
        return self.state is RunState.WAITING or self.seems_stuck

    def wish(self, reason: Reason) -> str:
        """Return the words that follow a waiting run's name, such as "wants to run Bash"."""
        if self.tool:
            return f"wants to run {tool_in_words(self.tool)}"
        return "died in mid-turn" if self.died else WANTS[reason]

    def as_json(self) -> Json:
        times = ("since", "rate_limit_resets_at", "turn_began_at", "turn_ended_at", "last_event")
        in_iso = {key: iso_or_none(getattr(self, key)) for key in times}
        return self._asdict() | in_iso | {"needs_approval": self.reason is Reason.APPROVAL}


class Need(NamedTuple):
    """What a run wants of the user, until it is answered or seen. It outlasts the badge's time-out."""

    run: Run
    reason: Reason
    since: float
    turn_seconds: float

    @property
    def key(self) -> NeedKey:
        return *self.run.key, self.since

    @property
    def is_worth_telling(self) -> bool:
        return self.reason is not Reason.FINISHED or self.turn_seconds > LONG_TURN_SECONDS

    def in_words(self) -> str:
        return f"{self.run.label} {self.run.wish(self.reason)}"


class HostsState(NamedTuple):
    """What the hosts feature publishes. It is defined here, because that feature imports this one."""

    runs: tuple[Run, ...] = ()  # Each has a `host`, and a `session` and an `id` that name it.
    problems: Mapping[str, str | None] = {}  # For each followed host, why it is out of reach, if it is.


class AgentsState(NamedTuple):
    """What the agents feature publishes."""

    runs: tuple[Run, ...] = ()  # Those of this machine, dismissed or not, the most urgent first.
    work: Mapping[str, WorkDone] = {}  # By local day, for the last week.
    terminals: Mapping[str, TerminalLocation] = {}  # By the run's id.
    limits: tuple[Limit, ...] = ()
    needs: tuple[Need, ...] = ()
    listed: tuple[Run, ...] = ()  # What the user sees: those of all machines, less the dismissed ones.
    remarks: Mapping[str, Item] = {}
    told: Mapping[NeedKey, str] = {}  # The occasion whose notification names each need.

    def told_on(self, occasion: str) -> list[Need]:
        return [need for need in self.needs if self.told.get(need.key) == occasion]


WANTS = {
    Reason.APPROVAL: "needs approval",
    Reason.QUESTION: "asks a question",
    Reason.ERROR: "failed",
    Reason.FINISHED: "finished",
}
_TOOL_WORDS = {"ExitPlanMode": "its plan", "run_shell_command": "a command", "exec_command": "a command"}


def tool_in_words(tool: str) -> str:
    """Return what to call a tool. That of an MCP server is named mcp__server__tool."""
    return _TOOL_WORDS.get(tool) or one_line(tool.removeprefix("mcp__").replace("__", " "), NAME_LENGTH)


def runs_at(
    sessions: Sessions,
    now: float,
    traces: Mapping[SessionKey, Trace] = {},
    unseen: Container[SessionKey] = (),
) -> tuple[Run, ...]:
    """Return the live runs, the most urgent first, and among equals the one longest in its state.

    An interrupt cannot be seen where the agent's file is unreadable, so there the time-outs apply although
    the process lives. A turn that has ended `unseen` by the user does not time out.
    """
    found: list[tuple[Run, Session, Trace]] = []
    for key, session in sessions.items():
        trace = traces.get(key, Trace())
        alive = bool(session.pid) and trace.status is not Status.UNREADABLE
        is_no_run = session.is_stub or trace.is_spare or trace.shown_job or _is_abandoned(session, sessions)
        if not is_no_run and (alive or abs(now - session.last_heard) < LISTED_SECONDS):
            run = _run_at(session, now, alive=alive, unseen=key in unseen or session.died)
            if trace.is_suspended and run.state is RunState.WORKING:
                run = run._replace(state=RunState.SUSPENDED)
            found.append((run, session, trace))
    all_sessions = [session for _, session, _ in found]
    named = (run._replace(name=_name_of(session, trace, all_sessions)) for run, session, trace in found)
    return tuple(sorted(named, key=_urgency))


def listed_runs(runs: Iterable[Run], sessions: Sessions) -> tuple[Run, ...]:
    """Return the runs that have reported since they were last dismissed, the most urgent first."""
    dismissed = {key: session.dismissed_at for key, session in sessions.items()}
    return tuple(sorted((run for run in runs if run.last_event > dismissed.get(run.key, -1)), key=_urgency))


def needs_of(runs: Sequence[Run], sessions: Sessions) -> Iterator[Need]:
    """Yield what the runs want. A request that has timed out is left out, but an ended turn is not."""
    for run in runs:
        if run.host and run.reason:
            yield Need(run, run.reason, run.since, run.since - (run.turn_began_at or run.since))
        session = None if run.host else sessions[run.key]
        if session and (reason := _reason_of(session)) and (run.is_blocked or not session.questions):
            since = session.questions[0].began if session.questions else session.turn_ended or session.since
            yield Need(run, reason, since, since - (session.work_began or since))


def _is_abandoned(session: Session, sessions: Sessions) -> bool:
    """Tell whether the session rests and its process has since gone on to another, as after `/new`."""
    later = (each.pid for each in sessions.values() if each.turn_began > session.last_event)
    may_be = adapter_of(session.agent).abandons_sessions and not session.is_under_way
    return may_be and session.pid is not None and session.pid in later


def _name_of(session: Session, trace: Trace, sessions: Sequence[Session]) -> str:
    """Return the name that the user gave a run, or else its project's, made unique among `sessions`."""
    name = session.project or agent_title(session.agent)
    branches = [other.branch for other in sessions if other.project == session.project]
    if trace.name or len(branches) == 1:
        return one_line(trace.name or name, NOTE_LENGTH)
    if session.branch and branches.count(session.branch) == 1:
        return f"{name} ({session.branch})"
    numbered = f"{name} {session.number}" if session.number > 1 else name
    return one_line(trace.twin_name, NOTE_LENGTH) or numbered


def _reason_of(session: Session) -> Reason | None:
    """Return why the session waited at its last event, however long ago that was."""
    if session.state is not RunState.WAITING:
        return None
    if session.questions:
        is_question = adapter_of(session.agent).is_question(session.questions[0].tool)
        return Reason.QUESTION if is_question else Reason.APPROVAL
    return Reason.ERROR if session.failed else Reason.FINISHED


def _run_at(session: Session, now: float, *, alive: bool, unseen: bool) -> Run:
    state, since = session.state_at(now, alive=alive, unseen=unseen)
    reason = _reason_of(session) if state is RunState.WAITING else None
    resets = session.rate_limit_resets
    limit_has_reset = resets is not None and now >= resets
    return Run(
        agent=session.agent,
        title=agent_title(session.agent),
        session=session.id,
        project=session.project,
        state=state,
        since=min(since, now),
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
        tool=(session.questions[0].tool or None) if reason is Reason.APPROVAL else None,
        folder=session.folder or None,
        turn_began_at=session.work_began if session.turn_began else None,
        died=session.died,
    )


def _urgency(run: Run) -> tuple[float, ...]:
    """Return a sort key: blocked runs, stuck ones, the others that wait, working ones, and idle ones last."""
    reason = list(Reason).index(run.reason) if run.reason else len(Reason)
    at_rest = (run.state is not RunState.WORKING) + (run.state is RunState.IDLE)
    return not run.is_blocked, not run.seems_stuck, reason, at_rest, run.since


def _why_stuck(calls: tuple[tuple[str, bool], ...]) -> str | None:
    """Describe the loop of failures that the latest calls are in, if they are in one."""
    failures = Counter(tool for tool, failed in calls if failed)
    if failures.total() < STUCK_FAILURES or not any(failed for _, failed in calls[-2:]):
        return None
    if shannon_entropy([tool for tool, _ in calls]) > STUCK_ENTROPY_BITS:
        return None
    tools = " and ".join(tool for tool, _ in failures.most_common(2))
    return f"{tools} failed {failures.total()} times in the last {len(calls)} calls"
