"""Puts the recap together. A project that cannot be read costs only its own lines."""

import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from ...errors import TidelampError, describe
from ...folders import Folders
from ...git.files import git_folder_of, main_path
from ...git.work import NEAR_SECONDS, Checkout, OwnCommit, Uncommitted
from ...stalls import answers
from ...store.database import Store
from ...times import CLOCK_SKEW, DAY, local_day, start_of_day
from ..agents.project_days import ProjectDay, project_days
from ..journal.entries import Pulse
from ..journal.listing import find_pulses
from ..workspaces.workspace import OWN_FILES, Workspace
from ..workspaces.workspaces import Workspaces
from .agent_time import is_project_of, seconds_by_project

_LOOKS_BACK = (14 * DAY, 400 * DAY)  # for the last day with any work


class ProjectWork:
    """A workspace, or a repository in which only agents were seen."""

    def __init__(self, name: str, path: Path | None, workspace: Workspace | None = None) -> None:
        self.name, self.path, self.workspace = name, path, workspace
        self.pulses: list[Pulse] = []
        self.commits: list[OwnCommit] = []
        self.earlier_commits: list[OwnCommit] = []  # one of which may be the nearest before a pulse
        self.changes: Uncommitted | None = None
        self.agent_seconds = 0
        self.problems: list[str] = []
        self.checkout: Checkout | None = None
        self.repository: Path | None = None  # the main work tree
        with suppress(TidelampError, OSError):
            if path and not (workspace and workspace.is_default) and answers(path) and os.path.isdir(path):
                self.checkout = Checkout.at(path)
            if self.checkout:
                top = str(self.checkout.top)
                self.repository = Path(main_path(top, git_folder_of(top)))

    def read(self, folders: Folders, since: float, now: float) -> None:
        def is_wanted(pulse: Pulse) -> bool:
            return since <= pulse.time <= now + CLOCK_SKEW

        try:
            if self.workspace:
                pulses, problems = find_pulses(folders, self.workspace, now, is_wanted)
                self.pulses = list(pulses)
                self.problems += problems
        except (TidelampError, OSError) as error:
            self.problems.append(f"the pulses of {self.name} are left out: {describe(error)}")
        try:
            if self.checkout:
                self.commits = self.checkout.own_commits(since - NEAR_SECONDS)
                self.changes = self.changes or self.checkout.changes(OWN_FILES)
        except (TidelampError, OSError) as error:
            self.problems.append(f"git's part of {self.name} is left out: {describe(error)}")
            self.checkout = None

    def keep_between(self, since: float, now: float) -> None:
        self.pulses = [pulse for pulse in self.pulses if pulse.time >= since]
        self.earlier_commits = [commit for commit in self.commits if commit.time < since]
        self.commits = [commit for commit in self.commits if since <= commit.time <= now + CLOCK_SKEW]

    def has_work(self, since: float) -> bool:
        files = (
            (self.checkout.top / name for name in self.changes.files)
            if self.checkout and self.changes
            else ()
        )
        return bool(self.pulses or self.commits or self.agent_seconds) or any(
            _written_at(f) >= since for f in files
        )


class Recap(NamedTuple):
    since: float
    projects: list[ProjectWork]  # those with any work, the latest first
    problems: list[str]
    knows_agents: bool = True


def gather_recap(
    folders: Folders, store: Store | None, now: float, since: float | None, only: Workspace | None
) -> Recap:
    """With no `since`, from the start of the last day before today with any work."""
    days, workspaces = project_days(store, "") if store else [], Workspaces(folders)
    projects = [ProjectWork(each.name, each.path, each) for each in ([only] if only else workspaces.all())]
    if since is None:
        wanted_days = [day for day in days if not only or _owner(projects, day.path, day.name)]
        since = _read_back_to_last_work(projects, wanted_days, folders, now)
    else:
        _read(projects, folders, since, now)
    agents_only: list[ProjectWork] = []
    for (path, name), seconds in seconds_by_project(days, store, since).items() if store else ():
        owner = _owner([*projects, *agents_only], path, name)
        if owner is None and not only and (name or path):
            agents_only.append(owner := ProjectWork(name or Path(path).name, Path(path) if path else None))
        if owner:
            owner.agent_seconds += seconds
    _read(agents_only, folders, since, now)
    projects += agents_only
    _count_each_commit_once(projects)
    for project in projects:
        project.keep_between(since, now)
    worked_in = sorted((each for each in projects if each.has_work(since)), key=_latest, reverse=True)
    problems = [*filter(None, [workspaces.problem]), *(line for each in projects for line in each.problems)]
    return Recap(since, worked_in, list(dict.fromkeys(problems)), store is not None)


def _read(projects: Sequence[ProjectWork], folders: Folders, since: float, now: float) -> None:
    with ThreadPoolExecutor(16) as pool:
        for reading in [pool.submit(project.read, folders, since, now) for project in projects]:
            reading.result()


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
        _read(projects, folders, first := start_of_day(today - seconds), now)
        times = [
            *by_agents,
            *(each.time for project in projects for each in (*project.pulses, *project.commits)),
        ]
        if earlier := [time for time in times if first <= time < today]:
            return start_of_day(max(earlier))
    return start_of_day(today - 1)


def _owner(projects: Sequence[ProjectWork], path: str, name: str) -> ProjectWork | None:
    """The innermost that holds `path`. Old totals have only a name."""
    if not path:
        return next((each for each in projects if name in (each.name, each.path and each.path.name)), None)
    holders = [each for each in projects if each.path and is_project_of(each.path, each.repository, path)]
    return max(holders, key=lambda each: (each.path == Path(path), len(str(each.path))), default=None)


def _count_each_commit_once(projects: list[ProjectWork]) -> None:
    """Work trees share their branches, so the main one gets the commits."""
    seen: set[tuple[Path | None, OwnCommit]] = set()
    for project in sorted(projects, key=lambda each: each.path != each.repository):
        if project.checkout and project.checkout.top == project.path:
            project.commits = [
                commit for commit in project.commits if (project.repository, commit) not in seen
            ]
            seen.update((project.repository, commit) for commit in project.commits)


def _latest(project: ProjectWork) -> float:
    return max((each.time for each in (*project.pulses, *project.commits)), default=0)


def _written_at(file: Path) -> float:
    try:
        return file.lstat().st_mtime
    except OSError:
        return 0
