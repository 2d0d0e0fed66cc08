"""A lock between processes that dies with its holder.

The `filelock` package would do, but it imports asyncio, which costs the tray several megabytes.
`fasteners` takes `fcntl` locks, which exclude neither another thread nor, on Linux,
a released tray's `flock`.
"""

import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from ..errors import TidelampError
from .files import PRIVATE
from .folders import make_private_folder
from .lock_call import take_lock


class FileLock:
    """One that is `shared` keeps out only those that are not. Windows has no such kind."""

    def __init__(self, path: Path, timeout_seconds: float = 20, *, shared: bool = False) -> None:
        self._path = path
        self._timeout_seconds = timeout_seconds
        self._shared = shared
        self._descriptor: int | None = None

    def try_acquire(self) -> bool:
        make_private_folder(self._path.parent)
        descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT, PRIVATE)
        try:
            take_lock(descriptor, shared=self._shared)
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
        for _ in attempts(self._timeout_seconds):
            if self.try_acquire():
                return self
        raise TidelampError(f"another Tidelamp process still holds {self._path}; try again")

    def __exit__(self, *_: object) -> None:
        self.release()


def attempts(seconds: float, pause_seconds: float = 0.005) -> Iterator[None]:
    """Once, and then again after each pause until the time is up."""
    deadline = time.monotonic() + seconds
    yield
    while time.monotonic() <= deadline:
        time.sleep(pause_seconds)
        yield
