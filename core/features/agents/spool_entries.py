"""Goes with its last caller, which should use `runs.mark_visited`."""

from ...agents import reports


def AgentEvent(time: float, agent: str, session: str, project: str, what: str) -> reports.AgentEvent:
    return reports.AgentEvent(time, agent, session, reports.EventKind(what), project)
