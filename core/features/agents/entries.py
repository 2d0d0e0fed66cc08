"""What the spool's lines mean."""

import math
from typing import NamedTuple

from ...activity import line_names
from ...activity.kinds import Activity, Kind, Outcome, Work

_MAX_AMOUNT = 2**31


class AgentEvent(NamedTuple):
    time: float
    agent: str
    session: str
    project: str
    what: str  # one of `line_names`
    tool: str = ""
    call: str = ""  # the agent's id for a tool call, if it gives one
    subagent: str = ""


class Usage(NamedTuple):
    """How much of its limits a session has used, from 0 to 1."""

    time: float
    agent: str
    session: str
    project: str
    context_used: float | None = None
    rate_limit_used: float | None = None
    rate_limit_resets: float | None = None


SpoolEntry = Activity | AgentEvent | Usage


def parse_entry(fields: list[str]) -> SpoolEntry | None:
    """`None` for a line that is damaged, or that a later Tidelamp wrote."""
    try:
        match fields:
            case [line_names.EVENT, time, agent, session, project, what, tool, call, subagent]:
                return AgentEvent(_number(time), agent, session, project, what, tool, call, subagent)
            case [line_names.USAGE, time, agent, session, project, context, rate_limit, resets]:
                figures = (_number(text) if text else None for text in (context, rate_limit, resets))
                return Usage(_number(time), agent, session, project, *figures)
            case [line_names.ACTIVITY, *columns]:
                return parse_activity(*columns) if len(columns) == len(Activity._fields) else None
            case _:
                return None
    except ValueError:
        return None


def parse_activity(*columns: str) -> Activity:
    """From a spool line or a row of the store."""
    time, kind, name, project, agent, session, outcome, work, amount = columns
    files = min(int(_number(amount)), _MAX_AMOUNT)
    return Activity(
        _number(time), Kind(kind), name, project, agent, session, Outcome(outcome), Work(work), files
    )


def _number(text: str) -> float:
    number = float(text)
    if not 0 <= number < math.inf:
        raise ValueError(text)
    return number
