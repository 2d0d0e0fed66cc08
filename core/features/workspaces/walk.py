"""Lists the files that count as a project's own, without following any link.

In a repository git lists them. Elsewhere, and where git fails or would hang on a stalled mount, the
folders are walked, and pathspec applies their `.gitignore` files.
"""

import os
import re
import stat
import tempfile
import time
import warnings
from codecs import BOM_UTF8
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import groupby, islice
from pathlib import Path
from typing import IO, NamedTuple

from ...errors import TidelampError
from ...git.run import run_git
from ...system.stalls import mount_responds, remote_mounts
from .boundaries import repository_around
from .plain_files import is_real_folder, read_plain
from .workspace import BRIDGED_STATE, OWN_FILES

_MAX_DEPTH = 100
_BATCH_SIZE = 500  # the most files between two looks at the deadline, outside a repository
_GIT_SECONDS = 300
_MAX_RULES = 1000
_MAX_STARS = 3  # each further star multiplies the time that a rule's regular expression can take
_WILDCARD = r"\[.*\]|[*?/!\s]|\\.?"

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
_CACHE_MARKS = ("CACHEDIR.TAG", "pyvenv.cfg", "conda-meta")  # a folder that holds one is left out too
# A work tree's `.git` is a file, and Finder writes `.DS_Store` when a folder is merely opened.
_LEFT_OUT_FILES = frozenset({".git", ".DS_Store"})
_OWN_FILES = tuple(f"/{name}" for name in (*OWN_FILES, "/".join(BRIDGED_STATE)))
_OWN_FOLDERS = tuple(name.rpartition("/")[0] + "/" for name in _OWN_FILES)
_LS_FILES = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
_NOT_ENTERED = [f"--exclude={name}/" for name in _LEFT_OUT_FOLDERS]  # this only saves git the time


class _Rule(NamedTuple):
    """Holds one line of a `.gitignore` outside a repository."""

    line: str
    home: str  # the folder of its file
    plain_text: str  # every path that matches holds this, so looking for it saves most of the matching
    matches: Callable[[str], object]


class Batch(NamedTuple):
    """Holds some of one folder's files."""

    folder: str  # named from the walk's root, like "/" or "/src/app/"
    names: list[str]
    mtimes: list[float]


class Walk:
    """Yields the files below `root` in batches. `deadline` limits only git; the caller stops the rest."""

    def __init__(self, root: Path, left_out: Collection[Path], deadline: float) -> None:
        self.unreadable_folders = 0
        self._root, self._deadline = os.path.realpath(root).rstrip(os.sep), deadline
        self._left_out = {os.path.realpath(path) for path in left_out}
        mounts = (each for each in remote_mounts() if each.startswith(self._root + "/"))
        self._stalled = {each for each in mounts if not mount_responds(each)}

    def __iter__(self) -> Iterator[Batch]:
        return self._list("/", ())

    def _list(self, folder: str, rules: tuple[_Rule, ...]) -> Iterator[Batch]:
        """Yield the files at and below `folder`. `rules` are those of the folders above it."""
        path = self._root + folder
        may_be_repository = folder == "/" or os.access(path + ".git", os.F_OK)
        if may_be_repository and not self._stalled and (top := repository_around(Path(path))):
            # Git's list goes through a file, so that a huge one takes no memory.
            with suppress(TidelampError, OSError), tempfile.TemporaryFile() as listed:
                if self._ask_git(Path(path), top, listed):
                    yield from self._read_git_list(folder, listed)
                    return
        try:
            yield from self._walk(folder, (*rules, *_rules_in(path + ".gitignore", folder)))
        except FileNotFoundError:
            pass  # it was removed since its parent was listed
        except OSError:
            self.unreadable_folders += 1

    def _ask_git(self, path: Path, top: Path, listed: IO[bytes]) -> bool:
        """Have git write the names of the files below `path` to `listed`, and tell whether that worked."""
        seconds = min(self._deadline - time.monotonic(), _GIT_SECONDS)
        check = ("check-ignore", "--no-index", f"./{path.relative_to(top).as_posix()}")
        if path != top and run_git(top, *check, seconds=seconds).code == 0:
            return False  # git ignores the whole folder, as a repository of dot-files in the home folder does
        done = run_git(path, *_LS_FILES, *_NOT_ENTERED, seconds=seconds, stdout=listed)
        self.unreadable_folders += done.complaint.count("/': ")  # could not open directory 'x/': …
        return done.code == 0

    def _read_git_list(self, top: str, listed: IO[bytes]) -> Iterator[Batch]:
        @cache
        def is_wanted(folder: str) -> bool:
            parent = folder[:-1].rpartition("/")[0] + "/"
            return folder == top or (is_wanted(parent) and self._may_enter(folder))

        listed.seek(0)
        rest = b""
        while block := listed.read(1 << 16):
            whole, _, rest = (rest + block).rpartition(b"\0")
            # A file in conflict is listed several times. A repository inside is listed with an empty name.
            files = (each.rpartition("/") for each in dict.fromkeys(os.fsdecode(whole).split("\0")))
            for parent, group in groupby(files, key=lambda parts: parts[0]):
                if is_wanted(folder := f"{top}{parent}/" if parent else top):
                    yield self._batch(folder, [name for _, _, name in group])

    def _walk(self, folder: str, rules: tuple[_Rule, ...]) -> Iterator[Batch]:
        subfolders: list[str] = []
        with os.scandir(self._root + folder) as listing:
            while entries := list(islice(listing, _BATCH_SIZE)):
                names = [each.name + "/" * each.is_dir(follow_symlinks=False) for each in entries]
                names = _not_ignored(rules, folder, names) if rules else names
                subfolders += [folder + name for name in names if name[-1] == "/"]
                yield self._batch(folder, [name for name in names if name[-1] != "/"])
        for below in filter(self._may_enter, subfolders):
            yield from self._list(below, rules)

    def _may_enter(self, folder: str) -> bool:
        """Tell whether a subfolder's files count. A stalled or too deep one counts as unreadable."""
        path = os.path.normpath(self._root + folder)
        if os.path.basename(path) in _LEFT_OUT_FOLDERS or path in self._left_out:
            return False
        if path in self._stalled or folder.count("/") - 1 > _MAX_DEPTH:
            self.unreadable_folders += 1
            return False
        with suppress(OSError):
            is_cache = any(os.access(f"{path}/{mark}", os.F_OK) for mark in _CACHE_MARKS)
            return is_real_folder(os.lstat(path)) and not is_cache
        return False

    def _batch(self, folder: str, names: Iterable[str]) -> Batch:
        """Return the regular files among `names`, with their times. This must be fast."""
        if folder.endswith(_OWN_FOLDERS):  # Tidelamp's own files, and its drafts of them, do not count
            names = [each for each in names if not (folder + each).endswith(_OWN_FILES)]
            names = [each for each in names if not each.startswith(".tidelamp-")]
        batch, start = Batch(folder, [], []), self._root + folder
        for name in names:
            try:
                status = os.lstat(start + name)
            except PermissionError:
                self.unreadable_folders += 1
                break
            except OSError:  # it is tracked but deleted, or went away since it was listed
                continue
            if stat.S_ISREG(status.st_mode) and name not in _LEFT_OUT_FILES:
                batch.names.append(name)
                batch.mtimes.append(status.st_mtime)
        return batch


def _rules_in(file: str, home: str) -> Iterator[_Rule]:
    """Yield the rules of a `.gitignore`, if it exists. `home` is the walk's name for its folder."""
    lines: list[str] = []
    with suppress(OSError, TidelampError, UnicodeError):  # git, too, passes over a link or an unreadable file
        if raw := os.access(file, os.F_OK) and read_plain(Path(file), 1):
            lines = os.fsdecode(raw.removeprefix(BOM_UTF8)).splitlines()
    for line in lines[:_MAX_RULES]:
        from pathspec import GitIgnoreSpec  # it takes 1.6 MiB, and few projects outside git need it

        with suppress(ValueError, re.error), warnings.catch_warnings(action="ignore"):  # a malformed rule
            # To pathspec, but not to git, `a/**` also matches the folder `a` itself.
            spec = GitIgnoreSpec.from_lines([re.sub(r"/\*\*$", "/**/*", line)], backend="simple")
            if spec and len(re.findall(r"\*+", line)) <= _MAX_STARS:
                yield _Rule(line, home, max(re.split(_WILDCARD, line), key=len), spec.patterns[0].match_file)


def _not_ignored(rules: Iterable[_Rule], folder: str, names: list[str]) -> list[str]:
    """Return the names in `folder` that the rules let through. The last rule that matches a name decides.

    A subfolder's name ends with a slash.
    """
    listing, is_kept = folder + "/".join(names), dict.fromkeys(names, True)
    for rule in (each for each in rules if each.plain_text in listing):
        start = folder.removeprefix(rule.home) if "/" in rule.line.rstrip("/ ") else ""
        # pathspec applies a rule about a folder to everything in it. Git applies it to the folder alone.
        if "**" in rule.line or not (start and rule.matches(start)):
            matching = (
                name for name in names if rule.plain_text in start + name and rule.matches(start + name)
            )
            is_kept.update(dict.fromkeys(matching, rule.line.startswith("!")))
    return [name for name in names if is_kept[name]]
