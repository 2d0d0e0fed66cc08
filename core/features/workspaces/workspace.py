"""One workspace: where its files are, and whether they are in reach."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ...errors import TidelampError
from ...folders import Folders
from ...stalls import StalledError, answers, is_true_of, unless_stalled
from ...text import one_line
from .private_homes import key_of, private_home
from .stored_paths import is_folder, path_fields, path_from_fields, readable

DEFAULT_NAME = "default"
JOURNAL = ("memory", "pulse_log.md")
LAST_SAMPLE = ("data", "last_coherence.json")
BRIDGED_STATE = ("data", "state.json")
OWN_FILES = ("/".join(JOURNAL), "/".join(LAST_SAMPLE))  # as git names them

T = TypeVar("T")


class Workspace(NamedTuple):
    path: Path
    name: str
    private: bool  # its two files are in the data folder
    is_default: bool
    journal: Path
    last_sample: Path
    is_mount: bool = False  # it was a mount point when it was added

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
        return not (self.is_default or (answers(self.path) and (self.private or answers(self.journal))))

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


def workspace_at(folders: Folders, path: Path, private: bool = False, is_mount: bool = False) -> Workspace:
    is_default = path == default_path(folders)
    home = private_home(folders, path) if private and not is_default else path
    name = DEFAULT_NAME if is_default else one_line(readable(path.name)) or one_line(str(path))
    files = home.joinpath(*JOURNAL), home.joinpath(*LAST_SAMPLE)
    return Workspace(path, name, private or is_default, is_default, *files, is_mount)


def workspace_fields(workspace: Workspace) -> dict[str, Any]:
    """A workspace as a JSON object that reads the same in every locale."""
    return {**path_fields(workspace.path), "private": workspace.private, "is_mount": workspace.is_mount}


def workspace_from_fields(folders: Folders, fields: Any) -> Workspace:
    def is_known(path: Path) -> bool:
        return (bool(fields["private"]) and os.path.isdir(private_home(folders, path))) or is_folder(path)

    path = path_from_fields(fields, is_known)
    return workspace_at(folders, path, bool(fields["private"]), bool(fields["is_mount"]))


def default_path(folders: Folders) -> Path:
    return folders.data / "default-workspace"
