"""Applies each kind of spool entry to its session."""

from ....activity import line_names
from ..runs import Runs
from ..sessions import Session
from ..spool_entries import AgentEvent, BackgroundList, RunDetails, Usage
from .turns import SessionStep, TrackedActivity

STATUS_LINE_LAG_SECONDS = 3


def apply_usage(runs: Runs, usage: Usage) -> list[TrackedActivity]:
    session = _session_of(runs, usage)
    session.usage_at, session.context_used = usage.time, usage.context_used
    session.rate_limit_used, session.rate_limit_resets = usage.rate_limit_used, usage.rate_limit_resets
    # No hook reports an answer, but Claude Code's status line is silent while a question is on screen.
    question = None if session.has_trace else session.question
    asked_about = question and any(call.tool == question.tool for call in session.open_calls)
    if asked_about and usage.time - session.last_asked > STATUS_LINE_LAG_SECONDS:
        return apply_event(runs, AgentEvent(*usage[:4], line_names.ANSWERED))
    return []


def apply_details(runs: Runs, details: RunDetails) -> None:
    session = _session_of(runs, details)
    if details.pid:
        session.pid, session.start_ticks = details.pid, details.start_ticks
    if details.trace_file:
        session.trace_file, session.has_trace = details.trace_file, details.has_trace
    if details.folder:
        session.folder, session.repository = details.folder, details.repository
        session.branch = details.branch


def apply_background(runs: Runs, background: BackgroundList) -> list[TrackedActivity]:
    """The list is whole, so any other subagent has ended."""
    session = _session_of(runs, background)
    session.subagents = background.subagents
    known = {call.subagent for call in (*session.open_calls, *session.questions) if call.subagent}
    ended = AgentEvent(*background[:3], "", line_names.SUBAGENT_ENDED)
    ends = (ended._replace(subagent=each) for each in sorted(known.difference(session.subagents)))
    return [tracked for end in ends for tracked in apply_event(runs, end)]


def apply_event(runs: Runs, event: AgentEvent) -> list[TrackedActivity]:
    key = event.agent, event.session
    if key not in runs.sessions and event.what in (line_names.VISITED, line_names.SUBAGENT_ENDED):
        return []  # it has ended meanwhile
    step = SessionStep(_session_of(runs, event), event)
    step.take()
    if event.what == line_names.SESSION_ENDED and not event.subagent:
        del runs.sessions[key]
    return step.tracked


def _session_of(runs: Runs, entry: AgentEvent | Usage | RunDetails | BackgroundList) -> Session:
    """It is begun if it is new, and counts as heard from."""
    key, project = (entry.agent, entry.session), getattr(entry, "project", "")
    session = runs.sessions.setdefault(key, Session(*key, entry.time))
    # Neither a subagent's folder nor the status line's moves a run to another project.
    if not session.project or (isinstance(entry, AgentEvent) and not entry.subagent):
        session.project = project or session.project
    is_from_trace = isinstance(entry, Usage) and not project  # which may be older than the last hook
    session.last_heard = max(entry.time, session.last_heard) if is_from_trace else entry.time
    return session
