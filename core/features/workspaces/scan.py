"""Scans a project's files for its energy, and keeps the latest scan so that a command need not wait.

Git lists the files in a repository, and in any other folder that has a `.gitignore`. Elsewhere, and where git
is missing or would hang on a stalled mount, the folders are walked and no ignore rule applies. No link is
followed.
"""

import os
import stat
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import groupby, islice
from math import inf
from pathlib import Path
from subprocess import DEVNULL
from typing import IO, Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from ...errors import HOW_TO_GRANT, TidelampError, is_guarded
from ...formats.text import count_of
from ...formats.times import CLOCK_SKEW, DAY, HOUR, MINUTE
from ...git.files import git_folder_of
from ...git.run import run_git
from ...system.children import leave_running, start_child
from ...system.launcher import console_command
from ...system.stalls import StalledError, mount_responds, remote_mounts, unless_stalled
from .paths import repository_around
from .plain_files import is_real_folder
from .workspace import BRIDGED_STATE, OWN_FILES, Workspace

MAX_FILES = 2_000_000
FRESH_SECONDS = HOUR
QUICK_SECONDS = 1.0
_UNNOTICED_SECONDS = 0.03  # a project that is scanned this quickly is scanned afresh by every command
_PROMPT_SECONDS = 0.1  # for a project that is not yet known to be large
_MANY_FILES = 3000  # a prompt leaves the first scan of more to another process
_INDEX_BYTES_PER_FILE = 100  # about so much of git's index goes to each file

_MAX_DEPTH = 100
_BATCH_SIZE = 500  # the most files between two looks at the deadline, where git does not list them
_GIT_SECONDS = 300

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
_NOT_ENTERED = [f"--exclude={name}/" for name in _LEFT_OUT_FOLDERS]  # this only saves git the time
_LIST = ("ls-files", "-z", "--cached", "--others", "--exclude-standard", *_NOT_ENTERED)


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
        return self._list("/")

    def _list(self, folder: str) -> Iterator[Batch]:
        """Yield the files at and below `folder`."""
        path = Path(self._root + folder)
        is_in_git = (folder == "/" or os.access(path / ".git", os.F_OK)) and not self._stalled
        if is_in_git and self._is_seen_by_repository(path) and (yield from self._ask_git(folder)):
            return
        if os.path.isfile(path / ".gitignore") and not self._stalled:
            with suppress(OSError), _empty_repository() as empty:
                if (yield from self._ask_git(folder, f"--git-dir={empty}", "--work-tree=.")):
                    return
        try:
            yield from self._walk(folder)
        except FileNotFoundError:
            pass  # it was removed since its parent was listed
        except OSError:
            self.unreadable_folders += 1

    def _git_seconds(self) -> float:
        return min(self._deadline - time.monotonic(), _GIT_SECONDS)

    def _is_seen_by_repository(self, path: Path) -> bool:
        """Tell whether it is in a repository that does not ignore it whole, as one of dot-files may."""
        with suppress(TidelampError):
            if top := repository_around(path):
                check = ("check-ignore", "--no-index", f"./{path.relative_to(top).as_posix()}")
                return path == top or run_git(top, *check, seconds=self._git_seconds()).code != 0
        return False

    def _ask_git(self, folder: str, *stand_in: str) -> Generator[Batch, None, bool]:
        """Yield the files that git lists, and return whether it could. `stand_in` names a repository."""
        # Git's list goes through a file, so that a huge one takes no memory.
        with suppress(TidelampError, OSError), tempfile.TemporaryFile() as listed:
            done = run_git(self._root + folder, *stand_in, *_LIST, seconds=self._git_seconds(), stdout=listed)
            if done.code == 0:
                self.unreadable_folders += done.complaint.count("/': ")  # could not open directory 'x/': …
                yield from self._read_git_list(folder, listed, enters_repositories=bool(stand_in))
                return True
        return False

    def _read_git_list(self, top: str, listed: IO[bytes], *, enters_repositories: bool) -> Iterator[Batch]:
        """Yield the files in git's list of the folder `top`, except for those in left-out folders."""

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
                    names = [name for _, _, name in group]
                    is_entered = enters_repositories and parent and names == [""]
                    yield from self._list(folder) if is_entered else [self._batch(folder, names)]

    def _walk(self, folder: str) -> Iterator[Batch]:
        """Yield a folder's own files without asking git, and then list each of its subfolders."""
        subfolders: list[str] = []
        with os.scandir(self._root + folder) as listing:
            while entries := list(islice(listing, _BATCH_SIZE)):
                names = [each.name + "/" * each.is_dir(follow_symlinks=False) for each in entries]
                subfolders += [folder + name for name in names if name[-1] == "/"]
                yield self._batch(folder, [name for name in names if name[-1] != "/"])
        for below in filter(self._may_enter, subfolders):
            yield from self._list(below)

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


@contextmanager
def _empty_repository() -> Generator[str]:
    """Yield a git folder with nothing in it, with which git applies ignore rules outside any repository."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "objects").mkdir()
        Path(folder, "refs").mkdir()
        Path(folder, "HEAD").write_bytes(b"ref: refs/heads/main\n")
        yield folder


class Scan(Struct, frozen=True):
    """Sums up one pass over the files, in a form from which energy can be aged until the next pass."""

    scanned_at: float
    file_count: int = 0
    recent: tuple[tuple[int, int], ...] = ()  # the last day's (minute since the epoch, files modified in it)
    last_change_at: float | None = None
    unreadable_folders: int = 0
    hurried: bool = False  # it reached a limit that its caller set
    seconds: float = 0
    retried_at: float = 0  # when a later scan ran out of time, so that this one was kept

    @property
    def partial(self) -> bool:
        return self.hurried or self.file_count > MAX_FILES

    @property
    def is_slow(self) -> bool:
        return self.seconds > _UNNOTICED_SECONDS

    def is_younger(self, seconds: float, now: float) -> bool:
        return 0 <= now - self.scanned_at < seconds

    def is_fallback(self, now: float) -> bool:
        """Tell whether it is better than a new scan that ran out of time."""
        return not self.hurried and self.is_younger(DAY, now)

    def still_serves(self, now: float) -> bool:
        """Tell whether a command should use it as it is, because a slow scan was made within the hour."""
        was_retried = self.is_fallback(now) and 0 <= now - self.retried_at < FRESH_SECONDS
        return was_retried or (self.is_slow and self.is_younger(FRESH_SECONDS, now))

    def energy_at(self, now: float) -> float:
        """Return the share of the files that were modified in the day before `now`."""
        oldest_minute = (now - DAY) // MINUTE
        return sum(files for minute, files in self.recent if minute >= oldest_minute) / (self.file_count or 1)

    def problems(self, workspace: Workspace) -> tuple[str, ...]:
        name, found = workspace.name, list[str]()
        if self.file_count > MAX_FILES:
            found.append(f"partial reading: {name} has over {MAX_FILES:,} files; ignore some in .gitignore")
        elif self.hurried:
            found.append(f"partial reading: only {count_of(self.file_count, 'file')} of {name} seen so far")
        if self.unreadable_folders and not self.file_count and is_guarded(workspace.path):
            found.append(f"macOS guards {name}; {HOW_TO_GRANT}")
        elif self.unreadable_folders:
            found.append(f"{count_of(self.unreadable_folders, 'folder')} in {name} could not be read")
        return tuple(found)


def scan_workspace(
    workspace: Workspace,
    now: float,
    *,
    max_seconds: float = inf,
    max_files: float = inf,
    on_batch: Callable[[Batch], object] = lambda _: None,
) -> Scan:
    """Scan the project afresh. After `max_seconds`, `max_files` or `MAX_FILES`, it returns a partial scan."""
    started = time.monotonic()
    walk = Walk(workspace.path, left_out=workspace.folders, deadline=started + max_seconds)
    file_count, newest, elapsed, by_minute = 0, 0.0, 0.0, Counter[float]()
    for batch in walk:
        on_batch(batch)
        elapsed = time.monotonic() - started
        # Dates in the future, which archives and wrong clocks leave, are left out, or they would stay new.
        earliest, latest = now - DAY, now + elapsed + CLOCK_SKEW
        past = [mtime for mtime in batch.mtimes if mtime <= latest]
        by_minute.update([mtime // MINUTE for mtime in past if mtime > earliest])
        newest = max([newest, *past])
        file_count += len(batch.mtimes)
        if elapsed > max_seconds or file_count > min(max_files, MAX_FILES):
            break
    recent = tuple((int(minute), files) for minute, files in sorted(by_minute.items()))
    hurried = elapsed > max_seconds or file_count > max_files
    return Scan(now, file_count, recent, newest or None, walk.unreadable_folders, hurried, elapsed)


def quick_scan(workspace: Workspace, now: float, max_seconds: float = QUICK_SECONDS) -> Scan:
    """Return the saved scan if it is fresh and a new one would be felt, or else scan for `max_seconds`.

    If the new scan runs out of time, a whole one from the last day is preferred to it, for an hour.
    """
    saved = load_scan(workspace)
    if saved and saved.still_serves(now):
        return saved
    scan = _scan_briefly(workspace, now, max_seconds=max_seconds)
    if scan.hurried and saved and saved.is_fallback(now):
        scan = replace(saved, retried_at=now)
    save_scan(workspace, scan)
    return scan


def prompt_scan(workspace: Workspace, now: float) -> Scan | None:
    """Return a scan for a prompt line, which must not wait for a large project.

    Such a project gets its saved scan, or none if that is over a day old. When `quick_scan` would make a new
    one, another process is started to do that.
    """
    saved = load_scan(workspace)
    is_large = saved.is_slow if saved else _tracks_many_files(workspace)
    if not is_large:
        scan = _scan_briefly(
            workspace, now, max_seconds=_PROMPT_SECONDS, max_files=inf if saved else _MANY_FILES
        )
        if not scan.hurried:
            save_scan(workspace, scan)
            return scan
    if not (saved and saved.still_serves(now)):
        _renew_scans()
    return saved if saved and saved.is_younger(DAY, now) else None


def _tracks_many_files(workspace: Workspace) -> bool:
    """Tell from the size of git's index that it is a large repository, of which even a list is slow."""
    git_folder = git_folder_of(str(workspace.path))
    with suppress(OSError):
        return (
            bool(git_folder) and os.path.getsize(f"{git_folder}/index") > _MANY_FILES * _INDEX_BYTES_PER_FILE
        )
    return False


def _renew_scans() -> None:
    """Start a command that scans the projects and saves its scans, and do not wait for it."""
    command = [*console_command(), "workspace", "list"]
    with suppress(TidelampError):
        child = start_child(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True)
        leave_running(child, 0)


def _scan_briefly(workspace: Workspace, now: float, **limits: Any) -> Scan:
    """Scan within the `limits` of `scan_workspace`. A mount that stalls counts as running out of time."""
    with suppress(StalledError):
        return unless_stalled(workspace.path, lambda: scan_workspace(workspace, now, **limits))
    return Scan(now, hurried=True)


def save_scan(workspace: Workspace, scan: Scan) -> None:
    """Save the scan unless a recent one says the same, so that an idle project lets the disk sleep."""
    saved = load_scan(workspace) or Scan(-inf)
    is_same = replace(scan, scanned_at=saved.scanned_at, seconds=saved.seconds) == saved
    if not (is_same and saved.is_younger(FRESH_SECONDS / 3, scan.scanned_at)):
        workspace.save_cache(".json", scan)


def load_scan(workspace: Workspace) -> Scan | None:
    """Return the saved scan, or `None` if there is none or it is damaged."""
    return workspace.load_cache(".json", Scan)
