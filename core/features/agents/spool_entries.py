"""What the spool's lines mean."""

import math
from typing import Any, NamedTuple

from ...activity import line_names
from ...activity.kinds import Activity, Kind, Outcome, Work
from ...formats.json_fields import number_field
from ...system.identity import pid_namespace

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


class RunDetails(NamedTuple):
    """Where a session runs. It comes before each event of the main turn."""

    time: float
    agent: str
    session: str
    pid: int | None = None
    start_ticks: str = ""
    folder: str = ""
    repository: str = ""
    branch: str = ""
    trace_file: str = ""
    has_trace: bool = False


class BackgroundList(NamedTuple):
    """All the subagents that go on after the turn that is about to end."""

    time: float
    agent: str
    session: str
    subagents: tuple[str, ...]


class LimitReport(NamedTuple):
    time: float
    agent: str
    minutes: float  # the window's length
    used: float
    resets: float | None


class CommitPath(NamedTuple):
    """Where the commit on the next line was made."""

    time: float
    repository: str
    folder: str = ""  # its work tree, which release 0.2.0 did not spool


SpoolEntry = Activity | AgentEvent | Usage | RunDetails | BackgroundList | LimitReport | CommitPath


def share_of(figures: Any, key: str) -> float | None:
    """A reported percentage, from 0 to 1."""
    percent = number_field(figures, key)
    return None if percent is None else min(percent, 100) / 100


def parse_entry(fields: list[str]) -> SpoolEntry | None:
    """`None` for a line that is damaged, or that a later Tidelamp wrote."""
    try:
        match fields:
            case [line_names.EVENT, time, agent, session, project, what, tool, call, subagent]:
                return AgentEvent(_number(time), agent, session, project, what, tool, call, subagent)
            case [line_names.USAGE, time, agent, session, project, context, rate_limit, resets]:
                figures = (_number(text) if text else None for text in (context, rate_limit, resets))
                return Usage(_number(time), agent, session, project, *figures)
            case [line_names.RUN, time, agent, session, pid, ticks, space, folder, path, branch, file, found]:
                process = (int(pid), ticks) if pid and space == pid_namespace() else (None, "")
                place = (folder, path, branch, file)
                return RunDetails(_number(time), agent, session, *process, *place, bool(found))
            case [line_names.BACKGROUND, time, agent, session, *subagents]:
                return BackgroundList(_number(time), agent, session, tuple(subagents))
            case [line_names.LIMIT, time, agent, minutes, used, resets]:
                until = _number(resets) if resets else None
                return LimitReport(_number(time), agent, max(1, _number(minutes)), _number(used), until)
            case [line_names.REPOSITORY, time, path, *folder]:
                return CommitPath(_number(time), path, *folder[:1])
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
