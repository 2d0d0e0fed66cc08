"""Notices that a file has changed, and replaces one so that a crash never leaves half of it.

The new content goes into a hidden draft beside the file. A draft may hold notes, so only its owner can
read it, and it does not outlast its process: it is removed on an error, on SIGTERM and SIGHUP, and after a
`kill -9` by the next process that writes in that folder.
"""

import errno
import os
import re
import shutil
import signal
import stat
import sys
import tempfile
import time
from collections.abc import Generator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

PRIVATE = 0o600
BINARY: int = getattr(os, "O_BINARY", 0)
NO_FOLLOW: int = getattr(os, "O_NOFOLLOW", 0)
DRAFT_NAME = r"\.tidelamp-([0-9]+)-\w{8}\.tmp"  # the number is the id of the process that made it
_ENDING_SIGNALS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP", "SIGBREAK")]
_BLOCK_BYTES = 1 << 20
_WAITS_FOR_A_READER = (0.01, 0.04, 0.15, 0.3, 0.5) if sys.platform == "win32" else ()

ChangeStamp = tuple[int, int, int] | None  # the time of the last write comes first, so the newest sorts last


def change_stamp(path: Path | str, *, follow_links: bool = True) -> ChangeStamp:
    """Return a value that differs once the file has been written or replaced, or None if it is missing."""
    try:
        status = os.stat(path, follow_symlinks=follow_links)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def read_start(path: str, size: int) -> bytes:
    """Return a file's first bytes. For the kernel's small files, `open` would double the cost."""
    descriptor = os.open(path, os.O_RDONLY | BINARY)
    try:
        return os.read(descriptor, size)
    finally:
        os.close(descriptor)


def write_atomically(path: Path, content: bytes, *, mode: int = PRIVATE) -> None:
    """Give `path` this content, as `replacing` does."""
    with replacing(path, mode=mode) as file:
        file.write(content)


@contextmanager
def replacing(
    path: Path, *, mode: int = PRIVATE, keep_hard_links: bool = True, as_new: bool = False
) -> Generator[BinaryIO]:
    """Yield a draft that becomes `path` once it is complete. A symbolic link is replaced, not followed.

    `mode` is for a new file. An existing one keeps its owner, group, mode and extended attributes, and a
    read-only one raises `PermissionError`. Where a rename would lose the owner or part the file from its
    hard links, the finished draft is copied into the file instead. With `as_new`, nothing is kept.
    """
    existing, draft = _writable_status(path), ""
    with _cleaning_up(path.parent) as prefix:
        try:
            descriptor, draft = tempfile.mkstemp(".tmp", prefix, path.parent)
            with open(descriptor, "r+b") as file:
                yield file
                file.flush()
                if existing and not as_new:
                    is_linked = keep_hard_links and existing.st_nlink > 1
                    if is_linked or not _copy_attributes(path, existing, draft):
                        _copy_into(path, file)
                        return
                elif mode != PRIVATE:
                    os.umask(umask := os.umask(0o077))  # the only way to read it is to set it
                    with suppress(PermissionError):  # some file systems have no modes
                        os.chmod(draft, mode & ~umask)
                os.fsync(descriptor)
            _replace(draft, path)
        except OSError as error:
            if error.errno and (error.filename is None or prefix in str(error.filename)):
                error.filename = str(path)  # the draft's name would mean nothing to the user
            raise
        finally:
            with suppress(OSError):
                os.unlink(draft)


@contextmanager
def scratch_folder() -> Generator[Path]:
    """Yield a private temporary folder, which is removed in the same ways as a draft."""
    with (
        _cleaning_up(Path(tempfile.gettempdir())) as prefix,
        tempfile.TemporaryDirectory(".tmp", prefix, ignore_cleanup_errors=True) as folder,
    ):
        yield Path(folder)


@contextmanager
def _cleaning_up(folder: Path) -> Generator[str]:
    """Yield the prefix for a draft in `folder`, and let the block clean up before a signal ends the process.

    A signal that is ignored or handled stays so. Drafts that killed processes left there are removed first.
    """
    _remove_abandoned_drafts(folder)
    taken, received = list[int](), list[int]()

    def unwind(number: int, _frame: object) -> None:
        received.append(number)
        if len(received) == 1:  # a logout sends two, and the second must not cut the cleaning short
            raise SystemExit(128 + number)

    try:
        with suppress(ValueError):  # only the main thread can handle signals
            for number in _ENDING_SIGNALS:
                if signal.getsignal(number) == signal.SIG_DFL:
                    signal.signal(number, unwind)
                    taken.append(number)
        yield f".tidelamp-{os.getpid()}-"
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])


def _remove_abandoned_drafts(folder: Path) -> None:
    with suppress(OSError):
        for found in filter(None, (re.fullmatch(DRAFT_NAME, name) for name in os.listdir(folder))):
            import psutil  # the hook may import this module, and must not pay for that

            if not psutil.pid_exists(int(found[1])):
                shutil.rmtree(folder / found[0], ignore_errors=True)  # this leaves a file or a link alone
                with suppress(OSError):
                    (folder / found[0]).unlink()


def _writable_status(path: Path) -> os.stat_result | None:
    """Return the status of an ordinary file, or None. Refuse a read-only one, which a rename would not."""
    try:
        status = path.lstat()
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    # The mode is tested so that it holds for root too. Another process may have just moved the file away.
    if not status.st_mode & 0o222 or (not os.access(path, os.W_OK) and path.exists()):
        raise PermissionError(errno.EACCES, "it is read-only", str(path))
    return status


def _copy_attributes(path: Path, existing: os.stat_result, draft: str) -> bool:
    """Give the draft the owner, group, mode and attributes of `path`, and tell whether that was allowed."""
    if sys.platform == "linux":
        with suppress(OSError):  # the folder may have handed down an access list that the file lacks
            os.removexattr(draft, "system.posix_acl_access")
    try:
        own = os.stat(draft)
        if sys.platform != "win32" and (own.st_uid, own.st_gid) != (existing.st_uid, existing.st_gid):
            os.chown(draft, existing.st_uid, existing.st_gid)
        with suppress(FileNotFoundError):  # another process has just moved the file away
            shutil.copystat(path, draft)
        os.utime(draft)  # `copystat` also copied the old times
    except OSError:
        return False
    return True


def _copy_into(path: Path, draft: BinaryIO) -> None:
    """Overwrite `path` with the draft. It grows first, so a full disk is met before any byte is lost."""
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


def _replace(draft: str, path: Path) -> None:
    """Rename the draft. Windows refuses while an indexer or any other program has either file open."""
    for seconds in _WAITS_FOR_A_READER:
        with suppress(PermissionError):
            os.replace(draft, path)
            return
        time.sleep(seconds)
    os.replace(draft, path)
