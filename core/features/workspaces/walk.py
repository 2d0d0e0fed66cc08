"""Listing the files that count as a workspace's own, without following any link."""

import os
import sys
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ...system.stalls import mount_responds, remote_mounts
from .gitignore import IGNORE_FILE, IgnoreRules
from .plain_files import is_junction
from .repository import is_repository, repository_rules
from .workspace import BRIDGED_STATE, JOURNAL, LAST_SAMPLE

MAX_DEPTH = 100
_BATCH = 2048  # entries in memory at a time, however large a folder is

# fmt: off
_LEFT_OUT_FOLDERS = frozenset({
    ".git", ".hg", ".svn", ".bzr", ".jj", ".sl", ".pijul", "_darcs", "CVS",
    "node_modules", "bower_components", "jspm_packages", ".yarn", ".pnpm-store", "vendor", "Pods",
    ".venv", "venv", "site-packages", "__pypackages__", ".eggs", ".tox", ".nox", ".pixi", ".direnv",
    ".cache", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".hypothesis",
    ".gradle", ".terraform", ".next", ".nuxt", ".svelte-kit", ".parcel-cache", ".turbo", ".dart_tool",
    ".stack-work", ".zig-cache", ".ipynb_checkpoints",
})
# fmt: on
_CACHE_MARKS = frozenset({"CACHEDIR.TAG", "pyvenv.cfg", "conda-meta"})  # whatever their folder is called
# A worktree's .git is a file; Finder writes on a mere look.
_LEFT_OUT_FILES = frozenset({".git", ".DS_Store"})
_DRAFT_PREFIX = ".tidelamp-"
_OWN_FILES = (JOURNAL, LAST_SAMPLE, BRIDGED_STATE)
_OWN_FOLDERS = tuple(f"/{folder}/" for folder, _ in _OWN_FILES)
_FOLDER_FLAGS = os.O_RDONLY | getattr(os, "O_DIRECTORY", 0) | getattr(os, "O_NOFOLLOW", 0)


class Batch(NamedTuple):
    """Some or all of one folder's files; possibly none."""

    folder: str
    names: list[str]
    mtimes: list[float]


class _Folder(NamedTuple):
    path: str
    name: str  # as the ignore rules know it
    rules: IgnoreRules
    depth: int
    is_ignored: bool = False  # and entered only for what git tracks in it

    def with_own_rules(self) -> "_Folder":
        return self._replace(rules=self.rules.with_file_in(self.path, self.name))

    def ignored_among(self, names: list[str], subfolders: Collection[str], deadline: float) -> set[str]:
        return set(names) if self.is_ignored else self.rules.ignored(self.name, names, subfolders, deadline)

    def below(self, name: str, *, is_ignored: bool = False) -> "_Folder":
        path = self.path.removesuffix(os.sep) + os.sep + name
        return _Folder(path, f"{self.name}{name}/", self.rules, self.depth + 1, is_ignored)


class Walk:
    def __init__(self, root: Path, left_out: Collection[Path], deadline: float) -> None:
        self._deadline = deadline
        self._remote_mounts = remote_mounts()
        self.unreadable_folders = 0
        self._left_out = {os.path.realpath(path) for path in left_out}
        self._pending = [_start(Path(os.path.realpath(root)))]

    def __iter__(self) -> Iterator[Batch]:
        while self._pending:
            folder = self._pending.pop()
            try:
                yield from self._list(folder)
            except FileNotFoundError:
                pass  # removed since its parent was listed
            except OSError:
                self.unreadable_folders += 1

    def _list(self, folder: _Folder) -> Iterator[Batch]:
        # With a descriptor the kernel need not walk the whole path again for each file.
        handle = folder.path if sys.platform == "win32" else os.open(folder.path, _FOLDER_FLAGS)
        try:
            with os.scandir(handle) as listing:
                entries = list(islice(listing, _BATCH))
                names = [entry.name for entry in entries]
                if folder.depth and not _CACHE_MARKS.isdisjoint(names):
                    return
                is_partial = len(names) == _BATCH
                if folder.depth and (is_partial or ".git" in names) and is_repository(folder.path):
                    if folder.rules.in_repository:
                        return  # git, too, lists nothing of a work tree or a repository inside
                    folder = folder._replace(rules=repository_rules(folder.path, folder.name))
                if is_partial or IGNORE_FILE in names:
                    folder = folder.with_own_rules()
                yield self._sort_out(folder, entries, names)
                while len(entries) == _BATCH:
                    entries = list(islice(listing, _BATCH))
                    yield self._sort_out(folder, entries, [entry.name for entry in entries])
        finally:
            if sys.platform != "win32":
                os.close(handle)

    def _sort_out(self, folder: _Folder, entries: list[os.DirEntry[str]], names: list[str]) -> Batch:
        """Queue the subfolders and look at the files. This runs for every file, so it calls little."""
        excluded = set(_LEFT_OUT_FILES.intersection(names))
        subfolders: set[str] = set()
        for entry in [entry for entry in entries if not entry.is_file(follow_symlinks=False)]:
            is_wanted = entry.name not in _LEFT_OUT_FOLDERS and _is_real_folder(entry)
            (subfolders if is_wanted else excluded).add(entry.name)
        if folder.name.endswith(_OWN_FOLDERS):
            excluded.update(name for name in names if _is_own_file(folder.name, name))
        hidden = folder.ignored_among(names, subfolders, self._deadline)
        excluded |= hidden.difference(folder.rules.tracked_anyway.get(folder.name, ()))
        for name in subfolders - excluded:
            self._queue(folder.below(name, is_ignored=name in hidden))
        excluded |= subfolders
        mtimes: list[float] = []
        names = []
        for entry in entries:
            if entry.name not in excluded:
                try:
                    mtimes.append(entry.stat().st_mtime)  # none is a link
                    names.append(entry.name)
                except PermissionError:
                    raise
                except OSError:
                    pass  # it went away since it was listed
        return Batch(folder.name, names, mtimes)

    def _queue(self, folder: _Folder) -> None:
        if folder.depth > MAX_DEPTH or (
            folder.path in self._remote_mounts and not mount_responds(folder.path)
        ):
            self.unreadable_folders += 1
        elif folder.path not in self._left_out:
            self._pending.append(folder)


def _start(root: Path) -> _Folder:
    """With the rules from above `root` when it is part of a repository, and named from that one's top."""
    alone = _Folder(str(root), "/", IgnoreRules(), 0)
    top = next((each for each in (root, *root.parents) if is_repository(str(each))), None)
    if top is None:
        return alone
    folder = _Folder(str(top), "/", repository_rules(str(top), "/"), 0)
    for name in root.relative_to(top).parts:
        folder = folder.with_own_rules()
        if folder.ignored_among([name], [name], float("inf")):
            return alone  # such as a home folder under git that ignores all but its dotfiles
        folder = folder.below(name)
    return folder._replace(depth=0)


def _is_real_folder(entry: os.DirEntry[str]) -> bool:
    if not entry.is_dir(follow_symlinks=False):
        return False
    return sys.platform != "win32" or not is_junction(entry.stat(follow_symlinks=False))


def _is_own_file(folder: str, name: str) -> bool:
    return name.startswith(_DRAFT_PREFIX) or (folder.split("/")[-2], name) in _OWN_FILES
