"""Touches a path on a remote mount, to find out whether that mount answers. Only `stalls` uses this."""

import atexit
import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

_DEADLINE_SECONDS = 0.8
_ANSWER_HOLDS_SECONDS = 0.1
# The probe reads a file. For a folder it tries a look-up, a statfs and a listing, because a cache may
# answer any one of them.
_PROBE_SCRIPT = """test -f "$1" && exec head -c1 "$1"
test -e "$1/.git"; test -d "$1" || exit
stat -f "$1"; exec find -H "$1" -maxdepth 0 -empty"""


def answers_in_time(place: Path | str, mounts: tuple[bytes, ...]) -> bool:
    """Tell whether the place answers. `mounts` are the mounts' ids, so that a new mount is asked afresh."""
    place = Path(place)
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
def _stop_probes() -> None:
    """Kill the probes that still wait, so that commands which run during a stall leave none behind."""
    for probe in (each for each in _probes.copy().values() if each.child and each.is_alive()):
        with suppress(OSError):
            os.kill(-probe.child, 9)
