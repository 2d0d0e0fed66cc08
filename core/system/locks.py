"""A lock between processes and threads, which is released when its holder dies.

The hook imports this, so it must load quickly. The `filelock` package would also cost the
tray 6 MiB, and the `fcntl` locks of `fasteners` do not exclude another thread.
"""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterator

from ..errors import TidelampError
from .data_folder import make_private_folder

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path
    from typing import Self


def try_lock(descriptor: int) -> bool:
    """Lock an open file until it is closed, or return false at once if somebody else holds it.

    On Windows the lock is on the byte at the file's position.
    A file system that has no locks raises `OSError`.
    """
    try:
        if sys.platform == "win32":
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        if isinstance(error, BlockingIOError) or sys.platform == "win32":  # its codes vary by runtime
            return False
        raise
    return True


class FileLock:
    """A lock on a file that exists for that purpose.

    Entering waits up to `timeout_seconds`, and then raises `TidelampError`.
    """

    def __init__(self, path: Path | str, timeout_seconds: float = 20) -> None:
        self._path = path
        self._timeout_seconds = timeout_seconds
        self._descriptor: int | None = None

    def try_acquire(self) -> bool:
        """Take the lock if it is free, and tell whether it was."""
        make_private_folder(os.path.dirname(self._path))
        descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            if try_lock(descriptor):
                self._descriptor = descriptor
        finally:
            if self._descriptor != descriptor:
                os.close(descriptor)
        return self._descriptor == descriptor

    def release(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None

    def __enter__(self) -> Self:
        if any(self.try_acquire() for _ in attempts(self._timeout_seconds)):
            return self
        raise TidelampError(f"another Tidelamp process still holds {self._path}; try again")

    def __exit__(self, *_: object) -> None:
        self.release()


def attempts(seconds: float, pause_seconds: float = 0.005) -> Iterator[None]:
    """Yield at once, and then again after each pause until `seconds` have passed."""
    deadline = time.monotonic() + seconds
    yield
    while time.monotonic() <= deadline:
        time.sleep(pause_seconds)
        yield
