"""Taking turns at a journal with other home folders and accounts, and with writers that take no lock."""

import os
import sys
import time
from collections.abc import Generator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ...errors import TidelampError
from ...system.lock_call import take_lock
from ...system.locks import attempts
from ..workspaces.plain_files import open_plain

_BYTE_PAST_ANY_JOURNAL = 2**31 - 2  # on Windows, nobody else can read a locked byte
_LEASE_SECONDS = 0.5
_QUIET_SECONDS = 0.05


@contextmanager
def locked_journal(path: Path, flags: int, seconds: float) -> Generator[BinaryIO]:
    """The file that has this name. The lock is on the file itself, so every home folder shares it."""
    for _ in attempts(seconds, 0.01):
        # Opened for each try, because the name may move on, and an open file stands in the way of a lease.
        with open_plain(path, flags) as journal:
            if _try_lock(journal) and is_still_named(journal, path):
                yield journal
                return
    raise TidelampError(f"another program still holds {path}; try again")


def is_still_named(journal: BinaryIO, path: Path) -> bool:
    """False once an editor, git or a sync tool has deleted the file or put another in its place."""
    try:
        return os.path.samestat(os.fstat(journal.fileno()), path.lstat())
    except FileNotFoundError:
        return False


def _try_lock(journal: BinaryIO) -> bool:
    try:
        if sys.platform == "win32":
            journal.seek(_BYTE_PAST_ANY_JOURNAL)
        take_lock(journal.fileno())
    except OSError as error:
        # A file system that has no locks must not stop the journal.
        return sys.platform != "win32" and not isinstance(error, BlockingIOError)
    return True


@contextmanager
def undisturbed(journal: BinaryIO) -> Generator[bool]:
    """Whether the file may be shortened, which would cut off a line that arrives at that very moment.

    A Linux lease makes every other program wait to open it. Without one, it must have stopped growing.
    """
    size = journal.seek(0, os.SEEK_END)
    if sys.platform == "linux" and _take_lease(journal):
        import fcntl

        try:
            yield True
        finally:
            with suppress(OSError):
                fcntl.fcntl(journal, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    else:
        time.sleep(_QUIET_SECONDS)
        yield journal.seek(0, os.SEEK_END) == size


def _take_lease(journal: BinaryIO) -> bool:
    """Only the owner gets one, and only while nobody else has the file open."""
    if sys.platform == "linux":
        import fcntl
        import signal

        with suppress(OSError):
            for _ in attempts(_LEASE_SECONDS, 0.001):
                with suppress(BlockingIOError):
                    # The holder is signalled when someone waits. SIGIO would kill it; this one is ignored.
                    fcntl.fcntl(journal, fcntl.F_SETSIG, signal.SIGURG)
                    fcntl.fcntl(journal, fcntl.F_SETLEASE, fcntl.F_WRLCK)
                    return True
    return False
