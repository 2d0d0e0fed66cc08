"""The folders that the user named, kept in `workspaces.json` so that a pulse needs no database."""

import json
import os
from binascii import crc32
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError, TidelampError, describe
from ..files import write_atomically
from ..folders import Folders, make_private_folder
from ..json_input import parse_json
from ..locks import FileLock
from ..text import decode, one_line

FORMAT_VERSION = 1
DEFAULT_NAME = "default"
JOURNAL = ("memory", "pulse_log.md")
LAST_SAMPLE = ("data", "last_coherence.json")
BRIDGED_STATE = ("data", "state.json")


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
        return _key(self.path)

    def is_available(self) -> bool:
        """An unmounted disk leaves an empty folder, and the next mount would hide a pulse written there."""
        return self.is_default or (os.path.ismount if self.is_mount else os.path.isdir)(self.path)

    def has_files_in_reach(self) -> bool:
        return self.private or self.is_available()


def workspace_at(folders: Folders, path: Path, private: bool = False, is_mount: bool = False) -> Workspace:
    is_default = path == _default_path(folders)
    home = folders.data / "private" / _key(path) if private and not is_default else path
    name = DEFAULT_NAME if is_default else one_line(path.name) or one_line(str(path))
    files = home.joinpath(*JOURNAL), home.joinpath(*LAST_SAMPLE)
    return Workspace(path, name, private or is_default, is_default, *files, is_mount)


def _default_path(folders: Folders) -> Path:
    return folders.data / "default-workspace"


def _key(path: Path) -> str:
    readable = "".join(letter for letter in path.name if letter.isascii() and letter.isalnum())
    return f"{readable[:40] or 'workspace'}-{crc32(os.fsencode(path)):08x}"


class Workspaces:
    """Every call reads the file afresh. One that cannot be read lists nothing and sets `problem`."""

    def __init__(self, folders: Folders) -> None:
        self._folders = folders
        self.file = folders.data / "workspaces.json"
        self.default = workspace_at(folders, _default_path(folders))
        self.problem: str | None = None
        self._added: list[Workspace] = []
        self._active_path = ""
        self._is_damaged = False

    def all(self) -> list[Workspace]:
        """The added ones, then the default one for as long as it is in use or holds pulses."""
        active = self.active()
        listed = active.is_default or os.path.exists(self.default.journal)
        return [*self._added, self.default] if listed else list(self._added)

    def active(self) -> Workspace:
        self._load()
        return next((each for each in self._added if str(each.path) == self._active_path), self.default)

    def holding(self, folder: Path | str) -> Workspace | None:
        """The innermost workspace that `folder` is in."""
        self._load()
        path = _resolve(folder)
        holders = [each for each in self._added if path.is_relative_to(each.path)]
        return max(holders, key=lambda each: len(each.path.parts), default=None)

    def current(self) -> Workspace:
        """The workspace that holds the current folder, else the active one."""
        try:
            return self.holding(Path.cwd()) or self.active()
        except OSError:  # the current folder was deleted
            return self.active()

    def at(self, folder: Path | str) -> Workspace:
        """The workspace with that path or name; any other folder serves as one without being added."""
        if known := self._find(folder, names_beat_folders=False):
            return known
        holder = self.holding(folder)
        return workspace_at(self._folders, _existing_folder(folder), private=bool(holder and holder.private))

    def add(self, folder: Path | str, private: bool = False) -> Workspace:
        """Add it and make it active. Adding it again never makes a private workspace public."""
        path = _existing_folder(folder)
        with self._changing():
            private = private or any(each.private for each in self._added if each.path == path)
            added = workspace_at(self._folders, path, private, os.path.ismount(path))
            if not added.is_default:
                self._added = list(({each.path: each for each in self._added} | {path: added}).values())
            self._active_path = str(path)
        return self.active()

    def use(self, folder: Path | str) -> Workspace:
        with self._changing():
            chosen = self._require(folder)
            self._active_path = str(chosen.path)
        return chosen

    def remove(self, folder: Path | str) -> Workspace:
        """Forget it. Its journal stays where it is."""
        with self._changing():
            removed = self._require(folder)
            if removed.is_default:
                raise InputError("the default workspace cannot be removed; add or use another one")
            self._added.remove(removed)
            if self._active_path == str(removed.path):
                self._active_path = str(self._added[-1].path) if self._added else ""
        return removed

    def _find(self, folder: Path | str, *, names_beat_folders: bool) -> Workspace | None:
        self._load()
        path, known = _resolve(folder), [*self._added, self.default]
        found = next((each for each in known if _same_folder(each.path, path)), None)
        if found is None and (names_beat_folders or not os.path.isdir(path)):
            return next((each for each in known if each.name == str(folder)), None)
        return found

    def _require(self, folder: Path | str) -> Workspace:
        if known := self._find(folder, names_beat_folders=True):
            return known
        raise InputError(f"{folder} is not a workspace; see `tidelamp workspace list`, or add it")

    def _load(self) -> None:
        self._added, self._active_path, self.problem, self._is_damaged = [], "", None, False
        try:
            self._take(parse_json(decode(self.file.read_bytes())))
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            self.problem = f"cannot read the list of workspaces: {describe(error)}"
        except (ValueError, LookupError, TypeError):
            self.problem = f"{self.file} is damaged; add your workspaces again (their journals are intact)"
            self._is_damaged = True

    def _take(self, saved: Any) -> None:
        if saved["version"] > FORMAT_VERSION:
            self.problem = f"{self.file} is from a newer Tidelamp and is left untouched; upgrade to use it"
            return
        added = [
            workspace_at(self._folders, Path(row["path"]), bool(row["private"]), bool(row["is_mount"]))
            for row in saved["workspaces"]
        ]
        self._added, self._active_path = _with_distinct_names(added), saved["active"]

    @contextmanager
    def _changing(self) -> Generator[None]:
        with FileLock(make_private_folder(self._folders.data) / "workspaces.lock"):
            self._load()
            if self.problem and not self._is_damaged:
                raise TidelampError(self.problem)
            yield
            if self._is_damaged:
                self.file.replace(self.file.with_suffix(".damaged"))
            rows = [{"path": str(w.path), "private": w.private, "is_mount": w.is_mount} for w in self._added]
            saved = {"version": FORMAT_VERSION, "active": self._active_path, "workspaces": rows}
            write_atomically(self.file, json.dumps(saved, indent=2).encode())


def _with_distinct_names(added: list[Workspace]) -> list[Workspace]:
    names = [DEFAULT_NAME, *(each.name for each in added)]
    return [
        each._replace(name=f"{one_line(each.path.parent.name)}/{each.name}")
        if names.count(each.name) > 1
        else each
        for each in added
    ]


def _resolve(folder: Path | str) -> Path:
    if not str(folder) or "\0" in str(folder):
        raise InputError("that is no folder's name; give a path, or . for the current folder")
    return Path(os.path.realpath(os.path.expanduser(folder)))


def _same_folder(one: Path, other: Path) -> bool:
    try:
        return one == other or one.samefile(other)  # macOS ignores case, but Path does not know
    except OSError:
        return False


def _existing_folder(folder: Path | str) -> Path:
    path = _resolve(folder)
    if not os.path.isdir(path):
        raise InputError(f"{folder} is not a folder; check the path, or create it first")
    return path
