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
from ..stalls import answers, ask_together, real_path
from ..text import decode, one_line
from .stored_paths import is_folder, path_fields, path_from_fields, readable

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
        is_there = os.path.ismount if self.is_mount else os.path.isdir
        return self.is_default or (not self.is_stalled() and is_there(self.path))

    def is_stalled(self) -> bool:
        """Its mount does not answer. Finding that out takes under a second."""
        return not (self.is_default or (answers(self.path) and (self.private or answers(self.journal))))

    def has_files_in_reach(self) -> bool:
        return self.private or self.is_available()


def workspace_at(folders: Folders, path: Path, private: bool = False, is_mount: bool = False) -> Workspace:
    is_default = path == _default_path(folders)
    home = _private_home(folders, path) if private and not is_default else path
    name = DEFAULT_NAME if is_default else one_line(readable(path.name)) or one_line(str(path))
    files = home.joinpath(*JOURNAL), home.joinpath(*LAST_SAMPLE)
    return Workspace(path, name, private or is_default, is_default, *files, is_mount)


def workspace_fields(workspace: Workspace) -> dict[str, Any]:
    """A workspace as a JSON object that reads the same in every locale."""
    return {**path_fields(workspace.path), "private": workspace.private, "is_mount": workspace.is_mount}


def workspace_from_fields(folders: Folders, fields: Any) -> Workspace:
    def is_known(path: Path) -> bool:
        return (bool(fields["private"]) and os.path.isdir(_private_home(folders, path))) or is_folder(path)

    path = path_from_fields(fields, is_known)
    return workspace_at(folders, path, bool(fields["private"]), bool(fields["is_mount"]))


def _private_home(folders: Folders, path: Path) -> Path:
    return folders.data / "private" / _key(path)


def _default_path(folders: Folders) -> Path:
    return folders.data / "default-workspace"


def _key(path: Path) -> str:
    letters = "".join(letter for letter in path.name if letter.isascii() and letter.isalnum())
    return f"{letters[:40] or 'workspace'}-{crc32(os.fsencode(path)):08x}"


class Workspaces:
    """Every call reads the file afresh. One that cannot be read lists nothing and sets `problem`."""

    def __init__(self, folders: Folders) -> None:
        self._folders = folders
        self.file = folders.data / "workspaces.json"
        self.default = workspace_at(folders, _default_path(folders))
        self.problem: str | None = None
        self._added: list[Workspace] = []
        self._rows: dict[Path, dict[str, Any]] = {}  # as they were stored
        self._active_path: Path | None = None
        self._is_damaged = False

    def all(self) -> list[Workspace]:
        """The added ones, then the default one for as long as it is in use or holds pulses."""
        active = self.active()
        listed = active.is_default or os.path.exists(self.default.journal)
        return [*self._added, self.default] if listed else list(self._added)

    def active(self) -> Workspace:
        self._load()
        return next((each for each in self._added if each.path == self._active_path), self.default)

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
                self._rows.pop(path, None)
            self._active_path = path
        return self.active()

    def use(self, folder: Path | str) -> Workspace:
        with self._changing():
            chosen = self._require(folder)
            self._active_path = chosen.path
        return chosen

    def remove(self, folder: Path | str) -> Workspace:
        """Forget it. Its journal stays where it is."""
        with self._changing():
            removed = self._require(folder)
            if removed.is_default:
                raise InputError("the default workspace cannot be removed; add or use another one")
            self._added.remove(removed)
            if self._active_path == removed.path:
                self._active_path = self._added[-1].path if self._added else None
        return removed

    def _find(self, folder: Path | str, *, names_beat_folders: bool) -> Workspace | None:
        self._load()
        path, known = _resolve(folder), [*self._added, self.default]
        if exact := next((each for each in known if each.path == path), None):
            return exact
        if is_folder(path):
            found = next((each for each in known if _same_folder(each.path, path)), None)
            if found or not names_beat_folders:
                return found
        return next((each for each in known if each.name in (str(folder), readable(str(folder)))), None)

    def _require(self, folder: Path | str) -> Workspace:
        if known := self._find(folder, names_beat_folders=True):
            return known
        raise InputError(f"{folder} is not a workspace; see `tidelamp workspace list`, or add it")

    def _load(self) -> None:
        self._added, self._active_path, self.problem, self._is_damaged = [], None, None, False
        self._rows = {}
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
        rows = saved["workspaces"]
        ask_together(path_from_fields(row, is_known=lambda _: True) for row in rows)
        added: dict[Path, Workspace] = {}
        stored: dict[Path, dict[str, Any]] = {}
        active = None
        for row in rows:
            workspace = workspace_from_fields(self._folders, row)
            # A folder that was added in two locales has two rows.
            if workspace.private or workspace.path not in added:
                added[workspace.path], stored[workspace.path] = workspace, row
            if row["path"] == saved["active"] and row.get("path_bytes") == saved.get("active_bytes"):
                active = workspace.path
        self._added, self._rows, self._active_path = _with_distinct_names([*added.values()]), stored, active

    @contextmanager
    def _changing(self) -> Generator[None]:
        with FileLock(make_private_folder(self._folders.data) / "workspaces.lock"):
            self._load()
            if self.problem and not self._is_damaged:
                raise TidelampError(self.problem)
            yield
            if self._is_damaged:
                self.file.replace(self.file.with_suffix(".damaged"))
            write_atomically(self.file, json.dumps(self._as_json(), indent=2).encode())

    def _as_json(self) -> dict[str, Any]:
        # Rows keep their spelling, which a running tray may need in its own locale.
        rows = {each.path: self._rows.get(each.path) or workspace_fields(each) for each in self._added}
        active = rows.get(self._active_path, {}) if self._active_path else {}
        saved = {"version": FORMAT_VERSION, "active": active.get("path", ""), "workspaces": [*rows.values()]}
        if "path_bytes" in active:
            saved["active_bytes"] = active["path_bytes"]
        return saved


def _with_distinct_names(added: list[Workspace]) -> list[Workspace]:
    names = [DEFAULT_NAME, *(each.name for each in added)]
    return [
        each._replace(name=f"{one_line(readable(each.path.parent.name))}/{each.name}")
        if names.count(each.name) > 1
        else each
        for each in added
    ]


def _resolve(folder: Path | str) -> Path:
    if not str(folder) or "\0" in str(folder):
        raise InputError("that is no folder's name; give a path, or . for the current folder")
    return Path(real_path(os.path.expanduser(folder)))


def _same_folder(one: Path, other: Path) -> bool:
    try:
        return answers(one) and one.samefile(other)  # macOS ignores case, but Path does not know
    except OSError:
        return False


def _existing_folder(folder: Path | str) -> Path:
    path = _resolve(folder)
    if not answers(path):
        raise InputError(f"{folder} does not answer (its mount has stalled); bring it back, and try again")
    if not os.path.isdir(path):
        raise InputError(f"{folder} is not a folder; check the path, or create it first")
    return path
