"""Noticing that a file changed, and writing one so that a crash never leaves half of it."""

import os
import stat
import sys
import time
from contextlib import suppress
from pathlib import Path

PRIVATE = 0o600
BINARY: int = getattr(os, "O_BINARY", 0)
NO_FOLLOW: int = getattr(os, "O_NOFOLLOW", 0)
_WAITS_FOR_A_READER = (0.01, 0.04, 0.15, 0.3, 0.5) if sys.platform == "win32" else ()

ChangeStamp = tuple[int, int, int] | None  # the time of the last write comes first, so the newest sorts last


def change_stamp(path: Path | str) -> ChangeStamp:
    """Differs once the file has been written or replaced; `None` while it is not there."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def write_atomically(path: Path, content: bytes, *, mode: int = PRIVATE) -> None:
    """Replace `path`. An existing file keeps its permissions; a link is replaced, not followed."""
    kept_mode = None
    with suppress(FileNotFoundError):
        existing = path.lstat()
        if stat.S_ISREG(existing.st_mode):
            kept_mode = stat.S_IMODE(existing.st_mode)
    draft = path.with_name(f".tidelamp-{os.urandom(6).hex()}.tmp")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL | BINARY, mode), "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if kept_mode is not None:
            draft.chmod(kept_mode)
        _replace(draft, path)
    except BaseException as error:
        with suppress(OSError):
            draft.unlink()
        if isinstance(error, OSError):
            error.filename = str(path)  # the draft's name would mean nothing to the user
        raise


def _replace(draft: Path, path: Path) -> None:
    """Windows refuses while any program has either file open: the tray, an indexer, a virus scanner."""
    for seconds in _WAITS_FOR_A_READER:
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(seconds)
    draft.replace(path)
