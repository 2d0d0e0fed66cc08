"""Puts the recap together."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from ...formats.times import DAY, local_day, start_of_day
from ...store.database import Store
from ...system.folders import Folders
from ..agents.intake.placing import follow_moves
from ..agents.project_days import ProjectDay, project_days
from ..workspaces.workspace import Workspace
from ..workspaces.workspaces import Workspaces
from .agent_time import seconds_by_project
from .project_work import ProjectWork, read_together
from .projects import Projects, every_project

_LOOKS_BACK = (14 * DAY, 400 * DAY)  # for the last day with any work


class Recap(NamedTuple):
    since: float
    projects: list[ProjectWork]  # those with any work, the latest first
    problems: list[str]
    knows_agents: bool = True


def gather_recap(
    folders: Folders,
    store: Store | None,
    now: float,
    since: float | None,
    only: Workspace | None,
    here: Workspace | None,
) -> Recap:
    """Gather `only` one project, or all of them and the one `here`, which may be new to Tidelamp.

    With no `since`, it begins at the start of the last day before today with any work.
    """
    workspaces = Workspaces(folders)
    projects = Projects(workspaces, [only] if only else every_project(workspaces, here), with_pulses=True)
    if store:
        follow_moves(workspaces, store)  # one may have been found just now
    days = project_days(store, "") if store else []
    listed = projects.all.copy()
    if since is None:
        wanted_days = [day for day in days if not only or projects.of_work(day.path, day.name) == 0]
        since = _read_back_to_last_work(listed, wanted_days, folders, now)
    else:
        read_together(listed, folders, since, now)
    worked = seconds_by_project(days, store, since) if store else Counter[tuple[str, str]]()
    for path, name in sorted(worked, reverse=True):
        projects.all[projects.of_work(path, name)].agent_seconds += worked[path, name]
    agents_only = [] if only else projects.all[len(listed) :]
    read_together(projects.parts_of(listed[0]) if only else agents_only, folders, since, now)
    projects.keep_between(since, now)
    for project, name in () if only else zip(projects.all, projects.distinct_names(), strict=True):
        project.name = name
    listed += agents_only
    worked_in = sorted((each for each in listed if each.has_work(since)), key=_latest, reverse=True)
    problems = [*filter(None, [workspaces.problem]), *(line for each in listed for line in each.problems)]
    return Recap(since, worked_in, list(dict.fromkeys(problems)), store is not None)


def _read_back_to_last_work(
    projects: list[ProjectWork], days: Iterable[ProjectDay], folders: Folders, now: float
) -> float:
    today = start_of_day(now)
    by_agents = [
        datetime.fromisoformat(day.day).timestamp()
        for day in days
        if day.agent_seconds and day.day < local_day(now)
    ]
    for seconds in _LOOKS_BACK:
        read_together(projects, folders, first := start_of_day(today - seconds), now)
        times = [
            *by_agents,
            *(each.time for project in projects for each in (*project.pulses, *project.commits)),
        ]
        if earlier := [time for time in times if first <= time < today]:
            return start_of_day(max(earlier))
    return start_of_day(today - 1)


def _latest(project: ProjectWork) -> float:
    return max((each.time for each in (*project.pulses, *project.commits)), default=0)
