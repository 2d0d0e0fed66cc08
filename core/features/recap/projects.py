"""Every project, each under a name of its own. The recap and the history page share it."""

from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from ...folders import Folders
from ...git.work import OwnCommit
from ...text import one_line
from ..workspaces.stored_paths import readable
from ..workspaces.workspace import Workspace
from .project_work import ProjectWork, read_together

UNNAMED = "unknown project"


class Projects:
    """The workspaces, and then any other folder that is asked for. Each is known by its place in `all`."""

    def __init__(self, workspaces: Sequence[Workspace], *, with_pulses: bool = False) -> None:
        self.all = [
            ProjectWork(each.name, None if each.is_default else each.path, each if with_pulses else None)
            for each in workspaces
        ]
        self.workspace_count = len(workspaces)
        self._by_path = {str(each.path): place for place, each in enumerate(workspaces)}
        self._by_work: dict[tuple[str, str], int] = {}

    def at(self, path: str) -> int:
        if path not in self._by_path:
            self._by_path[path] = self._add(_last_parts(Path(path), 1), Path(path))
        return self._by_path[path]

    def of_work(self, path: str, name: str) -> int:
        """The innermost workspace that holds `path`. Ask last for old totals, which have only a name."""
        if (path, name) not in self._by_work:
            self._by_work[path, name] = self._holding(path) if path else self._named(name or UNNAMED)
        return self._by_work[path, name]

    def read_git(self, folders: Folders, others: Collection[int], since: float, now: float) -> None:
        """Of the workspaces and of `others`. The rest are left with no `checkout`, as a broken one is."""
        for place, project in enumerate(self.all):
            if place >= self.workspace_count and place not in others:
                project.checkout = None
        read_together(self.all, folders, since, now)
        self.keep_between(since, now)

    def keep_between(self, since: float, now: float) -> None:
        seen: set[tuple[Path | None, OwnCommit]] = set()
        for project in sorted(self.all, key=lambda each: each.path != each.repository):
            project.keep_between(since, now)
            if project.checkout and project.checkout.top == project.path:  # work trees share their branches
                project.commits = [each for each in project.commits if (project.repository, each) not in seen]
                seen.update((project.repository, each) for each in project.commits)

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
        holders = [
            (each.path == Path(path), len(str(each.path)), -place)
            for place, each in enumerate(self.all[: self.workspace_count])
            if each.path and (Path(path) == each.repository or Path(path).is_relative_to(each.path))
        ]
        return -max(holders)[2] if holders else self.at(path)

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
