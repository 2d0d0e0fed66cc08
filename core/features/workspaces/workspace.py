"""Describes one project: its name, where its files are, and whether they are in reach.

In the code a project is called a workspace, as it is in the commands.
"""

import os
from binascii import crc32
from collections.abc import Callable
from contextlib import suppress
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec

from ...errors import TidelampError
from ...migrations.workspaces import upgrade_pulse_project
from ...system.data_folder import make_private_folder
from ...system.files import write_atomically
from ...system.folders import Folders
from ...system.locks import FileLock
from ...system.stalls import StalledError, is_true_of, mount_responds, unless_stalled
from .paths import is_folder, name_of, path_to_store, stored_path
from .plain_files import is_plain_file, read_plain

DEFAULT_NAME = "default"
LOCK_SECONDS = 30
JOURNAL = ("memory", "pulse_log.md")
LAST_SAMPLE = ("data", "last_coherence.json")
BRIDGED_STATE = ("data", "state.json")
OWN_FILES = ("/".join(JOURNAL), "/".join(LAST_SAMPLE))  # as git names them

T = TypeVar("T")


class Keeping(StrEnum):
    """Says where a project's journal and its last sample live."""

    DATA_FOLDER = "data folder"  # the default in a repository
    PRIVATE = "private"  # in the data folder too, and nothing at all is written in the project
    FOLDER = "folder"  # in the project, and hidden from git unless git tracks them
    SHARED = "shared"  # in the project, and visible to git


class Workspace(NamedTuple):
    folders: Folders  # Tidelamp's own, which hold the project's queued pulses and caches
    path: Path
    name: str
    keeping: Keeping
    is_default: bool
    journal: Path
    last_sample: Path
    is_mount: bool = False  # it was a mount point when it was added
    is_added: bool = True

    @property
    def label(self) -> str:
        """Return its name in a menu or a list of choices."""
        return "No project" if self.is_default else self.name

    @property
    def in_words(self) -> str:
        """Return its name as the place of a pulse, as in "Logged in orbit"."""
        return "Tidelamp's own journal" if self.is_default else self.name

    @property
    def private(self) -> bool:
        """Tell whether its two files are in the data folder."""
        return self.keeping in (Keeping.DATA_FOLDER, Keeping.PRIVATE)

    @property
    def key(self) -> str:
        return key_of(self.path)

    @property
    def copies_file(self) -> Path:
        """Return the file with the copies of its journal's pulses."""
        return queue_folder(self.folders) / "copies" / f"{self.key}{'-private' * self.private}.jsonl"

    def kept(self, keeping: Keeping) -> "Workspace":
        """Return the same project with its files in the place that `keeping` names."""
        other = workspace_at(self.folders, self.path, keeping, self.is_mount)
        return other._replace(name=self.name, is_added=self.is_added)

    def lock(self, seconds: float = LOCK_SECONDS) -> FileLock:
        """Return the lock on its queued pulses and their copies. A slow project holds up no other."""
        return FileLock(self.copies_file.with_name(f"{self.key}.lock"), seconds)

    def load_cache(self, ending: str, kind: type[T]) -> T | None:
        """Return what `save_cache` saved, or `None` if that is missing or damaged."""
        with suppress(OSError, TidelampError, ValueError):
            return msgspec.json.decode(read_plain(self._cache_file(ending), 1) or b"", type=kind)

    def save_cache(self, ending: str, content: object) -> None:
        """Save something that only spares the next command some time. A failure therefore does not matter."""
        with suppress(OSError):
            make_private_folder(self._cache_file(ending).parent)
            write_atomically(self._cache_file(ending), msgspec.json.encode(content))

    def _cache_file(self, ending: str) -> Path:
        return self.folders.data / "scans" / f"{self.key}{ending}"

    def to_fields(self) -> dict[str, Any]:
        """Return the JSON object by which a pulse in the queue names its project."""
        return {"path": path_to_store(self.path), "keeping": self.keeping, "is_mount": self.is_mount}

    def has_journal(self) -> bool:
        return self.has_files_in_reach() and bool(self.read_files(lambda: is_plain_file(self.journal)))

    def is_available(self) -> bool:
        """Tell whether its folder is there and answers.

        A mount point must be mounted, because the next mount would hide a pulse written to the empty folder.
        """
        is_there = os.path.ismount if self.is_mount else os.path.isdir
        return self.is_default or (not self.is_stalled() and is_true_of(self.path, is_there))

    def is_stalled(self) -> bool:
        """Tell whether its mount does not answer. Finding that out takes under a second."""
        places = [self.path] if self.private else [self.path, self.journal]
        return not (self.is_default or all(map(mount_responds, places)))

    def has_files_in_reach(self) -> bool:
        return self.private or self.is_available()

    def read_files(self, read: Callable[[], T]) -> T | None:
        """Return what `read` finds in its two files, or `None` if their mount stalls."""
        with suppress(StalledError):
            return read() if self.private else unless_stalled(self.path, read)

    def why_unavailable(self) -> str:
        return str(StalledError(self.path)) if self.is_stalled() else f"{self.path} is missing or not mounted"

    def require_reach(self) -> None:
        if not self.has_files_in_reach():
            raise TidelampError(f"{self.why_unavailable()}; bring it back")


def workspace_at(
    folders: Folders, path: Path, keeping: Keeping = Keeping.FOLDER, is_mount: bool = False
) -> Workspace:
    """Return the project at `path`, without asking the list of projects."""
    is_default = path == default_path(folders)
    name, keeping = (DEFAULT_NAME, Keeping.PRIVATE) if is_default else (name_of(path), keeping)
    home = path if is_default or keeping in (Keeping.FOLDER, Keeping.SHARED) else private_home(folders, path)
    journal, last_sample = home.joinpath(*JOURNAL), home.joinpath(*LAST_SAMPLE)
    return Workspace(folders, path, name, keeping, is_default, journal, last_sample, is_mount)


def key_of(path: Path) -> str:
    """Return the file name that stands for a project in the data folder."""
    letters = "".join(letter for letter in path.name if letter.isascii() and letter.isalnum())
    return f"{letters[:40] or 'workspace'}-{crc32(os.fsencode(path)):08x}"


def private_home(folders: Folders, path: Path) -> Path:
    """Return the place in the data folder for a project's journal and last sample."""
    return folders.data / "private" / key_of(path)


def default_path(folders: Folders) -> Path:
    return folders.data / "default-workspace"


def queue_folder(folders: Folders) -> Path:
    """Return the folder of the pulses that wait to be written, and of the copies of those that were."""
    return folders.data / "pulses"


def is_in_use(folders: Folders, stored: str) -> bool:
    """Tell whether a stored path has a journal in the data folder, or is a folder."""
    return os.path.isdir(private_home(folders, stored_path(stored))) or is_folder(stored_path(stored))


def workspace_from_fields(folders: Folders, fields: Any) -> Workspace:
    """Return the project that `Workspace.to_fields`, of this or an earlier release, described."""
    if "keeping" not in fields:
        fields = upgrade_pulse_project(fields, partial(is_in_use, folders))
    path = stored_path(str(fields["path"]))
    return workspace_at(folders, path, Keeping(fields["keeping"]), bool(fields["is_mount"]))
