"""How long agents worked in each project."""

from collections import Counter
from collections.abc import Sequence

from ...activity.kinds import Kind
from ...store.database import Store
from ...times import local_day, start_of_day
from ..agents.project_days import ProjectDay
from ..agents.sessions import RunState


def seconds_by_project(days: Sequence[ProjectDay], store: Store, since: float) -> Counter[tuple[str, str]]:
    """By path and name. The daily totals, less what of the first day came before `since`."""
    first_day, before = local_day(since), _seconds_by_name(store, start_of_day(since), since)
    seconds: Counter[tuple[str, str]] = Counter()
    for day in days:
        early = min(before[day.name], day.agent_seconds) if day.day == first_day else 0
        before[day.name] -= round(early)
        if day.day >= first_day:
            seconds[day.path, day.name] += round(day.agent_seconds - early)
    return +seconds


def _seconds_by_name(store: Store, start: float, end: float) -> Counter[str]:
    seconds: Counter[str] = Counter()
    working: dict[tuple[str, str], float] = {}
    rows = """SELECT time, kind, name, project, agent, session FROM activity
        WHERE time >= ? AND agent != '' ORDER BY id"""
    for time, kind, name, project, *run in store.stream(rows, (start,)) if start < end else ():
        if (began := working.pop(key := (run[0], run[1]), None)) is not None:
            seconds[project] += round(min(time, end) - began)
        if time < end and (name == RunState.WORKING if kind == Kind.STATE else began is not None):
            working[key] = time
    return seconds
