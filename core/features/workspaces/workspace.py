"""One project: where its files are, and whether they are in reach. In code it is called a workspace."""

import os
from collections.abc import Callable
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ...errors import TidelampError
from ...formats.text import one_line
from ...system.folders import Folders
from ...system.stalls import StalledError, is_true_of, mount_responds, unless_stalled
from .plain_files import is_plain_file
from .private_homes import key_of, private_home
from .stored_paths import is_folder, path_fields, path_from_fields, readable

DEFAULT_NAME = "default"
JOURNAL = ("memory", "pulse_log.md")
LAST_SAMPLE = ("data", "last_coherence.json")
BRIDGED_STATE = ("data", "state.json")
OWN_FILES = ("/".join(JOURNAL), "/".join(LAST_SAMPLE))  # as git names them

T = TypeVar("T")


class Keeping(StrEnum):
    """Where a project's journal and its last sample live."""

    DATA_FOLDER = "data folder"  # the default under git
    PRIVATE = "private"  # in the data folder too, and nothing at all is written in the project
    FOLDER = "folder"  # in the project, and hidden from git unless git tracks them
    SHARED = "shared"  # in the project, and visible to git

    @property
    def is_in_data_folder(self) -> bool:
        return self in (Keeping.DATA_FOLDER, Keeping.PRIVATE)


class Workspace(NamedTuple):
    path: Path
    name: str
    keeping: Keeping
    is_default: bool
    journal: Path
    last_sample: Path
    is_mount: bool = False  # it was a mount point when it was added
    is_added: bool = True

    @property
    def private(self) -> bool:
        """Tell whether its two files are in the data folder."""
        return self.keeping.is_in_data_folder

    def kept(self, folders: Folders, keeping: Keeping) -> "Workspace":
        """Return the same project with its files in the place that `keeping` names."""
        other = workspace_at(folders, self.path, keeping, self.is_mount)
        return other._replace(name=self.name, is_added=self.is_added)

    def has_journal(self) -> bool:
        return self.has_files_in_reach() and bool(self.read_files(lambda: is_plain_file(self.journal)))

    @property
    def key(self) -> str:
        """A file name that stands for this workspace in the data folder."""
        return key_of(self.path)

    def is_available(self) -> bool:
        """An unmounted disk leaves an empty folder, and the next mount would hide a pulse written there."""
        is_there = os.path.ismount if self.is_mount else os.path.isdir
        return self.is_default or (not self.is_stalled() and is_true_of(self.path, is_there))

    def is_stalled(self) -> bool:
        """Its mount does not answer. Finding that out takes under a second."""
        return not (
            self.is_default or (mount_responds(self.path) and (self.private or mount_responds(self.journal)))
        )

    def has_files_in_reach(self) -> bool:
        return self.private or self.is_available()

    def read_files(self, read: Callable[[], T]) -> T | None:
        """What `read` finds in its two files. `None` if their mount has stalled, or stalls meanwhile."""
        with suppress(StalledError):
            return read() if self.private else unless_stalled(self.path, read)

    def why_unavailable(self) -> str:
        return str(StalledError(self.path)) if self.is_stalled() else f"{self.path} is missing or not mounted"

    def require_reach(self) -> None:
        if not self.has_files_in_reach():
            raise TidelampError(f"{self.why_unavailable()}; bring it back to see its pulses")


def workspace_at(
    folders: Folders, path: Path, keeping: Keeping = Keeping.FOLDER, is_mount: bool = False
) -> Workspace:
    is_default = path == default_path(folders)
    name, keeping = (DEFAULT_NAME, Keeping.PRIVATE) if is_default else (name_of(path), keeping)
    home = private_home(folders, path) if keeping.is_in_data_folder and not is_default else path
    files = home.joinpath(*JOURNAL), home.joinpath(*LAST_SAMPLE)
    return Workspace(path, name, keeping, is_default, *files, is_mount)


def name_of(path: Path) -> str:
    """Return a project's name: its folder's, without the `.git` in which a bare repository's ends."""
    return one_line(readable(path.name.removesuffix(".git") or path.name)) or one_line(str(path))


def workspace_fields(workspace: Workspace) -> dict[str, Any]:
    """Return a workspace as a JSON object that reads the same in every locale."""
    place = {"private": workspace.private, "keeping": workspace.keeping, "is_mount": workspace.is_mount}
    return {**path_fields(workspace.path), **place}


def workspace_from_fields(folders: Folders, fields: Any) -> Workspace:
    def is_known(path: Path) -> bool:
        return (bool(fields["private"]) and os.path.isdir(private_home(folders, path))) or is_folder(path)

    keeping = Keeping(fields.get("keeping", Keeping.PRIVATE if fields["private"] else Keeping.FOLDER))
    return workspace_at(folders, path_from_fields(fields, is_known), keeping, bool(fields["is_mount"]))


def default_path(folders: Folders) -> Path:
    return folders.data / "default-workspace"
