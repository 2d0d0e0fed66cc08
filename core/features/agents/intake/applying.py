"""Applies each kind of spool entry to its session."""

from ....activity import line_names
from ..runs import Runs
from ..sessions import RunState, Session
from ..spool_entries import AgentEvent, BackgroundList, RunDetails, Usage
from .turns import SessionStep, TrackedActivity

STATUS_LINE_LAG_SECONDS = 3


def apply_usage(runs: Runs, usage: Usage) -> list[TrackedActivity]:
    session = runs.sessions[usage.agent, usage.session] = _session_of(runs, usage)._replace(
        context_used=usage.context_used,
        rate_limit_used=usage.rate_limit_used,
        rate_limit_resets=usage.rate_limit_resets,
        usage_at=usage.time,
    )
    # No hook reports an answer, but Claude Code's status line is silent while a question is on screen.
    question = None if session.has_trace else session.question
    asked_about = question and any(call.tool == question.tool for call in session.open_calls)
    if asked_about and usage.time - session.last_asked > STATUS_LINE_LAG_SECONDS:
        return apply_event(runs, AgentEvent(*usage[:4], line_names.ANSWERED))
    return []


def apply_details(runs: Runs, details: RunDetails) -> None:
    session = _session_of(runs, details)
    given = {name: value for name, value in details._asdict().items() if name in RunDetails._fields[3:]}
    if not details.pid:
        given |= {"pid": session.pid, "start_ticks": session.start_ticks}
    if not details.trace_file:
        given |= {"trace_file": session.trace_file, "has_trace": session.has_trace}
    if not details.folder:
        given |= {"folder": session.folder, "repository": session.repository, "branch": session.branch}
    runs.sessions[session.key] = session._replace(**given)


def apply_background(runs: Runs, background: BackgroundList) -> list[TrackedActivity]:
    """The list is whole, so any other subagent has ended."""
    session = _session_of(runs, background)
    runs.sessions[session.key] = session._replace(subagents=background.subagents)
    others = {call.subagent for call in (*session.open_calls, *session.questions)} - {
        "",
        *background.subagents,
    }
    ends = (
        AgentEvent(*background[:3], "", line_names.SUBAGENT_ENDED, subagent=each) for each in sorted(others)
    )
    return [tracked for end in ends for tracked in apply_event(runs, end)]


def apply_event(runs: Runs, event: AgentEvent) -> list[TrackedActivity]:
    key = event.agent, event.session
    if key not in runs.sessions and event.what in (line_names.VISITED, line_names.SUBAGENT_ENDED):
        return []  # it has ended meanwhile
    step = SessionStep(_session_of(runs, event), event)
    step.take()
    runs.sessions[key] = step.session
    if event.what == line_names.SESSION_ENDED and not event.subagent:
        del runs.sessions[key]
    return step.tracked


def _session_of(runs: Runs, entry: AgentEvent | Usage | RunDetails | BackgroundList) -> Session:
    time, project = entry.time, entry.project if isinstance(entry, AgentEvent | Usage) else ""
    known = runs.sessions.get((entry.agent, entry.session))
    if known is None:
        return Session(entry.agent, entry.session, project, RunState.IDLE, time, time, time)
    if isinstance(entry, AgentEvent) and entry.subagent and known.project:
        project = ""
    heard = max(time, known.last_heard) if isinstance(entry, Usage) and not project else time
    return known._replace(project=project or known.project, last_heard=heard)
