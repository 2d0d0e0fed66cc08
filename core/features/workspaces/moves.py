"""Recognises a project's folder under a new path, without leaving a mark in it, and refiles its data."""

import json
import os
import sys
from binascii import crc32
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...errors import TidelampError
from ...git.files import reflog_path
from ...git.run import ask_git
from ...system.children import run_child
from ...system.files import read_start, write_atomically
from ...system.folders import Folders
from ...system.stalls import mount_responds
from .paths import is_folder, is_repository_top, same_folder
from .workspace import key_of, private_home, queue_folder, workspace_from_fields


class Move(NamedTuple):
    old: Path
    new: Path
    time: float  # when it was noticed

    def applied_to(self, path: Path) -> Path:
        return self.new / path.relative_to(self.old) if path.is_relative_to(self.old) else path


class Identity(NamedTuple):
    """Holds what a folder keeps when it is renamed."""

    device: int
    inode: int
    born_at: float  # 0 where the file system does not say
    origin: int = 0  # a checksum that a repository keeps even when it is copied

    def is_of(self, folder: Path, status: os.stat_result) -> bool:
        """Tell whether `folder`, whose status is given, is the same folder.

        The time of creation is compared if it is known, because a deleted folder's inode is soon used
        again, and device numbers can change at a restart.
        """
        if not (self.inode and status.st_ino == self.inode):
            return False
        return _born_at(folder, status) == self.born_at if self.born_at else status.st_dev == self.device


def identify(folder: Path) -> Identity | None:
    status = status_of(folder)
    return (
        Identity(status.st_dev, status.st_ino, _born_at(folder, status), _origin(folder)) if status else None
    )


def status_of(path: Path) -> os.stat_result | None:
    """Return the status of `path`, or `None` if it is missing or stalled."""
    with suppress(OSError):
        return os.stat(path) if mount_responds(path) else None


def has_left(path: Path) -> bool:
    """Tell whether the folder is gone from `path`, or has left only a link there."""
    return mount_responds(path) and (os.path.islink(path) or not os.path.isdir(path))


def is_other_repository(one: Path, other: Path) -> bool:
    """Tell whether both are repositories, and their histories begin with different commits."""
    if all(mount_responds(each) and is_repository_top(each) for each in (one, other)):
        with suppress(TidelampError):
            first_commits = ("rev-list", "--max-parents=0", "--all")
            ours, theirs = (set(ask_git(each, *first_commits, seconds=3).split()) for each in (one, other))
            return ours.isdisjoint(theirs) and not same_folder(one, other)
    return False


def put_aside(path: Path, identity: Identity) -> Path | None:
    """Return the new name beside `path` of a repository whose old one an unrelated repository has taken."""
    if (status := status_of(path)) and status.st_ino != identity.inode:
        with suppress(OSError), os.scandir(path.parent) as beside:
            for aside in (Path(each) for each in beside if each.inode() == identity.inode):
                if identity.is_of(aside, aside.stat()) and is_other_repository(aside, path):
                    return aside
    return None


def seems_moved(old: Path, identity: Identity, new: Path) -> bool:
    """Guess whether `old` was moved by copying, as to another disk, and is now its namesake `new`."""
    with suppress(OSError):
        if new.name == old.name and has_left(old) and (status := status_of(new)):
            if identity.origin and identity.origin == _origin(new):
                return True
            # An unplugged disk is no move. It leaves no parent folder, or an empty one.
            return status.st_dev != identity.device and is_folder(old.parent) and bool(os.listdir(old.parent))
    return False


def move_data(folders: Folders, old: Path, new: Path) -> None:
    """Give `new` the journal, the waiting pulses and the copies of `old`. Hold the locks of both."""
    queue = queue_folder(folders)
    with suppress(FileNotFoundError):  # it has no journal there, or an interrupted move got this far
        private_home(folders, old).rename(private_home(folders, new))
    for file in list(queue.glob(f"copies/{key_of(old)}*")):
        if file.suffix != ".lock":
            file.replace(file.with_name(file.name.replace(key_of(old), key_of(new), 1)))
    for file in list(queue.glob("*/*.json")):
        # Another project's pulse may be written meanwhile, and the queue itself reports a damaged one.
        with suppress(FileNotFoundError, ValueError, LookupError, TypeError, AttributeError):
            saved = json.loads(file.read_bytes())
            if (workspace := workspace_from_fields(folders, saved["workspace"])).path == old:
                saved["workspace"] = workspace._replace(path=new, is_mount=False).to_fields()
                write_atomically(file, json.dumps(saved).encode())


def _born_at(folder: Path, status: os.stat_result) -> float:
    """Return when the folder was made, or 0 if that is unknown. On Linux only the `stat` program can tell."""
    if sys.platform != "linux":
        return getattr(status, "st_birthtime", status.st_ctime)  # the same thing on Windows before 3.12
    with suppress(TidelampError, ValueError):
        command = ["stat", "-L", "-c", "%.9W", "--", str(folder)]
        if born_at := float(run_child(command, seconds=20, env={"PATH": os.defpath, "LC_ALL": "C"}).output):
            return born_at
    # Git writes this file once, so it tells a new repository from the deleted one whose inode it took.
    written = status_of(folder / ".git" / "description")
    return written.st_mtime if written else 0


def _origin(folder: Path) -> int:
    """Return a checksum of the first line in git's reflog, which tells one clone from another, or 0."""
    with suppress(OSError):
        if os.path.isfile(reflog := reflog_path(str(folder / ".git"))):
            return crc32(read_start(reflog, 512).partition(b"\n")[0])
    return 0
