"""Opening files inside a workspace, where a clone may have planted links, pipes or devices."""

import errno
import os
import stat
import sys
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from ...errors import InputError, TidelampError
from ...system.files import BINARY, NO_FOLLOW, PRIVATE, write_atomically
from ...system.folders import make_private_folder
from ...system.locks import attempts

_NEVER_BLOCK: int = getattr(os, "O_NONBLOCK", 0)
_LEASE_WAIT_SECONDS = 1.5


class NotPlainError(TidelampError):
    def __init__(self, path: Path, wanted: str) -> None:
        super().__init__(
            f"{path} is not a plain {wanted}, and Tidelamp follows no links; "
            "move it away, or use `tidelamp workspace add --private`"
        )


def open_plain(path: Path, flags: int = os.O_RDONLY) -> BinaryIO:
    """`path`, unbuffered, provided that it and its folder are what they seem."""
    check_plain(path)
    flags |= BINARY | NO_FOLLOW | _NEVER_BLOCK
    for _ in attempts(_LEASE_WAIT_SECONDS):
        with suppress(BlockingIOError):  # an undo or a file server has a lease on it
            return open(os.open(path, flags, PRIVATE), "r+b" if flags & os.O_RDWR else "rb", buffering=0)
    raise BlockingIOError(errno.EAGAIN, os.strerror(errno.EAGAIN), str(path))


def read_plain(path: Path, max_megabytes: int) -> bytes | None:
    """The file's content, or None if there is no such file."""
    try:
        with open_plain(path) as file:
            check_size(path, os.fstat(file.fileno()).st_size, max_megabytes)
            return file.read()
    except FileNotFoundError:
        return None


def replace_plain(path: Path, content: bytes, *, private: bool) -> None:
    make_folder_for(path, private=private)
    check_plain(path)
    write_atomically(path, content)


def make_folder_for(path: Path, *, private: bool) -> None:
    """In the user's workspace only the last folder is made, so a vanished workspace is not made anew."""
    if private:
        make_private_folder(path.parent)
    else:
        with suppress(FileExistsError):
            path.parent.mkdir()


def check_plain(path: Path) -> None:
    with suppress(FileNotFoundError):
        folder = path.parent.lstat()
        if not stat.S_ISDIR(folder.st_mode) or is_junction(folder):
            raise NotPlainError(path.parent, "folder")
        if not stat.S_ISREG(path.lstat().st_mode):
            raise NotPlainError(path, "file")


def is_plain_file(path: Path) -> bool:
    with suppress(OSError, NotPlainError):
        check_plain(path)
        return path.exists()
    return False


def check_size(path: Path, size: int, max_megabytes: int) -> None:
    if size > max_megabytes * 1_000_000:
        raise InputError(f"{path} is over the limit of {max_megabytes} MB; move part of it to another file")


def is_junction(status: os.stat_result) -> bool:
    """Windows has a second kind of link to a folder, which passes for a folder."""
    return sys.platform == "win32" and status.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT


def sync_folder(folder: Path) -> None:
    """Make a new file's name survive a power cut, where the system allows it."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def fingerprint(path: Path) -> tuple[int, ...] | None:
    """Like `change_stamp`, but it follows no link, and also sees new permissions or a restored time."""
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
