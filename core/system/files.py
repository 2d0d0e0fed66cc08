"""Noticing that a file changed, and writing one so that a crash never leaves half of it."""

import errno
import os
import stat
import sys
import time
from collections.abc import Generator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

PRIVATE = 0o600
BINARY: int = getattr(os, "O_BINARY", 0)
NO_FOLLOW: int = getattr(os, "O_NOFOLLOW", 0)
PROCESS_IDS = 1 << 24  # as many as a draft's name can tell apart
_OPEN_FILES = "/proc/self/fd"
_CAN_NAME_LATER = hasattr(os, "O_TMPFILE") and os.path.isdir(_OPEN_FILES)
_BLOCK_BYTES = 1 << 20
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
    """Give `path` this content, as `replacing` does."""
    with replacing(path, mode=mode) as file:
        file.write(content)


@contextmanager
def replacing(
    path: Path, *, mode: int = PRIVATE, keep_hard_links: bool = True, as_new: bool = False
) -> Generator[BinaryIO]:
    """A draft that becomes `path` once it is complete. A symbolic link is replaced, not followed.

    `mode` is for a new file. An existing one keeps its owner, group, mode and extended attributes, and a
    read-only one raises `PermissionError`. Where a rename would lose the owner or part the file from its
    hard links, the finished draft is copied into the file instead. With `as_new`, nothing is kept.
    """
    existing = _writable_status(path)
    if as_new:
        existing = None
    draft = path.with_name(draft_name())
    try:
        with open(_open_draft(draft, PRIVATE if existing else mode), "r+b") as file:
            yield file
            file.flush()
            in_place = existing is not None and (
                (keep_hard_links and existing.st_nlink > 1) or not _take_on(file.fileno(), path, existing)
            )
            os.fsync(file.fileno())
            if in_place:
                _copy_into(path, file)
            elif _CAN_NAME_LATER and not draft.exists():
                # Only with `src_dir_fd`, which an absolute path ignores, does Python follow the link.
                os.link(f"{_OPEN_FILES}/{file.fileno()}", draft, src_dir_fd=file.fileno())
        if in_place:
            draft.unlink(missing_ok=True)
        else:
            _replace(draft, path)
    except BaseException as error:
        with suppress(OSError):
            draft.unlink()
        if isinstance(error, OSError) and error.errno and _is_about(error, draft):
            error.filename = str(path)  # the draft's name would mean nothing to the user
        raise


def draft_name() -> str:
    """Return a new name for a draft. It holds this process's id, which tells when a draft is abandoned."""
    return f".tidelamp-{os.getpid() % PROCESS_IDS:06x}{os.urandom(3).hex()}.tmp"


def _open_draft(draft: Path, mode: int) -> int:
    """Open a new file. On Linux it gets its name only when complete, so even `kill -9` leaves nothing."""
    if sys.platform == "linux" and _CAN_NAME_LATER:
        with suppress(OSError):  # not every file system can do this
            return os.open(draft.parent, os.O_RDWR | os.O_TMPFILE, mode)
    return os.open(draft, os.O_RDWR | os.O_CREAT | os.O_EXCL | BINARY, mode)


def _is_about(error: OSError, draft: Path) -> bool:
    return error.filename is None or str(draft) in (str(error.filename), str(error.filename2))


def _writable_status(path: Path) -> os.stat_result | None:
    """None unless `path` is an ordinary file. A rename asks only the folder, so the file is asked here."""
    try:
        status = path.lstat()
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    # The mode binds root too. The last test is for a file that another process has just moved away.
    if not status.st_mode & 0o222 or (not os.access(path, os.W_OK) and path.exists()):
        raise PermissionError(errno.EACCES, "it is read-only", str(path))
    return status


def _take_on(draft: int, path: Path, existing: os.stat_result) -> bool:
    """Make the draft like the file that it replaces. False if it cannot have that owner and group."""
    if sys.platform == "win32":
        return True
    own = os.fstat(draft)
    if (own.st_uid, own.st_gid) != (existing.st_uid, existing.st_gid):
        try:
            os.fchown(draft, existing.st_uid, existing.st_gid)
        except OSError:
            return False
    if sys.platform == "linux":
        with suppress(OSError):  # the folder may have handed down an access list that the file lacks
            os.removexattr(draft, "system.posix_acl_access")
        with suppress(OSError):  # not every file system has them
            for name in os.listxattr(path):
                with suppress(OSError):
                    os.setxattr(draft, name, os.getxattr(path, name))
    if stat.S_IMODE(os.fstat(draft).st_mode) != stat.S_IMODE(existing.st_mode):
        os.fchmod(draft, stat.S_IMODE(existing.st_mode))
    return True


def _copy_into(path: Path, draft: BinaryIO) -> None:
    """What lies past the old end goes first, so that a full disk is met before any byte is overwritten."""
    size = draft.seek(0, os.SEEK_END)
    with open(os.open(path, os.O_WRONLY | BINARY | NO_FOLLOW), "wb", buffering=0) as file:

        def copy(start: int, end: int) -> None:
            file.seek(start)
            while start < end:
                draft.seek(start)
                start += file.write(draft.read(min(end - start, _BLOCK_BYTES)))

        old_size = file.seek(0, os.SEEK_END)
        try:
            copy(old_size, size)
        except OSError:
            file.truncate(old_size)
            raise
        copy(0, min(old_size, size))
        file.truncate(size)
        os.fsync(file.fileno())


def _replace(draft: Path, path: Path) -> None:
    """Windows refuses while any program has either file open: the tray, an indexer, a virus scanner."""
    for seconds in _WAITS_FOR_A_READER:
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(seconds)
    draft.replace(path)
