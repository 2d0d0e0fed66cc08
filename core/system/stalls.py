"""Asking whether a path's mount still answers, before a call on it could wait for ever.

On Linux the mount table says which paths can stall, so local ones cost no thread. The hook imports
this, so it keeps to modules that are built in.
"""

from __future__ import annotations

import _thread
import atexit
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from pathlib import Path
    from typing import TypeVar

    _Result = TypeVar("_Result")

PATIENCE_SECONDS = 0.8
_SLOW_MOUNT_SECONDS = 5  # the most that a mount gets which has shown itself slow but alive
_PROMPT_SECONDS = 0.05
_TRUSTED_SECONDS = 0.1  # how long an answer holds
_MAX_LINKS = 40
# fmt: off
_REMOTE_TYPES = (
    b"fuse", b"nfs", b"cifs", b"smb", b"9p", b"virtiofs", b"autofs", b"ceph", b"afs", b"coda",
    b"lustre", b"gpfs", b"beegfs", b"gfs2", b"ocfs2", b"vboxsf", b"prl_fs",
)
# fmt: on
# A read, or a look-up, a statfs and the start of a listing, because a cache may answer for any one of them.
_PROBE_SCRIPT = """test -f "$1" && exec head -c1 "$1"
test -e "$1/.git"; test -d "$1" || exit
stat -f "$1"; exec find -H "$1" -maxdepth 0 -empty"""


class StalledError(OSError):
    def __init__(self, path: Path | str) -> None:
        super().__init__(f"{path} does not answer (its mount has stalled)")


def mount_responds(path: Path | str) -> bool:
    """False if a call on `path` would hang. Only the first to find that out waits."""
    place = _remote_place(os.fspath(path))
    return place is None or _probes.answers(*place)


def real_path(path: Path | str) -> str:
    """Like `os.path.realpath`, but links on a stalled mount stay as they are."""
    place = _remote_place(os.fspath(path))
    return os.path.realpath(path) if place is None or _probes.answers(*place) else os.path.normpath(place[0])


def ask_together(paths: Iterable[Path]) -> None:
    """Once any path is slow, these are asked too, so that many stalls take no longer than one."""
    _probes.companions = [os.fspath(path) for path in paths]


def unless_stalled(path: Path, work: Callable[[], _Result], max_seconds: float = float("inf")) -> _Result:
    """The result of `work`, which only reads. Raises `StalledError` if `path` stalls before or during it."""
    if _remote_place(os.fspath(path)) is None:
        return work()
    if not mount_responds(path):
        raise StalledError(path)
    results: list[_Result] = []
    task = _Task(lambda: results.append(work()))
    while not task.ends_within(2 * _TRUSTED_SECONDS):
        if task.seconds() > max_seconds or not mount_responds(path):
            raise StalledError(path)
    if task.error:
        raise task.error
    return results[0]


def is_true_of(path: Path, question: Callable[[Path], bool]) -> bool:
    """Such as `os.path.isdir`, which is false for a stalled path as it is for a missing one."""
    try:
        return unless_stalled(path, lambda: question(path), PATIENCE_SECONDS)
    except StalledError:
        return False


def remote_mounts() -> dict[str, bytes]:
    """The id of each mount that a server stands behind, by mount point. Only Linux tells."""
    try:
        with open("/proc/self/mountinfo", "rb") as table:
            rows = [line.partition(b" - ") for line in table]
    except OSError:
        return {}
    # A space in a mount point is written \040.
    remote = [mount.split(b" ") for mount, _, source in rows if source.startswith(_REMOTE_TYPES)]
    return {os.fsdecode(each[4].decode("unicode_escape").encode("latin-1")): each[0] for each in remote}


def _remote_place(path: str) -> tuple[str, tuple[bytes, ...]] | None:
    """Where `path` leads once it enters a remote mount, and through which mounts; None if it never does."""
    if sys.platform != "linux":
        return os.path.abspath(path), ()
    mounts = remote_mounts()
    if not mounts:
        return None
    try:
        return _follow(path, mounts)
    except (OSError, ValueError):  # no such name can exist, or the current folder is gone
        return None


def _follow(path: str, mounts: dict[str, bytes]) -> tuple[str, tuple[bytes, ...]] | None:
    whole = path if os.path.isabs(path) else os.path.join(os.getcwd(), path)
    reached, ahead, links = "/", whole.split("/"), 0
    while reached not in mounts or ahead[:1] == [".."]:
        if not ahead or links > _MAX_LINKS:
            return None
        step = os.path.normpath(os.path.join(reached, ahead.pop(0)))
        if step not in mounts and os.path.islink(step):
            target, links = os.readlink(step), links + 1
            reached, ahead = "/" if os.path.isabs(target) else reached, target.split("/") + ahead
        else:
            reached = step
    place = os.path.join(reached, *(part for part in ahead if part not in ("", ".")))
    return place, tuple(mount for point, mount in mounts.items() if _is_within(place, point))


def _is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))


class _Task:
    """Work on a thread that nothing waits for at exit."""

    def __init__(self, work: Callable[[], object]) -> None:
        self.error: Exception | None = None
        self.ended_at: float | None = None
        self._started_at = time.monotonic()
        self._running = _thread.allocate_lock()
        self._running.acquire()
        _thread.start_new_thread(self._run, (work,))

    def seconds(self) -> float:
        return (self.ended_at or time.monotonic()) - self._started_at

    def ends_within(self, seconds: float) -> bool:
        if self.ended_at is None and self._running.acquire(timeout=max(0, seconds)):
            self._running.release()
        return self.ended_at is not None

    def _run(self, work: Callable[[], object]) -> None:
        try:
            work()
        except Exception as error:
            self.error = error
        finally:
            self.ended_at = time.monotonic()
            self._running.release()


class _Probe(_Task):
    """On Linux a child process does the asking: a thread that FUSE holds would keep ours from ending."""

    def __init__(self, path: str, patience_seconds: float) -> None:
        self.patience_seconds = patience_seconds
        self._child: int | None = None
        super().__init__(lambda: self._ask(path))

    def is_overdue(self) -> bool:
        return self.ended_at is None and self.seconds() >= self.patience_seconds

    def is_outdated(self) -> bool:
        return self.ended_at is not None and time.monotonic() - self.ended_at > _TRUSTED_SECONDS

    def stop(self) -> None:
        if sys.platform == "linux" and self._child and self.ended_at is None:
            try:  # noqa: SIM105 (contextlib is too heavy for the hook)
                os.killpg(self._child, 9)
            except OSError:
                pass

    def _ask(self, path: str) -> None:
        if sys.platform == "linux":
            # It may outlive us, so it must not hold the pipes that our caller reads to their end.
            streams = [(os.POSIX_SPAWN_OPEN, number, os.devnull, os.O_RDWR, 0) for number in range(10)]
            command = ["sh", "-c", _PROBE_SCRIPT, "tidelamp-probe", path]
            self._child = os.posix_spawn(
                "/bin/sh", command, {"PATH": os.defpath}, file_actions=streams, setpgroup=0
            )
            os.waitpid(self._child, 0)
        else:
            os.path.exists(os.path.join(path, ".git"))
            getattr(os, "statvfs", os.stat)(path)


class _Probes:
    """At most one for each place, so a stall that lasts piles nothing up. A new mount is a new place."""

    def __init__(self) -> None:
        self.companions: list[str] = []
        self._by_place: dict[tuple[str, tuple[bytes, ...]], _Probe] = {}
        self._lock = _thread.allocate_lock()

    def answers(self, path: str, mounts: tuple[bytes, ...]) -> bool:
        for (other, its_mounts), probe in self._by_place.copy().items():
            if probe.is_overdue() and its_mounts == mounts and _is_within(path, other):
                return False
        probe = self._probe(path, mounts)
        if not probe.ends_within(_PROMPT_SECONDS):
            for place in filter(None, map(_remote_place, self.companions)):
                self._probe(*place)
        return probe.ends_within(probe.patience_seconds - probe.seconds())

    def stop(self) -> None:
        for probe in self._by_place.copy().values():
            probe.stop()

    def _probe(self, path: str, mounts: tuple[bytes, ...]) -> _Probe:
        with self._lock:
            last = self._by_place.get((path, mounts))
            if last is None or last.is_outdated():
                needed = 2 * last.seconds() if last and last.seconds() < _SLOW_MOUNT_SECONDS else 0
                patience = min(max(PATIENCE_SECONDS, needed), _SLOW_MOUNT_SECONDS)
                last = self._by_place[path, mounts] = _Probe(path, patience)
            return last


_probes = _Probes()
atexit.register(_probes.stop)
