"""Gathers the work done in each project. The recap and the history page share `Projects`."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from ...errors import TidelampError, describe
from ...formats.times import CLOCK_SKEW, DAY, local_day, start_of_day
from ...git.work import Checkout, OwnCommit, Uncommitted
from ...store.database import Store
from ...system.folders import Folders
from ..agents.project_days import ProjectDay, follow_moves, project_days, replay
from ..journal.entries import Pulse
from ..journal.listing import NEAR_SECONDS, find_pulses
from ..workspaces.plain_files import fingerprint
from ..workspaces.registry import Workspaces, every_project
from ..workspaces.workspace import OWN_FILES, Workspace, is_folder, name_of, readable

_UNNAMED = "unknown project"
_LOOKS_BACK = (14 * DAY, 400 * DAY)  # how far to search for the last day with any work: first a little


@dataclass(eq=False)
class ProjectWork:
    """Holds the work in a project, or in another folder where agents worked.

    A project that cannot be read loses only its own lines, and says why in `problems`.
    """

    name: str
    path: Path | None
    workspace: Workspace | None = None  # only if its pulses are wanted
    checkout: Checkout | None = None  # `None` outside git, and once git has failed
    changes: Uncommitted | None = None
    pulses: Sequence[Pulse] = ()
    commits: Sequence[OwnCommit] = ()
    commits_read: Sequence[OwnCommit] = ()  # also earlier ones, which may be the nearest before a pulse
    agent_seconds: int = 0
    problems: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        with suppress(OSError):
            self.checkout = Checkout.at(self.path) if self.path and is_folder(self.path) else None
        self.repository = self.checkout and self.checkout.repository

    def read(self, folders: Folders, since: float, now: float) -> None:
        """Read its pulses and commits from `since` on, and its uncommitted files."""
        try:
            if self.workspace:
                found, problems = find_pulses(
                    folders, self.workspace, now, lambda each: since <= each.time <= now + CLOCK_SKEW
                )
                self.pulses, self.problems = list(found), (*self.problems, *problems)
        except (TidelampError, OSError) as error:
            self.problems += (f"the pulses of {self.name} are left out: {describe(error)}",)
        try:
            if self.checkout:
                self.commits = self.commits_read = self.checkout.own_commits(since - NEAR_SECONDS)
                if self.checkout.top != self.repository:  # work trees share their branches
                    made_here = set(self.checkout.commits_made_here())
                    self.commits = [each for each in self.commits if each in made_here]
                self.changes = self.changes or self.checkout.changes(OWN_FILES)
        except (TidelampError, OSError) as error:
            self.problems += (f"git's part of {self.name} is left out: {describe(error)}",)
            self.checkout = None

    def times(self) -> list[float]:
        return [each.time for each in (*self.pulses, *self.commits)]

    def has_work(self, since: float) -> bool:
        """Tell whether it has pulses, commits, agents' time, or uncommitted edits made after `since`."""
        names = self.changes.files if self.changes else ()
        files = [self.checkout.top / name for name in names] if self.checkout else []
        edits = (each.modified_ns / 1e9 for each in map(fingerprint, files) if each)  # follows no link
        return bool(self.times() or self.agent_seconds) or any(time >= since for time in edits)


class Projects:
    """Holds the given projects, and then any other that is asked for. Each is known by its index in `all`."""

    def __init__(
        self, workspaces: Workspaces, given: Sequence[Workspace], *, with_pulses: bool = False
    ) -> None:
        self.all = [
            ProjectWork(each.name, None if each.is_default else each.path, each if with_pulses else None)
            for each in given
        ]
        self.workspace_count = len(given)
        self._workspaces = workspaces
        self._by_path = {str(each.path): index for index, each in enumerate(given)}

    def at(self, path: str) -> int:
        """Return the project whose folder is `path`, and add it if it is new."""
        if path not in self._by_path:
            self._by_path[path] = len(self.all)
            self.all.append(ProjectWork(name_of(Path(path)), Path(path)))
        return self._by_path[path]

    def of_work(self, path: str, name: str) -> int:
        """Return the project that holds `path`. Old totals have only a name, so ask for those last."""
        if not path:
            return self._named(name or _UNNAMED)
        if path not in self._by_path:
            project = self._workspaces.project_of(path)
            self._by_path[path] = index = self.at(str(project.path) if project else path)
            if not project:  # such as a home folder with a repository of dot-files
                self.all[index].checkout = None
        return self._by_path[path]

    def read_git(self, folders: Folders, others: Collection[int], since: float, now: float) -> None:
        """Read the given projects and `others`. The rest are left with no `checkout`, as a broken one is."""
        for index in set(range(self.workspace_count, len(self.all))).difference(others):
            self.all[index].checkout = None
        _read_together(self.all, folders, since, now)
        self.keep_between(since, now)

    def keep_between(self, since: float, now: float) -> None:
        """Cut the work to that stretch of time, and leave each commit with the nearest project.

        An added folder has the commits that touch it, an added work tree those that were made in it, and
        the repository's main folder the rest.
        """
        inner = (each for each in self.all if each.path != each.repository)
        taken = {(each.repository, commit) for each in inner for commit in each.commits}
        for project in self.all:
            project.pulses = [each for each in project.pulses if each.time >= since]
            commits = (each for each in project.commits if since <= each.time <= now + CLOCK_SKEW)
            project.commits = [each for each in commits if (project.path, each) not in taken]

    def distinct_names(self) -> list[str]:
        """Return the projects' names. Those that clash gain folders from their paths until they differ."""
        names = [project.name for project in self.all]
        for count in range(2, max((len(each.path.parts) for each in self.all if each.path), default=0) + 1):
            uses = Counter(names)
            for index, project in enumerate(self.all):
                if project.path and uses[names[index]] > 1:
                    names[index] = readable(Path(*project.path.parts[-count:]).as_posix())
        return names

    def _named(self, name: str) -> int:
        for index, each in enumerate(self.all):
            if name in (each.name, each.path and each.path.name):
                return index
        self.all.append(ProjectWork(name, None))
        return len(self.all) - 1


class Recap(NamedTuple):
    since: float
    projects: list[ProjectWork]  # those with any work, the latest first
    problems: list[str]
    knows_agents: bool = True  # false if the store could not be read


def gather_recap(
    folders: Folders,
    store: Store | None,
    now: float,
    since: float | None,
    only: Workspace | None,
    here: Workspace | None,
) -> Recap:
    """Gather `only` one project, or all of them and the one `here`, which may be new to Tidelamp.

    With no `since`, the recap begins at the start of the last day before today with any work.
    """
    workspaces = Workspaces(folders)
    projects = Projects(workspaces, [only] if only else every_project(workspaces, here), with_pulses=True)
    given = projects.all.copy()
    if store:
        follow_moves(workspaces, store)  # a move may have been found just now
    days = project_days(store, "") if store else []
    if since is None:
        wanted_days = [day for day in days if not only or projects.of_work(day.path, day.name) == 0]
        since = _read_back_to_last_work(given, wanted_days, folders, now)
    else:
        _read_together(given, folders, since, now)
    for path, name, seconds in sorted(_agent_seconds(days, store, since), reverse=True) if store else ():
        projects.all[projects.of_work(path, name)].agent_seconds += seconds
    if only:  # its added folders and work trees are read too, because their commits are not its own
        added = [projects.all[projects.at(str(each.path))] for each in workspaces.all() if each.is_added]
        others, shown = [each for each in added if each.repository == only.path != each.path], given
    else:
        others, shown = projects.all[len(given) :], projects.all
        for project, name in zip(shown, projects.distinct_names(), strict=True):
            project.name = name
    _read_together(others, folders, since, now)
    projects.keep_between(since, now)
    worked_in = [each for each in shown if each.has_work(since)]
    worked_in.sort(key=lambda each: -max(each.times(), default=0))
    problems = [*filter(None, [workspaces.problem]), *(line for each in shown for line in each.problems)]
    return Recap(since, worked_in, list(dict.fromkeys(problems)), store is not None)


def _read_together(projects: Iterable[ProjectWork], folders: Folders, since: float, now: float) -> None:
    """Read the projects in parallel, so that several slow repositories take no longer than one."""
    with ThreadPoolExecutor(16) as pool:
        for reading in [pool.submit(project.read, folders, since, now) for project in projects]:
            reading.result()


def _read_back_to_last_work(
    projects: list[ProjectWork], days: list[ProjectDay], folders: Folders, now: float
) -> float:
    """Read the projects back to the last day before today with any work, and return the start of that day."""
    today = start_of_day(now)
    by_agents = [datetime.fromisoformat(day.day).timestamp() for day in days if day.agent_seconds]
    for seconds in _LOOKS_BACK:
        _read_together(projects, folders, first := start_of_day(today - seconds), now)
        times = [*by_agents, *(time for project in projects for time in project.times())]
        if earlier := [time for time in times if first <= time < today]:
            return start_of_day(max(earlier))
    return start_of_day(today - 1)


def _agent_seconds(days: Iterable[ProjectDay], store: Store, since: float) -> Iterator[tuple[str, str, int]]:
    """Yield a path, a name and seconds for each daily total, less what came before `since`."""
    first_day, midnight, before = local_day(since), start_of_day(since), Counter[str]()
    for activity, began in replay(store, midnight) if midnight < since else ():
        before[activity.project] += round(min(activity.time, since) - min(began, since))
    for day in days:
        early = min(before[day.name], round(day.agent_seconds)) if day.day == first_day else 0
        before[day.name] -= early
        if day.day >= first_day and (seconds := round(day.agent_seconds) - early):
            yield day.path, day.name, seconds
