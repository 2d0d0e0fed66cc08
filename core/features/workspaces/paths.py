"""Maps a path to its project's folder, and spells paths in one way: for comparing, storing and showing."""

import os
import sys
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from unicodedata import normalize

from ...errors import InputError
from ...formats.text import one_line
from ...git.files import git_folder_of, is_bare, main_path, named_git_folder
from ...system.stalls import StalledError, is_true_of, mount_responds, real_path

_SEARCH_DEPTH = 3
_NOT_SEARCHED = ("node_modules", "vendor", "venv")


def project_folder(path: Path, added: Container[Path], earlier: Container[Path] = ()) -> Path | None:
    """Return the nearest folder at or above `path` that was added or is a repository.

    `path` must have no links in it. A linked work tree stands for its repository's main folder. The
    projects that were seen `earlier` still count while they are deleted or out of reach.
    """
    path, home = outside_dot_git(path), resolved("~")
    may_look = mount_responds(path)
    for folder in (path, *path.parents):
        if folder in added:
            return folder
        if path.is_relative_to(home) and home.is_relative_to(folder):
            continue  # a repository of dot-files would take in everything in the home folder
        if may_look and is_repository_top(folder):
            main = _main_folder(folder, earlier)
            # A folder that was added in the main work tree also stands for its copy in a linked one.
            twin = main / path.relative_to(folder)
            inside = (each for each in (twin, *twin.parents) if each.is_relative_to(main))
            return next((each for each in inside if each in added), folder if main == home else main)
        if folder in earlier and not (may_look and os.path.isdir(folder)):
            return folder
    return None


def _main_folder(top: Path, earlier: Container[Path]) -> Path:
    """Return a repository's main folder. If that has moved or stalled, its work tree still names it."""
    if git_folder := git_folder_of(str(top)):
        return resolved(main_path(str(top), git_folder))
    named = Path(os.path.normpath(named_git_folder(str(top))))  # such as orbit/.git/worktrees/billing
    mains = named.parents[1:3] if named.parent.name == "worktrees" else ()  # a bare one, or one with .git
    return next((each for each in mains if each in earlier), top)


def outside_dot_git(path: Path) -> Path:
    """Return the folder that holds `.git` for a path inside one, and any other path as it is."""
    return Path(*path.parts[: path.parts.index(".git")]) if ".git" in path.parts else path


def is_repository_top(folder: Path) -> bool:
    """Tell whether it is a work tree's top or a bare repository. An empty `.git` folder makes neither."""
    return os.path.isfile(folder / ".git") or os.path.lexists(folder / ".git/HEAD") or is_bare(str(folder))


def repository_around(path: Path) -> Path | None:
    """Return the top of the repository whose `git add` reaches `path`, even if that is the home folder."""
    return next(filter(is_repository_top, (path, *path.parents)), None)


def repositories_below(folder: Path, depth: int = _SEARCH_DEPTH) -> Iterator[Path]:
    """Yield `folder` if it is a repository, or else those in it. Links and hidden folders are passed over."""
    if is_repository_top(folder):
        yield folder
    elif depth:
        with suppress(OSError):
            for below in sorted(folder.iterdir()):
                is_skipped = below.name.startswith(".") or below.name in _NOT_SEARCHED
                if not is_skipped and mount_responds(below) and not below.is_symlink():
                    yield from repositories_below(below, depth - 1)


def resolved(folder: Path | str) -> Path:
    """Return the absolute path, with no links in it, of a folder that the user named.

    Where `as_unicode` has replaced bytes of a name, they are found again on the disk.
    """
    if not str(folder) or "\0" in str(folder):
        raise InputError("that is no folder's name; give a path, or . for the current folder")
    try:
        path = Path(real_path(os.path.expanduser(folder)))
    except FileNotFoundError:
        raise InputError("the current folder was deleted; go to another one, or give a full path") from None
    return _as_on_disk(path) if "\ufffd" in str(path) and mount_responds(path) else path


def existing_folder(folder: Path | str, remedy: str = "check the path, or create it first") -> Path:
    """Return the resolved path of a folder that must be there, spelled as agents and git will spell it."""
    if not mount_responds(path := resolved(folder)):
        raise InputError(f"{StalledError(folder)}; bring it back, and try again")
    if not os.path.isdir(path):
        raise InputError(f"{folder} is not a folder; {remedy}")
    return _as_on_disk(path) if sys.platform == "darwin" else path  # on Windows `realpath` has done that


def as_known(path: Path, known: Iterable[Path]) -> Path:
    """Respell the start of `path` like a known folder, on a disk that ignores case or accents' forms.

    A journal in the data folder is filed under its project's path, so a spelling that is in use must last.
    """
    for folder in sorted(known, key=lambda each: -len(each.parts)):
        start, rest = Path(*path.parts[: len(folder.parts)]), path.parts[len(folder.parts) :]
        if start == folder or (_folded(str(start)) == _folded(str(folder)) and same_folder(start, folder)):
            return folder.joinpath(*rest)
    return path


def same_folder(one: Path, other: Path) -> bool:
    with suppress(OSError):
        return mount_responds(one) and one.samefile(other)
    return False


def _as_on_disk(folder: Path) -> Path:
    """Return the path with the case, accents and bytes that the disk has stored, where just one name fits."""
    if folder.parent == folder:
        return folder
    parent, name = _as_on_disk(folder.parent), folder.name
    with suppress(OSError, ValueError):
        if name not in (names := os.listdir(parent)):
            [name] = (each for each in names if _folded(each) == _folded(folder.name))
    return parent / name


def _folded(text: str) -> str:
    return normalize("NFD", as_unicode(text)).casefold()


@lru_cache(maxsize=1024)  # each name in a list is compared with all the others
def name_of(path: Path) -> str:
    """Return a project's name, which is its folder's without a bare repository's `.git` ending."""
    return readable(path.name.removesuffix(".git") or path.name) or readable(str(path))


def is_folder(path: Path) -> bool:
    """Tell whether `path` is a folder. One on a stalled mount is not."""
    return is_true_of(path, os.path.isdir)


def path_to_store(path: Path) -> str:
    """Return a path's bytes read as UTF-8, for JSON. `str(path)` would depend on the locale."""
    return os.fsencode(path).decode(errors="surrogateescape")


def stored_path(text: str) -> Path:
    """Return the path that `path_to_store` made `text` of."""
    return Path(os.fsdecode(text.encode(errors="surrogateescape")))


def as_unicode(path: Path | str) -> str:
    """Return the path as valid Unicode, which the store needs, even if its bytes are not UTF-8."""
    return os.fsencode(path).decode(errors="replace")


def readable(name: str) -> str:
    """Return a file's name as one line, which is the same text in every locale."""
    raw = os.fsencode(name)
    try:
        return one_line(raw.decode())
    except UnicodeDecodeError:
        return one_line(raw.decode("latin-1") if sys.getfilesystemencoding() in ("utf-8", "ascii") else name)
