"""Turns agents' events into runs' states and finished tool calls, inferring the ends that no hook reports."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...activity import line_names
from ...activity.kinds import Activity, Kind, Outcome, Work
from ..cycle.trits import INTERRUPTED_TRIAD, NORMAL_TRIAD, RECOVERY_TRIAD
from .catalogue import work_of
from .entries import AgentEvent, Usage
from .runs import STUCK_WINDOW, Runs, RunState, Session, ToolCall, state_at

MAX_OPEN_CALLS = 32
EDIT_SECONDS = 3  # an edit that is still open this long before the next call has failed
LATE_NOTICE_SECONDS = 15
STATUS_LINE_LAG_SECONDS = 3

_ENDINGS = {
    line_names.CALL_SUCCEEDED: Outcome.OK,
    line_names.CALL_FAILED: Outcome.FAILED,
    line_names.CALL_INTERRUPTED: Outcome.INTERRUPTED,
}


class TrackedActivity(NamedTuple):
    """An activity to store, with the triad that it adds to the ledger."""

    activity: Activity
    triad: Sequence[int] = ()


def triad_for(outcome: Outcome, *, recovering: bool = False) -> Sequence[int]:
    if outcome is Outcome.INTERRUPTED:
        return INTERRUPTED_TRIAD
    return RECOVERY_TRIAD if recovering and outcome is Outcome.OK else NORMAL_TRIAD


def track_usage(runs: Runs, usage: Usage) -> list[TrackedActivity]:
    session = runs.sessions[usage.agent, usage.session] = _session_of(runs, usage)._replace(
        context_used=usage.context_used,
        rate_limit_used=usage.rate_limit_used,
        rate_limit_resets=usage.rate_limit_resets,
    )
    # No hook reports an answer, but Claude Code's status line is silent while a question is on screen.
    question = session.question
    asked_about = question and any(call.tool == question.tool for call in session.open_calls)
    if asked_about and usage.time - session.last_asked > STATUS_LINE_LAG_SECONDS:
        return track_event(runs, AgentEvent(*usage[:4], line_names.ANSWERED))
    return []


def track_event(runs: Runs, event: AgentEvent) -> list[TrackedActivity]:
    step = _Step(_session_of(runs, event), event)
    step.take()
    runs.sessions[event.agent, event.session] = step.session._replace(last_event=event.time)
    if event.what == line_names.SESSION_ENDED:
        del runs.sessions[event.agent, event.session]
    return step.tracked


def _session_of(runs: Runs, entry: AgentEvent | Usage) -> Session:
    time = entry.time
    known = runs.sessions.get((entry.agent, entry.session))
    if known is None:
        return Session(entry.agent, entry.session, entry.project, RunState.IDLE, time, time, time)
    return known._replace(project=entry.project or known.project, last_heard=time)


class _Step:
    """One event's effect on one session."""

    def __init__(self, session: Session, event: AgentEvent) -> None:
        self.session = session
        self.tracked: list[TrackedActivity] = []
        self._event = event
        self._call = ToolCall(event.call, event.tool, event.subagent, event.time)

    def take(self) -> None:
        match self._event.what:
            case line_names.CALL_BEGAN:
                self._begin_call()
            case line_names.CALL_SUCCEEDED | line_names.CALL_FAILED | line_names.CALL_INTERRUPTED:
                self._end_call(_ENDINGS[self._event.what])
            case line_names.ASKED | line_names.STILL_ASKING:
                self._ask()
            case line_names.ANSWERED:
                self._enter(RunState.WORKING)
            case line_names.PROMPTED:
                # A turn that ends well says so first.
                self._give_up(Outcome.INTERRUPTED, self._is_own)
                self.session = self.session._replace(recent_calls=())
                self._enter(RunState.WORKING)
            case line_names.TURN_ENDED:
                self._give_up(Outcome.FAILED, self._is_own)
                self._enter(RunState.WAITING)
            case line_names.TURN_INTERRUPTED:
                self._interrupt_turn()
            case line_names.AT_PROMPT:
                self._rest_at_prompt()
            case line_names.SESSION_BEGAN | line_names.SESSION_ENDED:
                self._give_up(Outcome.INTERRUPTED, lambda _: True)
                self._enter(RunState.IDLE)
            case _:
                pass

    def _begin_call(self) -> None:
        self._give_up_edits(begun_before=self._event.time - EDIT_SECONDS)
        calls = (*self.session.open_calls, self._call)
        self.session = self.session._replace(open_calls=calls[-MAX_OPEN_CALLS:])
        self._carry_on()

    def _end_call(self, outcome: Outcome) -> None:
        same = (call for call in self.session.open_calls if call[:3] == self._call[:3])
        call = next(same, None)
        if call:
            self._give_up_edits(begun_before=call.began)
        if self._call.id not in self.session.given_up:
            self._close(call or self._call, outcome)
        if outcome is Outcome.INTERRUPTED:
            self._enter(RunState.INTERRUPTED)
        else:
            self._carry_on()

    def _ask(self) -> None:
        if self._event.what == line_names.ASKED:
            self.session = self.session._replace(last_asked=self._event.time)
        elif 0 <= self._event.time - self.session.last_asked < LATE_NOTICE_SECONDS:
            return  # about a question that is known already, and may have been answered
        self._enter(RunState.WAITING, question=self._call)

    def _interrupt_turn(self) -> None:
        between_calls = not self.session.open_calls and self.session.state is not RunState.INTERRUPTED
        self._give_up(Outcome.INTERRUPTED, lambda _: True)
        self.session = self.session._replace(recovering=True)
        self._enter(RunState.INTERRUPTED, triad=INTERRUPTED_TRIAD if between_calls else ())

    def _rest_at_prompt(self) -> None:
        if self.session.question or self.session.state is RunState.INTERRUPTED:
            return
        cancelled = any(map(self._is_own, self.session.open_calls))
        self._give_up(Outcome.INTERRUPTED, self._is_own)
        self._enter(RunState.INTERRUPTED if cancelled else RunState.WAITING)

    def _carry_on(self) -> None:
        """Back to work, unless this call runs beside an open question or behind a finished turn."""
        question = self.session.question
        if question:
            asked_about = [call for call in self.session.open_calls if call.tool == question.tool]
            beside = (
                self._event.what != line_names.CALL_BEGAN and asked_about and self._call.tool != question.tool
            )
            if beside or (question.tool and not self._is_own(question)):
                return
        elif self._event.subagent and self.session.state is RunState.WAITING:
            return
        self._enter(RunState.WORKING)

    def _is_own(self, call: ToolCall) -> bool:
        return call.subagent == self._event.subagent

    def _give_up_edits(self, begun_before: float) -> None:
        """Edits run one at a time, and one that fails its checks fires no hook."""
        self._give_up(
            Outcome.FAILED,
            lambda call: (
                self._is_own(call) and call.began < begun_before and work_of(call.tool) is Work.GENERATIVE
            ),
        )

    def _give_up(self, outcome: Outcome, applies: Callable[[ToolCall], bool]) -> None:
        for call in filter(applies, self.session.open_calls):
            self._close(call, outcome)
            if call.id:
                given_up = (*self.session.given_up, call.id)
                self.session = self.session._replace(given_up=given_up[-MAX_OPEN_CALLS:])

    def _close(self, call: ToolCall, outcome: Outcome) -> None:
        session = self.session
        activity = self._activity(Kind.TOOL, call.tool)._replace(outcome=outcome, work=work_of(call.tool))
        self.tracked.append(TrackedActivity(activity, triad_for(outcome, recovering=session.recovering)))
        self.session = session._replace(
            open_calls=tuple(other for other in session.open_calls if other is not call),
            recent_calls=(*session.recent_calls, (call.tool, outcome is Outcome.FAILED))[-STUCK_WINDOW:],
            recovering=session.recovering if outcome is Outcome.FAILED else outcome is Outcome.INTERRUPTED,
        )

    def _enter(self, state: RunState, question: ToolCall | None = None, triad: Sequence[int] = ()) -> None:
        if state is not state_at(self.session, self._event.time)[0]:
            self.session = self.session._replace(since=self._event.time)
            self.tracked.append(TrackedActivity(self._activity(Kind.STATE, state.value), triad))
        self.session = self.session._replace(state=state, question=question)

    def _activity(self, kind: Kind, name: str) -> Activity:
        return Activity(
            self._event.time, kind, name, self.session.project, self.session.agent, self.session.id
        )
