"""Knowing a folder again under another name, without leaving a mark in it."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

from ...errors import TidelampError
from ...programs.children import run_child
from ...stalls import answers


class Identity(NamedTuple):
    device: int
    inode: int
    born_at: float  # 0 where the file system does not say

    def is_of(self, folder: Path) -> bool:
        """A deleted folder's inode is soon used again, and device numbers can change at a restart."""
        status = status_of(folder)
        if not (status and self.inode and status.st_ino == self.inode):
            return False
        return _born_at(folder, status) == self.born_at if self.born_at else status.st_dev == self.device


def identify(folder: Path) -> Identity | None:
    status = status_of(folder)
    return Identity(status.st_dev, status.st_ino, _born_at(folder, status)) if status else None


def status_of(path: Path) -> os.stat_result | None:
    try:
        return os.stat(path) if answers(path) else None
    except OSError:
        return None


def _born_at(folder: Path, status: os.stat_result) -> float:
    if sys.platform != "linux":
        return getattr(status, "st_birthtime", status.st_ctime)  # the same thing on Windows before 3.12
    try:  # Python has no statx
        command = ["stat", "-L", "-c", "%.9W", "--", str(folder)]
        return float(run_child(command, seconds=20, env={"PATH": os.defpath, "LC_ALL": "C"}).output)
    except (TidelampError, ValueError):
        return 0
