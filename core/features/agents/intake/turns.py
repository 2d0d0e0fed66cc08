"""One event's effect on a session: its turn, calls, questions and subagents."""

from collections.abc import Callable, Sequence
from itertools import filterfalse
from typing import NamedTuple

from ....activity import line_names
from ....activity.kinds import Activity, Kind, Outcome, Work
from ...cycle.trits import INTERRUPTED_TRIAD, NORMAL_TRIAD, RECOVERY_TRIAD
from ..catalogue import work_of
from ..runs import QUESTION_TOOLS, STUCK_WINDOW
from ..sessions import RunState, Session, ToolCall, state_at
from ..spool_entries import AgentEvent

MAX_OPEN_CALLS = 32
EDIT_SECONDS = 3  # an edit that is still open this long before the next call has failed
LATE_NOTICE_SECONDS = 15

_DELEGATING_TOOLS = ("agent", "task")  # open for as long as a subagent runs in the foreground
_ENDINGS = {
    line_names.CALL_SUCCEEDED: Outcome.OK,
    line_names.CALL_FAILED: Outcome.FAILED,
    line_names.CALL_INTERRUPTED: Outcome.INTERRUPTED,
}
_SUBAGENT_ENDINGS = {
    line_names.SUBAGENT_ENDED: Outcome.FAILED,
    line_names.TURN_ENDED: Outcome.FAILED,
    line_names.TURN_INTERRUPTED: Outcome.INTERRUPTED,
    line_names.SESSION_ENDED: Outcome.INTERRUPTED,
}


class TrackedActivity(NamedTuple):
    """An activity to store, with the triad that it adds to the ledger."""

    activity: Activity
    triad: Sequence[int] = ()


def triad_for(outcome: Outcome, *, recovering: bool = False) -> Sequence[int]:
    if outcome is Outcome.INTERRUPTED:
        return INTERRUPTED_TRIAD
    return RECOVERY_TRIAD if recovering and outcome is Outcome.OK else NORMAL_TRIAD


def _asks(call: ToolCall) -> bool:
    return call.tool.lower() in QUESTION_TOOLS


class SessionStep:
    """The main turn and each subagent end only what is their own. Ends that no hook reports are inferred."""

    def __init__(self, session: Session, event: AgentEvent) -> None:
        self.session = session
        self.tracked: list[TrackedActivity] = []
        self._event = event
        self._call = ToolCall(event.call, event.tool, event.subagent, event.time)
        self._triad: Sequence[int] = ()  # for the change of state
        self._state_before = state_at(session, event.time, alive=bool(session.pid))[0]

    def take(self) -> None:
        what, session = self._event.what, self.session
        match what:
            case line_names.VISITED:
                ended = session.turn_ended or session.since
                if session.state is not RunState.WAITING or session.questions or self._event.time < ended:
                    return
                self._set_turn(RunState.IDLE)
            case line_names.PROCESS_LOST:
                session.pid, session.start_ticks, session.trace_file, session.has_trace = None, "", "", False
                return
            case line_names.CALL_BEGAN:
                self._begin_call()
            case line_names.CALL_SUCCEEDED | line_names.CALL_FAILED | line_names.CALL_INTERRUPTED:
                self._end_call(_ENDINGS[what])
            case line_names.ASKED | line_names.STILL_ASKING:
                self._ask()
            case line_names.ANSWERED:
                self._drop_questions(lambda _: True)
            case line_names.SUBAGENT_BEGAN:
                if self._event.subagent and not self._is_delegating():
                    subagents = dict.fromkeys((*session.subagents, self._event.subagent))
                    session.subagents = tuple(subagents)[-MAX_OPEN_CALLS:]
            case _ if self._event.subagent:
                if what in _SUBAGENT_ENDINGS:
                    self._end_subagents(_SUBAGENT_ENDINGS[what], self._is_own)
            case _:
                self._take_in_main_turn(what)
        self._settle()

    def _take_in_main_turn(self, what: str) -> None:
        match what:
            case line_names.PROMPTED:
                # A turn that ends well says so first.
                self._end_turn(Outcome.INTERRUPTED, RunState.IDLE)
                self.session.recent_calls = ()
                self._set_turn(RunState.WORKING)
            case line_names.TURN_ENDED:
                self._end_turn(Outcome.FAILED, RunState.WAITING)
                self.session.failed, self.session.turn_ended = self._event.tool == line_names.ERROR, None
            case line_names.TURN_INTERRUPTED:
                self._interrupt_turn()
            case line_names.ALL_STOPPED:
                if self.session.turn is RunState.WORKING or self.session.questions:
                    self._interrupt_turn()
                self._end_subagents(Outcome.INTERRUPTED, lambda _: True)
            case line_names.AT_PROMPT:
                self._rest_at_prompt()
            case line_names.SESSION_BEGAN | line_names.SESSION_ENDED:
                self._end_turn(Outcome.INTERRUPTED, RunState.IDLE)
                self._end_subagents(Outcome.INTERRUPTED, lambda _: True)
            case _:
                pass

    def _begin_call(self) -> None:
        # A call that begins again was approved.
        if not (self._call.id and self._open(self._call)):
            self._give_up_edits(begun_before=self._event.time - EDIT_SECONDS)
            self.session.open_calls = (*self.session.open_calls, self._call)[-MAX_OPEN_CALLS:]
        # The next call is all that follows a refusal, while a question's own call ends with its answer.
        self._drop_questions(lambda each: self._is_own(each) and not (_asks(each) and self._open(each)))
        self._carry_on()
        if _asks(self._call):
            self._add_question(self._call)

    def _end_call(self, outcome: Outcome) -> None:
        call = self._open(self._call)
        if call:
            self._give_up_edits(begun_before=call.began)
        if self._call.id not in self.session.given_up:
            self._close(call or self._call, outcome)
        stopped = outcome is Outcome.INTERRUPTED
        self._drop_questions(
            lambda each: (
                self._is_own(each) and (stopped or each[:3] == self._call[:3] or not self._open(each))
            )
        )
        if stopped and not self._event.subagent:
            self._set_turn(RunState.INTERRUPTED)
        elif not (self._call.id and self._call.id in self.session.given_up and self.session.turn_ended):
            self._carry_on()  # but the late end of a call does not reopen its turn

    def _ask(self) -> None:
        session, call = self.session, self._call
        if self._event.what == line_names.ASKED:
            session.last_asked = self._event.time
        elif session.questions or (
            not call.tool and 0 <= self._event.time - session.last_asked < LATE_NOTICE_SECONDS
        ):
            return  # about a question that is known already, and may have been answered
        elif call.id and self._open(call):  # the last request after all, so it is not told again
            call = call._replace(began=session.last_asked or call.began)
        # A request seldom names its call, and a notification not even its tool or subagent.
        meant = [each for each in session.open_calls if not call.tool or each[1:3] == call[1:3]]
        if meant and not call.id:
            call = meant[-1]._replace(began=call.began)
        if not call.subagent and not session.subagents:
            self._carry_on()
        self._add_question(call)

    def _interrupt_turn(self) -> None:
        if not self.session.open_calls and self.session.state is not RunState.INTERRUPTED:
            self._triad = INTERRUPTED_TRIAD
        self._end_turn(Outcome.INTERRUPTED, RunState.INTERRUPTED)
        self.session.recovering = True

    def _rest_at_prompt(self) -> None:
        """It also comes a minute after a turn that is known to have ended, and is then no news."""
        session = self.session
        if not session.questions and (session.turn is RunState.WORKING or not session.turn_began):
            cancelled = any(map(self._is_own, session.open_calls))
            self._end_turn(Outcome.INTERRUPTED, RunState.INTERRUPTED if cancelled else RunState.WAITING)

    def _carry_on(self) -> None:
        """A subagent's work is the main turn's only in a session that was first met half-way."""
        if not self._event.subagent or not (self.session.turn_began or self.session.subagents):
            self._set_turn(RunState.WORKING)

    def _set_turn(self, state: RunState) -> None:
        session = self.session
        if not session.turn_began or (state is RunState.WORKING and session.turn is not state):
            session.turn_began = self._event.time
        session.turn, session.failed = state, False

    def _end_turn(self, outcome: Outcome, state: RunState) -> None:
        """A subagent in the foreground ends with the call that waits for it."""
        background = self.session.subagents if self._is_delegating() else None

        def ends(call: ToolCall) -> bool:
            return not call.subagent or (background is not None and call.subagent not in background)

        self._give_up(outcome, ends)
        self._drop_questions(ends)
        self._set_turn(state)

    def _end_subagents(self, outcome: Outcome, applies: Callable[[ToolCall], bool]) -> None:
        self._give_up(outcome, applies)
        self._drop_questions(applies)
        left = (each for each in self.session.subagents if not applies(self._call._replace(subagent=each)))
        self.session.subagents = tuple(left)

    def _add_question(self, call: ToolCall) -> None:
        questions = self.session.questions
        if not any(each[:3] == call[:3] for each in questions):
            named = (each for each in questions if each.tool)
            self.session.questions = (*named, call)[-MAX_OPEN_CALLS:]

    def _drop_questions(self, applies: Callable[[ToolCall], object]) -> None:
        self.session.questions = tuple(filterfalse(applies, self.session.questions))

    def _open(self, call: ToolCall) -> ToolCall | None:
        return next((each for each in self.session.open_calls if each[:3] == call[:3]), None)

    def _is_own(self, call: ToolCall) -> bool:
        return call.subagent == self._event.subagent

    def _is_delegating(self) -> bool:
        return any(not c.subagent and c.tool.lower() in _DELEGATING_TOOLS for c in self.session.open_calls)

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
                self.session.given_up = (*self.session.given_up, call.id)[-MAX_OPEN_CALLS:]

    def _close(self, call: ToolCall, outcome: Outcome) -> None:
        session = self.session
        activity = self._activity(Kind.TOOL, call.tool)._replace(outcome=outcome, work=work_of(call.tool))
        self.tracked.append(TrackedActivity(activity, triad_for(outcome, recovering=session.recovering)))
        session.open_calls = tuple(other for other in session.open_calls if other is not call)
        session.recent_calls = (*session.recent_calls, (call.tool, outcome is Outcome.FAILED))[-STUCK_WINDOW:]
        if outcome is not Outcome.FAILED:
            session.recovering = outcome is Outcome.INTERRUPTED

    def _settle(self) -> None:
        """The run's state, from the main turn's and the subagents'."""
        session, time = self.session, self._event.time
        helped = session.subagents or any(call.subagent for call in session.open_calls)
        state = RunState.WORKING if helped and not session.failed else session.turn
        under_way = state is RunState.WORKING or session.questions
        state = RunState.WAITING if session.questions else state
        question = next(iter(session.questions), None)
        if state is not self._state_before:
            self.tracked.append(TrackedActivity(self._activity(Kind.STATE, state.value), self._triad))
        if state is not self._state_before or bool(question) != bool(session.question):
            session.since = time
        was_under_way = session.state is RunState.WORKING or session.question
        if (under_way and not was_under_way) or not session.work_began:
            session.work_began = time
        if under_way:
            session.turn_ended = None
        elif state is not RunState.IDLE:
            session.turn_ended = session.turn_ended or time
        session.state, session.question, session.last_event = state, question, time

    def _activity(self, kind: Kind, name: str) -> Activity:
        return Activity(
            self._event.time, kind, name, self.session.project, self.session.agent, self.session.id
        )
