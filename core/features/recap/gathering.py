"""Gathers the work done in each project. The recap, the history page and the export all read `Projects`."""

from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, field

from ...errors import TidelampError, describe
from ...formats.text import one_line
from ...formats.times import CLOCK_SKEW, DAY, local_day, seconds_by_day, start_of_day
from ...git.work import Checkout, Commit, Uncommitted
from ...store.database import Store
from ...system.folders import Folders
from ..agents.intake import ProjectDay, add_to_project, follow_moves, project_days, replay
from ..journal.entries import Pulse
from ..journal.listing import NEAR_SECONDS, find_pulses
from ..workspaces.paths import as_unicode, is_folder, name_of, readable
from ..workspaces.plain_files import fingerprint
from ..workspaces.registry import Workspaces, every_project
from ..workspaces.workspace import DEFAULT_NAME, OWN_FILES, Workspace

_UNNAMED = "unknown project"
_LOOKS_BACK = (14 * DAY, 400 * DAY)  # how far to search for the last day with any work: first a little
_READERS = 4  # each thread reserves about 70 MB of address space, which may be limited
_FRIDAY = 4


class ProjectWork(Struct, eq=False):
    """Holds the work in a project, or in another folder where agents worked.

    A project that cannot be read loses only its own lines, and says why in `problems`.
    """

    name: str
    path: Path | None
    workspace: Workspace | None = None  # only if its pulses are wanted
    days: list[ProjectDay] = []  # the stored totals
    checkout: Checkout | None = None  # `None` outside git, and once git has failed
    changes: Uncommitted | None = None
    pulses: Sequence[Pulse] = ()
    commits: Sequence[Commit] = ()
    commits_read: Sequence[Commit] = ()  # also earlier ones, which may be the nearest before a pulse
    reworked: Iterable[str] = ()  # the days on which a commit was amended or merged
    unlisted: Counter[str] = field(default_factory=Counter[str])  # by day: commits that only the lamp knows
    agent_seconds: Counter[str] = field(default_factory=Counter[str])  # by day
    problems: tuple[str, ...] = ()
    repository: Path | None = None  # this and the work tree's top stay known when git has failed
    top: Path | None = None

    def __post_init__(self) -> None:
        with suppress(OSError):
            self.checkout = Checkout.at(self.path) if self.path and is_folder(self.path) else None
        if self.checkout:
            self.repository, self.top = self.checkout.repository, self.checkout.top

    @property
    def title(self) -> str:
        """Return its name for people."""
        return "No project" if (self.name, self.path) == (DEFAULT_NAME, None) else one_line(self.name)

    def times(self) -> list[float]:
        """Return the time of each pulse and commit, and the start of each day with other work."""
        days = map(midnight_of, self.agent_seconds + self.unlisted)
        return [*(each.time for each in (*self.pulses, *self.commits)), *days]

    def has_work(self, since: float, until: float) -> bool:
        """Tell whether it has pulses, commits, agents' time, or uncommitted edits of that time."""
        names = self.changes.files if self.changes else ()
        files = [self.checkout.top / name for name in names] if self.checkout else []
        edits = (stamp[0] / 1e9 for stamp in map(fingerprint, files) if stamp)  # follows no link
        return bool(self.times()) or any(since <= time < until for time in edits)

    def holds(self, other: "ProjectWork") -> bool:
        """Tell whether `other` is an added folder or work tree of this project."""
        is_above = self.path == self.repository or bool(other.path and self.path in other.path.parents)
        return other is not self and self.repository == other.repository and is_above


class Projects:
    """Holds the given projects, and then any other that is asked for. Each is known by its index in `all`."""

    def __init__(self, folders: Folders, given: Sequence[Workspace], *, with_pulses: bool = False) -> None:
        self.all = [
            ProjectWork(each.name, None if each.is_default else each.path, each if with_pulses else None)
            for each in given
        ]
        self.given = self.all.copy()
        self._folders, self._workspaces = folders, Workspaces(folders)
        self._added = {each.path for each in self._workspaces.all() if each.is_added}
        self._by_path = {str(each.path): index for index, each in enumerate(given)}

    def at(self, path: str) -> int:
        """Return the project whose folder is `path`, and add it if it is new."""
        if path not in self._by_path:
            self._by_path[path] = len(self.all)
            self.all.append(ProjectWork(name_of(Path(path)), Path(path)))
        return self._by_path[path]

    def add_totals(self, store: Store, latest: float) -> None:
        """Give each project its daily totals, up to the day of `latest`. Recent projects come first."""
        follow_moves(self._workspaces, store)  # a move may have been found just now
        last_day = local_day(latest)
        # Old totals have only a name, which is looked for among all the others.
        for day in sorted(project_days(store, ""), key=lambda day: (bool(day.path), day.day), reverse=True):
            if day.day <= last_day:
                self.all[self._holding(day.path) if day.path else self._named(day.name)].days.append(day)

    def read(self, since: float, now: float, only: ProjectWork | None = None) -> None:
        """Read the given projects, their submodules, and any other with totals from `since` on.

        With `only`, the others are the added folders and work trees of its repository.
        """
        if only:
            added = (self.all[self.at(str(path))] for path in sorted(self._added))
            others = [each for each in added if each.repository and each.repository == only.repository]
        else:
            others = [each for each in self.all if each.days and each.days[0].day >= local_day(since)]
            for git in filter(None, [each.checkout for each in self.given]):
                with suppress(TidelampError, OSError):  # reading that project tells of it
                    others += (self.all[self.at(str(path))] for path in git.submodules_worked_in())
        with ThreadPoolExecutor(_READERS) as pool:
            list(pool.map(partial(self._read, since, now), {*self.given, *others}))

    def keep_between(self, since: float, until: float) -> None:
        """Cut the work to that stretch of time, and leave each commit with the nearest project.

        The lamp's own count of commits stands in on a day for which git has nothing in that repository, as
        after a branch was squashed and its reflog has expired.
        """
        in_git = [each for each in self.all if each.commits_read or each.reworked]
        known = {(each.repository, day) for each in in_git for day in each.reworked}
        known |= {(each.repository, local_day(c.time)) for each in in_git for c in each.commits_read}
        known_anywhere = {day for _, day in known}  # old totals name no project
        day_before, last_day = local_day(since - 1), local_day(until - 1)
        # Of two clones or work trees, the one in which a commit was made has it, or else the first.
        tops = {c.id: each.top for each in reversed(in_git) for c in each.commits_read}
        tops |= {c.id: each.top for each in in_git for c in each.commits_read if c.made_in}
        for project in self.all:
            inner = (each for each in in_git if project.holds(each))
            taken = {(commit.time, commit.subject) for each in inner for commit in each.commits_read}
            own = (c for c in project.commits_read if c.made_in or tops[c.id] == project.top)
            commits = (each for each in own if (each.time, each.subject) not in taken)
            project.commits = [each for each in commits if since <= each.time < until]
            project.pulses = [each for each in project.pulses if since <= each.time < until]
            project.unlisted.clear()
            for day in (each for each in project.days if each.commits and day_before < each.day <= last_day):
                if not ((project.repository, day.day) in known if day.name else day.day in known_anywhere):
                    project.unlisted[day.day] += day.commits

    def name_apart(self) -> None:
        """Give the projects whose names clash more folders from their paths, until they differ."""
        for count in range(2, max((len(each.path.parts) for each in self.all if each.path), default=0) + 1):
            uses = Counter(project.name for project in self.all)
            for project in self.all:
                if project.path and uses[project.name] > 1:
                    project.name = readable(Path(*project.path.parts[-count:]).as_posix())

    def problems(self) -> list[str]:
        return [problem for each in self.all for problem in each.problems]

    def _read(self, since: float, now: float, project: ProjectWork) -> None:
        """Read a project's pulses and commits from `since` on, and its uncommitted files."""
        try:
            if workspace := project.workspace:
                found, problems = find_pulses(workspace, now, since)
                project.pulses, project.problems = list(found), (*project.problems, *problems)
        except (TidelampError, OSError) as error:
            project.problems += (f"the pulses of {project.name} are left out: {describe(error)}",)
        try:
            if (workspace := project.workspace) and not (project.problems or workspace.is_available()):
                raise TidelampError(f"{workspace.why_unavailable()}; add its new place, or remove it")
            if git := project.checkout:
                commits = git.own_commits(since - NEAR_SECONDS)
                if git.top != git.repository:  # work trees share their branches
                    # A commit that no reflog places goes to the main folder, if that is a project too.
                    places = (git.top,) if str(git.repository) in self._by_path else (git.top, None)
                    commits = [each for each in commits if each.made_in in places]
                project.commits_read = commits
                project.reworked = git.days_of_rework()
                project.changes = project.changes or git.changes(OWN_FILES, self._added)
        except (TidelampError, OSError) as error:
            project.problems += (f"git's part of {project.name} is left out: {describe(error)}",)
            project.checkout = None

    def _holding(self, path: str) -> int:
        """Return the project that a folder of agents' work is in, or else that folder itself."""
        if path not in self._by_path:
            project = self._workspaces.project_of(path)
            self._by_path[path] = index = self.at(str(project.path) if project else path)
            if not project:  # such as a home folder with a repository of dot-files
                self.all[index].checkout = None
        return self._by_path[path]

    def _named(self, name: str) -> int:
        """Return the first project with this name or folder name, and add one if there is none."""
        for index, each in enumerate(self.all):
            if (name or _UNNAMED) in (each.name, each.path and each.path.name):
                return index
        self.all.append(ProjectWork(name or _UNNAMED, None))
        return len(self.all) - 1


class Recap(NamedTuple):
    since: float
    until: float | None  # `None` for now
    projects: list[ProjectWork]  # those with any work, the latest first
    searched: list[ProjectWork]
    problems: list[str]
    knows_agents: bool = True  # false if the store could not be read


def gather_recap(
    folders: Folders,
    store: Store | None,
    now: float,
    period: tuple[float | None, float | None],
    only: Workspace | None,
    here: Workspace | None,
    with_inner: bool = False,
) -> Recap:
    """Gather `only` one project, or all of them and the one `here`, which may be new to Tidelamp.

    `with_inner` lets a folder of repositories stand for the projects in it too.
    """
    workspaces, (since, until) = Workspaces(folders), period
    given = [only] if only else every_project(workspaces, here)
    if only and with_inner and only.is_available() and not Checkout.at(only.path):
        given += (each for each in every_project(workspaces) if only.path in each.path.parents)
    projects = Projects(folders, given, with_pulses=True)
    single, end = projects.all[0] if only else None, now + CLOCK_SKEW if until is None else until
    if store:
        projects.add_totals(store, end)
    shown = projects.given if only else projects.all
    today = start_of_day(until - 1 if until else now)
    # With no `since`, the search goes further back until it finds a day with work.
    for first in [since] if since is not None else (start_of_day(today - each) for each in _LOOKS_BACK):
        projects.read(first, now, single)
        projects.keep_between(first, end)
        if since is None and (since := _last_working_day(shown, first + 2 * DAY, today)):
            break
    since = start_of_day(today - 1) if since is None else since
    projects.keep_between(since, end)
    if store:
        _count_agents(shown, store, since, until)
    if len(shown) > 1:
        projects.name_apart()
    worked_in = [each for each in shown if each.has_work(since, end)]
    worked_in.sort(key=lambda each: -max(each.times(), default=0))
    problems = [*filter(None, [workspaces.problem]), *(line for each in shown for line in each.problems)]
    return Recap(since, until, worked_in, projects.given, list(dict.fromkeys(problems)), store is not None)


def _last_working_day(projects: list[ProjectWork], first: float, today: float) -> float | None:
    """Return the start of the last day from `first` on, and before today, with any work.

    Work at a weekend does not hide the week's: the answer is then that week's last weekday with work.
    """
    days = {date.fromtimestamp(time) for each in projects for time in each.times()}
    days |= {date.fromisoformat(day.day) for each in projects for day in each.days if day.agent_seconds}
    if not (days := {day for day in days if date.fromtimestamp(first) <= day < date.fromtimestamp(today)}):
        return None
    friday = date.fromisocalendar(*max(days).isocalendar()[:2], _FRIDAY + 1)
    last = max((day for day in days if 0 <= (friday - day).days <= _FRIDAY), default=friday)
    return midnight_of(last.isoformat())


def midnight_of(day: str) -> float:
    """Return when a local day such as "2026-03-02" begins."""
    return datetime.fromisoformat(day).timestamp()


def _count_agents(projects: list[ProjectWork], store: Store, since: float, until: float | None) -> None:
    """Add up the daily totals. A day that is cut has the share that its stored activity shows."""
    whole, inside = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    if any(edge and edge != start_of_day(edge) for edge in (since, until)):
        for activity, began in replay(store, start_of_day(since)):
            cut = max(began, since), min(activity.time, until or activity.time)
            for counter, span in ((whole, (began, activity.time)), (inside, cut)):
                counter.update({(day, activity.project): round(part) for day, part in seconds_by_day(*span)})
    first, last = local_day(since), local_day(until - 1) if until else date.max.isoformat()
    for project in projects:
        for day in (each for each in project.days if first <= each.day <= last):
            key = day.day, day.name
            share = inside[key] / whole[key] if whole[key] else 1
            project.agent_seconds[day.day] += round(day.agent_seconds * share)


def add_commits(copy: Store, folders: Folders, now: float) -> list[str]:
    """Make a copy of the store agree with the recap and the page, for an export, and return any problems.

    It gains the table `commits`. Its daily totals count those, and give a renamed project its present name.
    """
    projects = Projects(folders, every_project(Workspaces(folders)))
    projects.add_totals(copy, now + DAY)
    projects.read(DAY, now)
    projects.keep_between(DAY, now + CLOCK_SKEW)
    with copy.transaction() as database:
        database.execute("CREATE TABLE commits (time INTEGER, path TEXT, name TEXT, subject TEXT, id TEXT)")
        database.execute("DELETE FROM project_days WHERE day <= ?", (local_day(now + DAY),))
        for each in projects.all:
            path, name = (as_unicode(each.path), name_of(each.path)) if each.path else ("", each.name)
            rows = ((commit.time, path, name, commit.subject, commit.id) for commit in each.commits)
            database.executemany("INSERT INTO commits VALUES (?, ?, ?, ?, ?)", rows)
            for day in each.days:
                add_to_project(copy, day._replace(path=path, name=day.name and name, commits=0))
            for day, count in (Counter(local_day(c.time) for c in each.commits) + each.unlisted).items():
                add_to_project(copy, ProjectDay(day, path, name, "", commits=count))
        database.execute("UPDATE work_days SET generative = max(0, generative - commits), commits = 0")
        database.execute(
            """INSERT INTO work_days (day, generative, commits)
            SELECT day, sum(commits), sum(commits) FROM project_days WHERE commits GROUP BY day
            ON CONFLICT (day) DO UPDATE
            SET generative = generative + excluded.commits, commits = excluded.commits"""
        )
    return projects.problems()
