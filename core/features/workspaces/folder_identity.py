"""Knowing a folder again under another name, without leaving a mark in it."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...errors import TidelampError
from ...git.run import ask_git
from ...system.children import run_child
from ...system.stalls import mount_responds
from .boundaries import is_repository_top
from .stored_paths import is_folder


class Identity(NamedTuple):
    device: int
    inode: int
    born_at: float  # 0 where the file system does not say

    def is_of(self, folder: Path, status: os.stat_result) -> bool:
        """Tell whether `folder`, whose status is given, is the same folder.

        A deleted folder's inode is soon used again, and device numbers can change at a restart.
        """
        if not (self.inode and status.st_ino == self.inode):
            return False
        return _born_at(folder, status) == self.born_at if self.born_at else status.st_dev == self.device


def identify(folder: Path) -> Identity | None:
    status = status_of(folder)
    return Identity(status.st_dev, status.st_ino, _born_at(folder, status)) if status else None


def has_left(path: Path) -> bool:
    """Tell whether the name leads nowhere, or is only a link."""
    return mount_responds(path) and (os.path.islink(path) or not os.path.isdir(path))


def is_other_repository(one: Path, other: Path) -> bool:
    """Tell whether both are repositories, and their histories begin differently."""
    if all(mount_responds(each) and is_repository_top(each) for each in (one, other)) and not one.samefile(
        other
    ):
        with suppress(TidelampError):
            first_commits = ("rev-list", "--max-parents=0", "--all")
            ours, theirs = (set(ask_git(each, *first_commits, seconds=3).split()) for each in (one, other))
            return ours.isdisjoint(theirs)
    return False


def seems_moved(old: Path, identity: Identity | None, new: Path, journal: Path) -> bool:
    """Guess whether `old` became `new`, where it has no identity or went to another disk."""
    if not ((identity is None or new.name == old.name) and has_left(old) and _holds_anything(old.parent)):
        return False  # an unplugged disk leaves no parent, or an empty one
    found, status, written = identify(new), status_of(new), status_of(journal)
    if found and identity:
        return found.device != identity.device
    is_near = new.name == old.name or new.parent == old.parent
    # It was there at the last pulse, and has had a change, such as a new name, since.
    return bool(
        is_near and found and status and written and found.born_at <= written.st_mtime <= status.st_ctime
    )


def _holds_anything(folder: Path) -> bool:
    with suppress(OSError):
        return is_folder(folder) and bool(os.listdir(folder))
    return False


def status_of(path: Path) -> os.stat_result | None:
    try:
        return os.stat(path) if mount_responds(path) else None
    except OSError:
        return None


def _born_at(folder: Path, status: os.stat_result) -> float:
    if sys.platform != "linux":
        return getattr(status, "st_birthtime", status.st_ctime)  # the same thing on Windows before 3.12
    with suppress(TidelampError, ValueError):  # Python has no statx
        command = ["stat", "-L", "-c", "%.9W", "--", str(folder)]
        if born_at := float(run_child(command, seconds=20, env={"PATH": os.defpath, "LC_ALL": "C"}).output):
            return born_at
    # Git writes this file once, so it tells a new repository from the deleted one whose inode it took.
    written = status_of(folder / ".git" / "description")
    return written.st_mtime if written else 0
