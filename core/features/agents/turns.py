"""Applies an event to its session: to the main turn, the tool calls, the questions and the subagents."""

from collections.abc import Callable, Sequence
from itertools import count, filterfalse
from typing import NamedTuple

from msgspec.structs import replace

from ...activity.kinds import Activity, Kind, Outcome, Work
from ...agents.adapter import adapter_of
from ...agents.events import ELICITATION, EventKind
from ...agents.reports import AgentEvent, Usage
from ...system.identity import pid_namespace
from ..cycle.awareness import INTERRUPTED_TRIAD, NORMAL_TRIAD, RECOVERY_TRIAD
from .runs import STUCK_WINDOW
from .sessions import RunState, Session, Sessions, ToolCall

MAX_OPEN_CALLS = 32
LATE_NOTICE_SECONDS = 15
_ECHO_SECONDS = 2  # So long after Esc, the end of an unknown call is that of the cancelled one.

_CALL_ENDINGS = {
    EventKind.CALL_SUCCEEDED: Outcome.OK,
    EventKind.CALL_FAILED: Outcome.FAILED,
    EventKind.CALL_INTERRUPTED: Outcome.INTERRUPTED,
}
# These only repeat what is known, so they do not bring back a dismissed run.
_NO_NEWS = (EventKind.AT_PROMPT, EventKind.VISITED, EventKind.PROCESS_FOUND, EventKind.PROCESS_LOST)
_TURN_ENDINGS = (EventKind.TURN_ENDED, EventKind.TURN_FAILED)

_Test = Callable[[ToolCall], object]


class TrackedActivity(NamedTuple):
    """An activity to store, with the triad that it adds to the ledger."""

    activity: Activity
    triad: Sequence[int] = ()


def triad_for(outcome: Outcome, *, recovering: bool = False) -> Sequence[int]:
    if outcome is Outcome.INTERRUPTED:
        return INTERRUPTED_TRIAD
    return RECOVERY_TRIAD if recovering and outcome is Outcome.OK else NORMAL_TRIAD


def apply_usage(sessions: Sessions, usage: Usage) -> bool:
    """Note how much of its context and of its fullest limit a session has used. Tell if that limit moved."""
    session = sessions.setdefault((usage.agent, usage.session), _new_session(usage))
    _set_project(sessions, session, session.project or usage.project)
    # Usage with no project was read from the agent's own file, and may be older than the last hook.
    session.last_heard = usage.time if usage.project else max(usage.time, session.last_heard)
    session.usage_at, session.context_used = usage.time, usage.context_used
    fullest = max(usage.limits, key=lambda limit: limit.used, default=None)
    before = session.rate_limit_used, session.rate_limit_resets
    session.rate_limit_used, session.rate_limit_resets = fullest and fullest.used, fullest and fullest.resets
    return before != (session.rate_limit_used, session.rate_limit_resets)


def apply_event(sessions: Sessions, event: AgentEvent) -> list[TrackedActivity]:
    """Change the event's session, and return the calls that have ended and any change of state."""
    session = sessions.get(key := (event.agent, event.session))
    if session is None or session.ended:
        is_over = event.what in (EventKind.VISITED, EventKind.SUBAGENT_ENDED)
        if is_over or (session and session.has_overtaken(event)):
            return []
        session = sessions[key] = _new_session(event)
    if event.what is EventKind.DISMISSED:
        session.dismissed_at = max(event.time, session.last_event)
        return []
    session.last_heard = session.last_heard if event.what is EventKind.PROCESS_FOUND else event.time
    if session.dismissed_at:
        is_old = event.what in _NO_NEWS or (event.what is EventKind.STILL_ASKING and session.questions)
        session.dismissed_at = max(event.time, session.dismissed_at) if is_old else 0
    if event.project and not (event.subagent and session.project):
        _set_project(sessions, session, event.project)
    if event.what is EventKind.SESSION_BEGAN and adapter_of(event.agent).shares_a_daemon:
        session.pid = None  # It may have been resumed in another terminal.
    has_just_ended = event.pid == session.pid and not event.start_ticks  # Its last hook may outlive it.
    if event.pid and event.pid_namespace == pid_namespace() and not has_just_ended:
        session.pid, session.start_ticks = event.pid, event.start_ticks
    if event.trace_file:
        session.trace_file, session.has_trace = event.trace_file, event.has_trace
        session.account = event.account
    if event.folder:
        session.folder, session.repository, session.branch = event.folder, event.repository, event.branch
    was_seen_dead = session.died and event.what is EventKind.VISITED
    if was_seen_dead or (event.what is EventKind.SESSION_ENDED and not event.subagent):
        del sessions[key]
        if event.order:
            sessions[key] = replace(_new_session(event), ended=True, orders={"": event.order})
    return _SessionChange(session, event).apply()


def _new_session(entry: AgentEvent | Usage) -> Session:
    return Session(entry.agent, entry.session, since=entry.time, last_event=entry.time, last_heard=entry.time)


def _set_project(sessions: Sessions, session: Session, project: str) -> None:
    """Put a session in a project, with the lowest number that is free there."""
    if project != session.project:
        taken = {other.number for other in sessions.values() if other.project == project}
        session.project, session.number = project, next(n for n in count(1) if n not in taken)


class _SessionChange:
    """Applies one event to its session.

    The main turn and each subagent end only their own calls and questions. Many calls end without a hook,
    so their end is inferred from the event that comes next. Hooks that run in the background may overtake
    each other, and an event that comes late never undoes a later one.
    """

    def __init__(self, session: Session, event: AgentEvent) -> None:
        self.session, self.event = session, event
        self._adapter = adapter_of(event.agent)
        self._call = ToolCall(event.call, event.tool, event.subagent, event.time)
        self._tracked: list[TrackedActivity] = []
        self._triad: Sequence[int] = ()  # For the change of state.
        self._state_before, _ = session.state_at(event.time, alive=bool(session.pid))
        self._was_asking = bool(session.questions)
        self._was_under_way = session.is_under_way
        self._is_late = session.has_overtaken(event)

    def apply(self) -> list[TrackedActivity]:
        session, event = self.session, self.event
        if event.what is EventKind.PROCESS_LOST:
            self._forget_process()
        elif event.order and not self._is_late:
            session.orders = dict([*session.orders.items(), (event.subagent, event.order)][-MAX_OPEN_CALLS:])
        if self._is_news():
            self._change()
            self._update_state()
        return self._tracked

    def _change(self) -> None:
        session, event = self.session, self.event
        match event.what:
            case EventKind.BUSY_BEGAN | EventKind.BUSY_ENDED:
                session.busy = event.what is EventKind.BUSY_BEGAN
            case EventKind.CALL_BEGAN:
                self._begin_call()
            case what if what in _CALL_ENDINGS:
                self._end_call(_CALL_ENDINGS[what])
            case EventKind.ASKED | EventKind.STILL_ASKING:
                self._ask()
            case EventKind.ANSWERED:
                session.questions = ()
            case EventKind.SUBAGENT_BEGAN if event.subagent and not self._is_delegating():
                subagents = dict.fromkeys((*session.subagents, event.subagent))
                session.subagents = tuple(subagents)[-MAX_OPEN_CALLS:]
            case _ if not event.subagent:
                self._change_main_turn()
            case EventKind.SUBAGENT_ENDED | EventKind.TURN_ENDED | EventKind.TURN_FAILED:
                self._end_subagent(Outcome.FAILED)
            case EventKind.TURN_INTERRUPTED | EventKind.SESSION_ENDED:
                self._end_subagent(Outcome.INTERRUPTED)
            case _:
                pass

    def _is_news(self) -> bool:
        """Tell whether the event can change the state. One that was overtaken seldom does."""
        session, what = self.session, self.event.what
        if what is EventKind.VISITED:
            is_waiting = session.state is RunState.WAITING and not session.questions
            return is_waiting and self.event.time >= (session.turn_ended or session.since)
        if what is EventKind.STILL_ASKING and self._call.tool == ELICITATION and session.has_trace:
            return session.is_under_way  # At rest, it only passes on the need of a job in the background.
        if not self._is_late:
            return what not in (EventKind.PROCESS_FOUND, EventKind.PROCESS_LOST)
        if what is EventKind.ASKED:
            return bool(session.questions) or any(call.tool == self._call.tool for call in session.open_calls)
        if what in _TURN_ENDINGS:
            return session.turn is not RunState.WORKING
        return what in _CALL_ENDINGS or (what is EventKind.CALL_BEGAN and session.is_under_way)

    def _forget_process(self) -> None:
        session = self.session
        session.pid, session.start_ticks, session.trace_file = None, "", ""
        session.has_trace = session.busy = False

    def _change_main_turn(self) -> None:
        session, what = self.session, self.event.what
        reports_each_rest = self._adapter.reports_each_rest
        same_turn = reports_each_rest and session.turn is RunState.WORKING and not session.questions
        is_at_rest = reports_each_rest and what is EventKind.AT_PROMPT
        in_turn = session.turn is RunState.WORKING or session.questions
        if what is EventKind.VISITED:
            self._set_turn(RunState.IDLE)
        elif what is EventKind.DIED:
            self._end_turn(Outcome.INTERRUPTED, RunState.WAITING)
            self._forget_process()
            session.failed = session.died = True
        elif what is EventKind.PROMPTED and not same_turn:
            self._end_turn(Outcome.INTERRUPTED, RunState.IDLE)  # A turn that ends well has said so already.
            session.recent_calls = ()
            self._set_turn(RunState.WORKING)
        elif what in _TURN_ENDINGS:
            if (going_on := self.event.background) is not None:
                session.subagents = going_on
                self._end(Outcome.FAILED, lambda call: call.subagent and call.subagent not in going_on)
            self._end_turn(Outcome.FAILED, RunState.WAITING)
            session.failed, session.turn_ended = what is EventKind.TURN_FAILED, None
        elif what is EventKind.TURN_INTERRUPTED or (
            in_turn and (is_at_rest or what is EventKind.ALL_STOPPED)
        ):
            if not session.open_calls and session.state is not RunState.INTERRUPTED:
                self._triad = INTERRUPTED_TRIAD
            self._end_turn(Outcome.INTERRUPTED, RunState.INTERRUPTED)
            session.recovering = True
        elif what in (EventKind.SESSION_BEGAN, EventKind.SESSION_ENDED):
            self._end_turn(Outcome.INTERRUPTED, RunState.IDLE)
        # This also comes a minute after a turn that is known to have ended, and is then no news.
        elif what is EventKind.AT_PROMPT and not (session.questions or session.busy or is_at_rest):
            cancelled = any(map(self._is_own, session.open_calls))
            if session.turn is RunState.WORKING or not session.turn_began:
                self._end_turn(Outcome.INTERRUPTED, RunState.INTERRUPTED if cancelled else RunState.WAITING)
        if what in (EventKind.ALL_STOPPED, EventKind.SESSION_BEGAN, EventKind.SESSION_ENDED, EventKind.DIED):
            self._end(Outcome.INTERRUPTED, lambda _: True)
            session.subagents = ()

    def _begin_call(self) -> None:
        if self.event.order and self._call.id in self.session.given_up:  # Its end has overtaken it.
            return
        if not (self._call.id and self._find_open(self._call)):  # A call that begins again was approved.
            self.session.open_calls = (*self.session.open_calls, self._call)[-MAX_OPEN_CALLS:]
        if self._is_late and self.session.questions:  # The request may be for this very call.
            return
        # A new call means that an earlier request was refused. A question stays until its own call ends.
        is_question = self._adapter.is_question
        self._drop_questions(lambda q: self._is_own(q) and not (is_question(q.tool) and self._find_open(q)))
        self._resume_turn()
        if is_question(self._call.tool):
            self._add_question(self._call)

    def _end_call(self, outcome: Outcome) -> None:
        call, was_given_up = self._find_open(self._call), self._call.id in self.session.given_up
        if not was_given_up:
            self._close(call or self._call, outcome)
        if self.event.order and not call:
            self._remember_end(self._call)
        stopped = outcome is Outcome.INTERRUPTED
        self._drop_questions(
            lambda q: self._is_own(q) and (stopped or q.is_same(self._call) or not self._find_open(q))
        )
        after_escape = self.session.turn is RunState.INTERRUPTED and not call
        is_echo = after_escape and self.event.time - self.session.last_event < _ECHO_SECONDS
        if stopped and not (self.event.subagent or self._is_late):
            self._set_turn(RunState.INTERRUPTED)
        elif not (is_echo or self._is_late or (was_given_up and self.session.turn_ended)):
            self._resume_turn()

    def _ask(self) -> None:
        """Add the request or question that the event reports, tied to the open call that it is about."""
        session, call = self.session, self._call
        is_echo = not call.tool and 0 <= call.began - session.last_asked < LATE_NOTICE_SECONDS
        if self.event.what is EventKind.ASKED:
            session.last_asked = call.began
        elif session.questions or is_echo:
            return  # It is about a request that is known already, and may have been answered.
        elif call.id and self._find_open(call):  # The last request is still open, so it keeps its time.
            call = call._replace(began=session.last_asked or call.began)
        # A request seldom names its call, and a notification not even its tool or subagent.
        meant = [c for c in session.open_calls if not call.tool or (c.tool == call.tool and self._is_own(c))]
        if meant and not call.id:
            call = meant[-1]._replace(began=call.began)
        if not call.subagent and not session.subagents:
            self._resume_turn()
        self._add_question(call)

    def _resume_turn(self) -> None:
        """Mark the main turn as working. A subagent does so only in a session that was met half-way."""
        if not self.event.subagent or not (self.session.turn_began or self.session.subagents):
            self._set_turn(RunState.WORKING)

    def _set_turn(self, state: RunState) -> None:
        session = self.session
        if not session.turn_began or (state is RunState.WORKING and session.turn is not state):
            session.turn_began = self.event.time
        session.turn, session.failed, session.died = state, False, False

    def _end_turn(self, outcome: Outcome, state: RunState) -> None:
        """End the main turn's calls, and those of the foreground subagents that it was waiting for."""
        waited, background = self._is_delegating(), self.session.subagents
        self._end(outcome, lambda call: not call.subagent or (waited and call.subagent not in background))
        self._set_turn(state)

    def _end_subagent(self, outcome: Outcome) -> None:
        self._end(outcome, self._is_own)
        self.session.subagents = tuple(each for each in self.session.subagents if each != self.event.subagent)

    def _end(self, outcome: Outcome, applies: _Test) -> None:
        """End the calls and questions that pass the test. If a hook reports one later, it is not counted."""
        for call in filter(applies, self.session.open_calls):
            self._close(call, outcome)
            self._remember_end(call)
        self._drop_questions(applies)

    def _add_question(self, call: ToolCall) -> None:
        """Add a question unless it is known. It replaces any whose tool was not named."""
        if not any(map(call.is_same, self.session.questions)):
            named = (each for each in self.session.questions if each.tool)
            self.session.questions = (*named, call)[-MAX_OPEN_CALLS:]

    def _drop_questions(self, applies: _Test) -> None:
        self.session.questions = tuple(filterfalse(applies, self.session.questions))

    def _find_open(self, call: ToolCall) -> ToolCall | None:
        return next(filter(call.is_same, self.session.open_calls), None)

    def _is_own(self, call: ToolCall) -> bool:
        """Tell whether the call is of the subagent, or the main turn, that sent this event."""
        return call.subagent == self.event.subagent

    def _is_delegating(self) -> bool:
        """Tell whether the main turn waits for a subagent in the foreground."""
        tools = (call.tool.lower() for call in self.session.open_calls if not call.subagent)
        return not self._adapter.delegating_tools.isdisjoint(tools)

    def _remember_end(self, call: ToolCall) -> None:
        if call.id:
            self.session.given_up = (*self.session.given_up, call.id)[-MAX_OPEN_CALLS:]

    def _close(self, call: ToolCall, outcome: Outcome) -> None:
        """Store the call's end, with its side of the energy balance. An MCP tool is mcp__server__name."""
        session, name = self.session, call.tool.rpartition("__")[2].lower()
        work = Work.CONSUMPTIVE if name in self._adapter.read_tools else Work.NEITHER
        work = Work.GENERATIVE if name in self._adapter.edit_tools else work
        activity = self._activity(Kind.TOOL, call.tool)._replace(outcome=outcome, work=work)
        self._tracked.append(TrackedActivity(activity, triad_for(outcome, recovering=session.recovering)))
        session.open_calls = tuple(other for other in session.open_calls if other is not call)
        session.recent_calls = (*session.recent_calls, (call.tool, outcome is Outcome.FAILED))[-STUCK_WINDOW:]
        if outcome is not Outcome.FAILED:
            session.recovering = outcome is Outcome.INTERRUPTED

    def _update_state(self) -> None:
        """Derive the session's state from its main turn, subagents and file, and note when it changed."""
        session, time = self.session, self.event.time
        goes_on = session.busy or session.subagents or any(call.subagent for call in session.open_calls)
        state = RunState.WORKING if goes_on and not session.failed else session.turn
        session.state = state = RunState.WAITING if session.questions else state
        session.last_event = time
        if state is not self._state_before:
            self._tracked.append(TrackedActivity(self._activity(Kind.STATE, state.value), self._triad))
        if state is not self._state_before or bool(session.questions) != self._was_asking:
            session.since = time
        if (session.is_under_way and not self._was_under_way) or not session.work_began:
            session.work_began = time
        if session.is_under_way:
            session.turn_ended = None
        elif state is not RunState.IDLE:
            session.turn_ended = session.turn_ended or time

    def _activity(self, kind: Kind, name: str) -> Activity:
        time, session = self.event.time, self.session
        return Activity(time, kind, name, session.project, *session.key, repository=session.repository)
