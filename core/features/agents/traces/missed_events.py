"""The events that no hook reported, from where a run's trace is ahead of its session."""

from collections.abc import Iterator

from ....activity import line_names
from ..sessions import RunState, Session, ToolCall
from ..spool_entries import AgentEvent, SpoolEntry, Usage
from .reading import Status, Trace

_HOOK_LAG_SECONDS = 1  # a hook can report a question just after Esc has closed it


def missed_entries(session: Session, trace: Trace, now: float) -> Iterator[SpoolEntry]:
    """Once they are taken in, the same trace gives none."""

    def event(time: float, what: str, *call: str) -> AgentEvent:
        return AgentEvent(max(min(time, now), session.last_event), *session.key, "", what, *call)

    if trace.usage_at > session.usage_at:
        fullest = max(trace.limits, key=lambda limit: limit.used, default=None)
        figures = (fullest.used, fullest.resets) if fullest else ()
        yield Usage(trace.usage_at, session.agent, session.id, "", trace.context_used, *figures)
        yield from trace.limits
    if trace.pid != session.pid:  # it was resumed in another process
        return
    if session.pid and trace.has_ended:
        yield event(trace.status_at, line_names.SESSION_ENDED)
    elif session.pid and not trace.is_of_process(session):
        yield event(0, line_names.PROCESS_LOST)
    elif missed := _missed_event(session, trace.status, trace.status_at):
        yield event(trace.status_at, *missed)


def _missed_event(session: Session, status: Status | None, at: float) -> tuple[str, ...]:
    asked_at = max((question.began for question in session.questions), default=None)
    in_turn = session.turn is RunState.WORKING and at > session.turn_began
    is_latest = session.state is RunState.WORKING and at > session.last_event
    match status:
        case Status.BUSY if asked_at and at > asked_at:
            return (line_names.ANSWERED,)
        case Status.APPROVAL if is_latest:
            return (line_names.ASKED,)
        case Status.APPROVAL if session.state is RunState.WORKING and (call := _asked_about(session, at)):
            return line_names.STILL_ASKING, call.tool, call.id, call.subagent
        case Status.QUESTION if is_latest:
            return line_names.ASKED, line_names.ELICITATION
        case Status.IDLE if (
            at > max(session.turn_began, asked_at - _HOOK_LAG_SECONDS) if asked_at else in_turn or is_latest
        ):
            return (line_names.ALL_STOPPED,)
        case Status.INTERRUPTED if in_turn:
            return (line_names.TURN_INTERRUPTED,)
        case Status.FAILED if in_turn:
            return line_names.TURN_ENDED, line_names.ERROR
        case _:
            return ()


def _asked_about(session: Session, at: float) -> ToolCall | None:
    """To the hooks, a call that runs beside an open request looks like the one after a refusal."""
    before = min(session.last_asked, at + _HOOK_LAG_SECONDS)
    return next((call for call in reversed(session.open_calls) if call.id and call.began <= before), None)
