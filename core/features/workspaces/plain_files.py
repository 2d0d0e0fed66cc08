"""Opens files inside a project without following links, because a clone can bring links, pipes or devices."""

import errno
import os
import stat
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from ...errors import InputError, TidelampError
from ...system.files import BINARY, NO_FOLLOW, PRIVATE, change_stamp
from ...system.locks import attempts

_NEVER_BLOCK: int = getattr(os, "O_NONBLOCK", 0)
_LEASE_WAIT_SECONDS = 1.5

fingerprint = partial(change_stamp, follow_links=False)  # a link could lead to a stalled mount


class NotPlainError(TidelampError):
    def __init__(self, path: Path, wanted: str) -> None:
        super().__init__(
            f"{path} is not a plain {wanted}, and Tidelamp follows no links; "
            "move it away, or use `tidelamp workspace add --private`"
        )


def open_plain(path: Path, flags: int = os.O_RDONLY) -> BinaryIO:
    """Open `path` unbuffered, provided that it is a regular file in a real folder."""
    check_plain(path)
    flags |= BINARY | NO_FOLLOW | _NEVER_BLOCK
    for _ in attempts(_LEASE_WAIT_SECONDS):
        with suppress(BlockingIOError):  # an undo or a file server has a lease on it
            return open(os.open(path, flags, PRIVATE), "r+b" if flags & os.O_RDWR else "rb", buffering=0)
    raise BlockingIOError(errno.EAGAIN, os.strerror(errno.EAGAIN), str(path))


def read_plain(path: Path, max_megabytes: int) -> bytes | None:
    """Return the file's content, or `None` if there is no such file."""
    with suppress(FileNotFoundError), open_plain(path) as file:
        check_size(path, os.fstat(file.fileno()).st_size, max_megabytes)
        return file.read()


def check_plain(path: Path) -> None:
    """Raise `NotPlainError` if the file or its folder is there, but is a link or anything else unusual."""
    with suppress(FileNotFoundError):
        if not is_real_folder(path.parent.lstat()):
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


def is_real_folder(status: os.stat_result) -> bool:
    """Tell from `lstat` whether it is a folder and no link. A Windows junction is a link too."""
    is_junction = sys.platform == "win32" and status.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT
    return stat.S_ISDIR(status.st_mode) and not is_junction


def sync_folder(folder: Path) -> None:
    """Make a new file's name survive a power cut, where the system allows it."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
