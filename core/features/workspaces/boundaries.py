"""Where projects begin: the rule that maps a path to its project's folder."""

import os
from collections.abc import Container, Iterator
from contextlib import suppress
from pathlib import Path

from ...git.files import git_folder_of, is_bare, main_path, named_git_folder
from ...system.stalls import mount_responds, real_path

_SEARCH_DEPTH = 3
_NOT_SEARCHED = ("node_modules", "vendor", "venv")


def project_folder(path: Path, added: Container[Path], earlier: Container[Path] = ()) -> Path | None:
    """Return the nearest folder at or above `path` that was added or is a repository.

    `path` has no links in it. A linked work tree stands for its repository's main folder. The projects
    that were seen `earlier` still count while they are deleted or out of reach.
    """
    path, home = outside_dot_git(path), Path(real_path(os.path.expanduser("~")))
    may_look = mount_responds(path)
    for folder in (path, *path.parents):
        if folder in added:
            return folder
        if folder == home or (folder in home.parents and path.is_relative_to(home)):
            continue  # a repository of dot-files would swallow everything
        if may_look and is_repository_top(folder):
            main = _main_folder(folder, earlier)
            twin = main / path.relative_to(folder)
            inside = (each for each in (twin, *twin.parents) if each.is_relative_to(main))
            return next((each for each in inside if each in added), folder if main == home else main)
        if folder in earlier and not (may_look and os.path.isdir(folder)):
            return folder
    return None


def _main_folder(top: Path, earlier: Container[Path]) -> Path:
    """Return the repository's own folder. If that has moved or stalled, its work tree still names it."""
    if git_folder := git_folder_of(str(top)):
        return Path(real_path(main_path(str(top), git_folder)))
    named = Path(os.path.normpath(named_git_folder(str(top))))  # such as orbit/.git/worktrees/billing
    fitting = (each for each in named.parents[1:3] if named.parent.name == "worktrees" and each in earlier)
    return next(fitting, top)


def outside_dot_git(path: Path) -> Path:
    """Return the folder that holds `.git` for a path in one, and any other path as it is."""
    return Path(*path.parts[: path.parts.index(".git")]) if ".git" in path.parts else path


def is_repository_top(folder: Path) -> bool:
    """Tell whether it is a work tree's top or a bare repository. An empty `.git` folder makes neither."""
    dot_git = folder / ".git"
    return os.path.isfile(dot_git) or os.path.lexists(dot_git / "HEAD") or is_bare(str(folder))


def repository_around(path: Path) -> Path | None:
    """Return the top of the repository whose `git add` reaches `path`, even if that is the home folder."""
    return next(filter(is_repository_top, (path, *path.parents)), None)


def repositories_below(folder: Path, depth: int = _SEARCH_DEPTH) -> Iterator[Path]:
    """Yield the repositories in a folder such as `~/code`. Links and hidden folders are passed over."""
    with suppress(OSError):
        for name in sorted(os.listdir(folder)):
            below = folder / name
            if (
                name.startswith(".")
                or name in _NOT_SEARCHED
                or not mount_responds(below)
                or below.is_symlink()
            ):
                continue
            if is_repository_top(below):
                yield below
            elif depth > 1:
                yield from repositories_below(below, depth - 1)
