"""Listing the files that count as a workspace's own, without following any link."""

import os
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from .ignore_rules import IGNORE_FILE, Rule, ignored, inherited_rules, with_rules_of
from .plain_files import is_junction
from .workspaces import BRIDGED_STATE, JOURNAL, LAST_SAMPLE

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
_LEFT_OUT_FILES = frozenset(
    {".git", ".DS_Store"}
)  # a worktree's .git is a file; Finder writes on a mere look
_DRAFT_PREFIX = ".tidelamp-"
_OWN_FILES = (JOURNAL, LAST_SAMPLE, BRIDGED_STATE)
_FOLDER_FLAGS = os.O_RDONLY | getattr(os, "O_DIRECTORY", 0) | getattr(os, "O_NOFOLLOW", 0)


class Batch(NamedTuple):
    """Some or all of one folder's files; possibly none."""

    folder: str
    names: list[str]
    mtimes: list[float]


class _Folder(NamedTuple):
    path: str
    name: str  # as the ignore rules know it
    rules: tuple[Rule, ...]
    depth: int


class Walk:
    def __init__(self, root: Path, left_out: Collection[Path], deadline: float) -> None:
        self._deadline = deadline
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
                while entries := list(islice(listing, _BATCH)):
                    yield self._sort_out(folder, entries, [entry.name for entry in entries])
        finally:
            if sys.platform != "win32":
                os.close(handle)

    def _sort_out(self, folder: _Folder, entries: list[os.DirEntry[str]], names: list[str]) -> Batch:
        """Queue the subfolders and look at the files. This runs for every file, hence the comprehensions."""
        others = [entry for entry in entries if not entry.is_file(follow_symlinks=False)]
        subfolders = {entry.name for entry in others if _is_real_folder(entry)}
        excluded = _built_in_exclusions(folder, names, subfolders)
        if folder.rules:
            excluded |= ignored(folder.rules, folder.name, names, subfolders, self._deadline)
        for name in subfolders - excluded:
            self._queue(folder, name)
        excluded.update(entry.name for entry in others)
        if excluded:
            entries = [entry for entry in entries if entry.name not in excluded]
            names = [entry.name for entry in entries]
        try:
            return Batch(
                folder.name, names, [entry.stat(follow_symlinks=False).st_mtime for entry in entries]
            )
        except PermissionError:
            raise
        except OSError:  # a file went away since it was listed
            return _surviving(folder.name, entries)

    def _queue(self, parent: _Folder, name: str) -> None:
        path = os.path.join(parent.path, name)
        if parent.depth == MAX_DEPTH:
            self.unreadable_folders += 1
        elif path not in self._left_out:
            self._pending.append(_Folder(path, f"{parent.name}{name}/", parent.rules, parent.depth + 1))


def _is_real_folder(entry: os.DirEntry[str]) -> bool:
    if not entry.is_dir(follow_symlinks=False):
        return False
    return sys.platform != "win32" or not is_junction(entry.stat(follow_symlinks=False))


def _built_in_exclusions(folder: _Folder, names: list[str], subfolders: set[str]) -> set[str]:
    excluded = (subfolders & _LEFT_OUT_FOLDERS).union(_LEFT_OUT_FILES.intersection(names))
    for own_folder, own_name in _OWN_FILES:
        if folder.name.endswith(f"/{own_folder}/"):
            excluded.update(name for name in names if name == own_name or name.startswith(_DRAFT_PREFIX))
    return excluded


def _surviving(folder: str, entries: list[os.DirEntry[str]]) -> Batch:
    batch = Batch(folder, [], [])
    for entry in entries:
        with suppress(OSError):
            batch.mtimes.append(entry.stat(follow_symlinks=False).st_mtime)
            batch.names.append(entry.name)
    return batch
