"""Listing the files that count as a workspace's own, without following any link."""

import os
import sys
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ...stalls import answers, remote_mounts
from .gitignore import IGNORE_FILE, IgnoreRules, ignored, inherited_rules, with_rules_of
from .plain_files import is_junction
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


class Walk:
    def __init__(self, root: Path, left_out: Collection[Path], deadline: float) -> None:
        self._deadline = deadline
        self._remote_mounts = remote_mounts()
        self.unreadable_folders = 0
        self._left_out = {os.path.realpath(path) for path in left_out}
        root = Path(os.path.realpath(root))
        rules, name = inherited_rules(root)
        self._pending = [_Folder(str(root), name, rules, 0)]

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
                if len(names) == _BATCH or IGNORE_FILE in names:
                    folder = folder._replace(
                        rules=with_rules_of(Path(folder.path), folder.name, folder.rules)
                    )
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
        if folder.rules:
            excluded |= ignored(folder.rules, folder.name, names, subfolders, self._deadline)
        for name in subfolders - excluded:
            self._queue(folder, name)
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

    def _queue(self, parent: _Folder, name: str) -> None:
        path = parent.path.removesuffix(os.sep) + os.sep + name
        if parent.depth == MAX_DEPTH or (path in self._remote_mounts and not answers(path)):
            self.unreadable_folders += 1
        elif path not in self._left_out:
            self._pending.append(_Folder(path, f"{parent.name}{name}/", parent.rules, parent.depth + 1))


def _is_real_folder(entry: os.DirEntry[str]) -> bool:
    if not entry.is_dir(follow_symlinks=False):
        return False
    return sys.platform != "win32" or not is_junction(entry.stat(follow_symlinks=False))


def _is_own_file(folder: str, name: str) -> bool:
    return name.startswith(_DRAFT_PREFIX) or (folder.split("/")[-2], name) in _OWN_FILES
