"""Every project, each under a name of its own. The recap and the history page share it."""

from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from ...formats.text import one_line
from ...git.work import OwnCommit
from ...system.folders import Folders
from ..workspaces.boundaries import is_repository_top, repositories_below
from ..workspaces.stored_paths import readable
from ..workspaces.workspace import Workspace, name_of
from ..workspaces.workspaces import Workspaces
from .project_work import ProjectWork, read_together

UNNAMED = "unknown project"


def every_project(workspaces: Workspaces, also: Workspace | None = None) -> list[Workspace]:
    """Return the listed projects, the repositories below the added folders, and the one named `also`."""
    folders = [each.path for each in workspaces.all() if each.is_added and each.is_available()]
    below = (path for each in folders if not is_repository_top(each) for path in repositories_below(each))
    found = [*filter(None, map(workspaces.project_of, below))]
    removed = workspaces.removed()
    projects = (*workspaces.all(), *(each for each in found if each.path not in removed), also)
    return list({each.path: each for each in projects if each}.values())


class Projects:
    """The given projects, and then any other that is asked for. Each is known by its place in `all`."""

    def __init__(
        self, workspaces: Workspaces, given: Sequence[Workspace], *, with_pulses: bool = False
    ) -> None:
        self.all = [
            ProjectWork(each.name, None if each.is_default else each.path, each if with_pulses else None)
            for each in given
        ]
        self.workspace_count = len(given)
        self._workspaces = workspaces
        self._by_path = {str(each.path): place for place, each in enumerate(given)}
        self._by_work: dict[tuple[str, str], int] = {}

    def at(self, path: str) -> int:
        if path not in self._by_path:
            self._by_path[path] = self._add(name_of(Path(path)), Path(path))
        return self._by_path[path]

    def of_work(self, path: str, name: str) -> int:
        """Return the project that holds `path`. Ask last for old totals, which have only a name."""
        if (path, name) not in self._by_work:
            self._by_work[path, name] = self._holding(path) if path else self._named(name or UNNAMED)
        return self._by_work[path, name]

    def parts_of(self, whole: ProjectWork) -> list[ProjectWork]:
        """Return the added folders and work trees of a repository, whose commits are not its own."""
        added = [self.all[self.at(str(each.path))] for each in self._workspaces.all() if each.is_added]
        return [each for each in added if each.repository == whole.path != each.path]

    def read_git(self, folders: Folders, others: Collection[int], since: float, now: float) -> None:
        """Of the workspaces and of `others`. The rest are left with no `checkout`, as a broken one is."""
        for place, project in enumerate(self.all):
            if place >= self.workspace_count and place not in others:
                project.checkout = None
        read_together(self.all, folders, since, now)
        self.keep_between(since, now)

    def keep_between(self, since: float, now: float) -> None:
        """Cut the work to that stretch, and leave each commit with the nearest project that it belongs to.

        An added folder has the commits that touch it, an added work tree those that were made in it, and
        the repository's main folder the rest.
        """
        parts = [each for each in self.all if each.path != each.repository]
        taken: set[tuple[Path | None, OwnCommit]] = set()
        for project in self.all:
            project.keep_between(since, now)
        for project in parts:
            taken.update((project.repository, each) for each in project.commits)
        for project in self.all:
            if project not in parts:
                project.commits = [
                    each for each in project.commits if (project.repository, each) not in taken
                ]

    def distinct_names(self) -> list[str]:
        """Those that clash gain folders from their paths until they differ."""
        names = [project.name for project in self.all]
        for count in range(2, max((len(each.path.parts) for each in self.all if each.path), default=0) + 1):
            uses = Counter(names)
            names = [
                _last_parts(project.path, count) if project.path and uses[name] > 1 else name
                for project, name in zip(self.all, names, strict=True)
            ]
        return names

    def _holding(self, path: str) -> int:
        project = self._workspaces.project_of(path)
        place = self.at(str(project.path) if project else path)
        if not project:
            self.all[place].checkout = None  # such as a home folder with a repository of dot-files
        return place

    def _named(self, name: str) -> int:
        for place, each in enumerate(self.all):
            if name in (each.name, each.path and each.path.name):
                return place
        return self._add(name, None)

    def _add(self, name: str, path: Path | None) -> int:
        self.all.append(ProjectWork(name, path))
        return len(self.all) - 1


def _last_parts(path: Path, count: int) -> str:
    return one_line(readable(Path(*path.parts[-count:]).as_posix()))
