"""A lock between processes that dies with its holder.

The `filelock` package would do, but it imports asyncio, which costs the tray several megabytes.
`fasteners` takes `fcntl` locks, which exclude neither another thread nor, on Linux,
a released tray's `flock`.
"""

import os
import sys
import time
from pathlib import Path
from typing import Self

from .errors import TidelampError
from .files import PRIVATE
from .folders import make_private_folder


class FileLock:
    def __init__(self, path: Path, timeout_seconds: float = 20) -> None:
        self._path = path
        self._timeout_seconds = timeout_seconds
        self._descriptor: int | None = None

    def try_acquire(self) -> bool:
        make_private_folder(self._path.parent)
        descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT, PRIVATE)
        try:
            _lock(descriptor)
        except OSError as error:
            os.close(descriptor)
            if isinstance(error, BlockingIOError) or sys.platform == "win32":  # whose codes vary by runtime
                return False
            raise
        self._descriptor = descriptor
        return True

    def release(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None

    def __enter__(self) -> Self:
        deadline = time.monotonic() + self._timeout_seconds
        while not self.try_acquire():
            if time.monotonic() > deadline:
                raise TidelampError(f"another Tidelamp process still holds {self._path}; try again")
            time.sleep(0.005)
        return self

    def __exit__(self, *_: object) -> None:
        self.release()


def _lock(descriptor: int) -> None:
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
