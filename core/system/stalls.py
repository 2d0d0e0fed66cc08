"""Finds out whether a path's mount still answers, before a call on it could wait for ever.

On Linux the mount table says which paths can stall, so local ones cost no probe. The hook imports this
module, so it uses only the standard library.
"""

import atexit
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

_DEADLINE_SECONDS = 0.8
_ANSWER_HOLDS_SECONDS = 0.1
_MAX_LINKS = 40
# fmt: off
_REMOTE_TYPES = (
    b"fuse", b"nfs", b"cifs", b"smb", b"9p", b"virtiofs", b"autofs", b"ceph", b"afs", b"coda",
    b"lustre", b"gpfs", b"beegfs", b"gfs2", b"ocfs2", b"vboxsf", b"prl_fs",
)
# fmt: on
# The probe reads a file. For a folder it tries a look-up, a statfs and a listing, because a cache may
# answer any one of them.
_PROBE_SCRIPT = """test -f "$1" && exec head -c1 "$1"
test -e "$1/.git"; test -d "$1" || exit
stat -f "$1"; exec find -H "$1" -maxdepth 0 -empty"""

T = TypeVar("T")


class StalledError(OSError):
    def __init__(self, path: Path | str) -> None:
        super().__init__(f"{path} does not answer (its mount has stalled)")


def mount_responds(path: Path | str) -> bool:
    """Return false if a call on `path` would hang. Only the first caller to find that out waits."""
    if (place := _remote_place(path)) is None:
        return True
    mounts = tuple(remote_mounts().values())  # a new mount at the same place is asked afresh
    with _lock:
        # A probe that still hangs at or above the place answers for it, so a long stall piles nothing up.
        probes = (_probes.get((each, mounts)) for each in (place, *place.parents))
        if any(probe and probe.is_alive() and time.monotonic() > probe.deadline for probe in probes):
            return False
        probe = _probes.get((place, mounts))
        if not probe or time.monotonic() > probe.ended_at + _ANSWER_HOLDS_SECONDS:
            probe = _probes[place, mounts] = _Probe(place)
    probe.join(probe.deadline - time.monotonic())
    return not probe.is_alive()


def real_path(path: Path | str) -> str:
    """Return what `os.path.realpath` does, except that links on a stalled mount are not followed."""
    return os.path.realpath(path) if mount_responds(path) else str(_remote_place(path) or path)


def unless_stalled(path: Path, work: Callable[[], T]) -> T:
    """Return the result of `work`, or raise `StalledError` if the mount of `path` stalls before it ends.

    `work` must only read, because it is abandoned on its thread and may go on when the mount is back.
    """
    if _remote_place(path) is None:
        return work()
    results, errors = list[T](), list[Exception]()

    def run() -> None:
        try:
            results.append(work())
        except Exception as error:
            errors.append(error)

    thread = threading.Thread(target=run, daemon=True)
    while mount_responds(path):
        if thread.ident is None:
            thread.start()
        thread.join(2 * _ANSWER_HOLDS_SECONDS)
        if errors:
            raise errors[0]
        if results:
            return results[0]
    raise StalledError(path)


def is_true_of(path: Path, question: Callable[[Path], bool]) -> bool:
    """Ask a question such as `os.path.isdir`. It is false of a stalled path, as of a missing one."""
    with suppress(StalledError):
        return unless_stalled(path, lambda: question(path))
    return False


def remote_mounts() -> dict[str, bytes]:
    """Return the id of each mount that depends on a server, by mount point. Only Linux lists them."""
    with suppress(OSError), open("/proc/self/mountinfo", "rb") as table:
        rows = (line.partition(b" - ") for line in table)
        remote = [mount.split(b" ") for mount, _, source in rows if source.startswith(_REMOTE_TYPES)]
        # The fifth field is the mount point, in which a space is written \040.
        return {os.fsdecode(each[4].decode("unicode_escape").encode("latin-1")): each[0] for each in remote}
    return {}


def _remote_place(path: Path | str, links_left: int = _MAX_LINKS) -> Path | None:
    """Return where `path` leads on a remote mount, or `None` if it is local. Nothing remote is touched."""
    if sys.platform != "linux":
        return Path(os.path.abspath(path))
    with suppress(OSError, ValueError):  # the current folder is gone, or no such name can exist
        mounts, reached = remote_mounts(), "/"
        ahead = list(Path(path).absolute().parts) if mounts and links_left else []
        while ahead:
            step = os.path.normpath(os.path.join(reached, ahead.pop(0)))
            if step in mounts and ahead[:1] != [".."]:
                return Path(os.path.normpath(os.path.join(step, *ahead)))
            if step not in mounts and os.path.islink(step):
                return _remote_place(os.path.join(reached, os.readlink(step), *ahead), links_left - 1)
            reached = step
    return None


class _Probe(threading.Thread):
    """Touches a path, and ends when its mount answers.

    On Linux a child process does the touching, because a thread that FUSE holds keeps its process alive.
    """

    child = 0  # its process id, which is also its process group

    def __init__(self, path: Path) -> None:
        super().__init__(name="probe", daemon=True)
        self.deadline, self.ended_at = time.monotonic() + _DEADLINE_SECONDS, float("inf")
        self._path = path
        self.start()

    def run(self) -> None:
        with suppress(OSError, ValueError):  # an error is an answer too
            if sys.platform == "linux":
                # The child may outlive us, so it must not hold the pipes that our caller reads to their end.
                streams = [(os.POSIX_SPAWN_OPEN, number, os.devnull, os.O_RDWR, 0) for number in range(10)]
                command = ["/bin/sh", "-c", _PROBE_SCRIPT, "tidelamp-probe", str(self._path)]
                variables = {"PATH": os.defpath}
                self.child = os.posix_spawn("/bin/sh", command, variables, file_actions=streams, setpgroup=0)
                os.waitpid(self.child, 0)
            else:
                os.path.exists(self._path / ".git")
                getattr(os, "statvfs", os.stat)(self._path)
        self.ended_at = time.monotonic()


_probes: dict[tuple[Path, tuple[bytes, ...]], _Probe] = {}
_lock = threading.Lock()


@atexit.register
def stop_probes() -> None:
    """Kill the probes that still wait, so that commands which run during a stall leave none behind."""
    for probe in (each for each in _probes.copy().values() if each.child and each.is_alive()):
        with suppress(OSError):
            os.kill(-probe.child, 9)
