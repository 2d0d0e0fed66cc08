"""The folders that the user named, kept in `workspaces.json` so that a pulse needs no database."""

import json
import os
from collections.abc import Generator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ...errors import InputError, TidelampError, describe
from ...files import write_atomically
from ...folders import Folders, make_private_folder
from ...json_input import parse_json
from ...locks import FileLock
from ...stalls import answers, ask_together, real_path
from ...text import one_line
from .boundaries import project_folder
from .folder_identity import identify
from .private_homes import PrivateFolder, move_home, private_home
from .spelling import as_known, as_on_disk, same_folder
from .stored_paths import is_folder, path_fields, path_from_fields, readable
from .workspace import (
    DEFAULT_NAME,
    JOURNAL,
    Workspace,
    default_path,
    workspace_at,
    workspace_fields,
    workspace_from_fields,
)

FORMAT_VERSION = 1


class Workspaces:
    """Every call reads the file afresh. One that cannot be read lists nothing and sets `problem`."""

    def __init__(self, folders: Folders) -> None:
        self._folders = folders
        self.file = folders.data / "workspaces.json"
        self.default = workspace_at(folders, default_path(folders))
        self.problem: str | None = None
        self._added: list[Workspace] = []
        self._rows: dict[Path, dict[str, Any]] = {}  # as they were stored
        self._private: dict[Path, PrivateFolder] = {}
        self._removed: list[Path] = []
        self._active_path: Path | None = None
        self.moved_from: Path | None = None  # the earlier name of the folder that `add` was last given
        self._is_damaged = False

    def all(self) -> list[Workspace]:
        """The added ones, then the default one for as long as it is in use or holds pulses."""
        active = self.active()
        listed = active.is_default or os.path.exists(self.default.journal)
        return [*self._added, self.default] if listed else list(self._added)

    def active(self) -> Workspace:
        self._load()
        return next((each for each in self._added if each.path == self._active_path), self.default)

    def project_of(self, path: Path | str) -> Workspace | None:
        """Return the project that `path` is in, whether it was added or not."""
        self._load()
        added = {each.path: each for each in self._added}
        folder = project_folder(self._as_known(_resolve(path)), added)
        return folder and (added.get(folder) or workspace_at(self._folders, folder, private=True))

    def holding(self, folder: Path | str) -> Workspace | None:
        """The innermost workspace that `folder` is in."""
        self._load()
        path = self._as_known(_resolve(folder))
        holders = [each for each in self._added if path.is_relative_to(each.path)]
        return max(holders, key=lambda each: len(each.path.parts), default=None)

    def current(self) -> Workspace:
        """The workspace that holds the current folder, else the active one."""
        try:
            folder = Path.cwd()
        except OSError:  # it was deleted
            return self.active()
        self._follow_rename(folder)
        return self.holding(folder) or self.active()

    def at(self, folder: Path | str) -> Workspace:
        """The workspace with that path or name; any other folder serves as one without being added."""
        if known := self._find(folder, names_beat_folders=False):
            return known
        path = _resolve(folder)
        if not answers(path):  # a pulse for it must be kept all the same
            return self.holding(path) or workspace_at(self._folders, path)
        path = self._as_known(existing_folder(folder))
        was_private = self._follow_rename(path)
        holder = self.holding(path)
        if holder and holder.path == path:
            return holder
        return workspace_at(self._folders, path, private=was_private or bool(holder and holder.private))

    def add(self, folder: Path | str, private: bool = False) -> Workspace:
        """Add it and make it active. Adding it again, under any name, never makes a private one public."""
        path = existing_folder(folder)
        with self._changing():
            path = self._as_known(path)
            earlier = self._earlier_self(path)
            self.moved_from = earlier.path if earlier and self._move(earlier, path) else None
            private = private or bool(earlier) or any(w.private for w in self._added if w.path == path)
            added = workspace_at(self._folders, path, private, os.path.ismount(path))
            if not added.is_default:
                self._added = list(({each.path: each for each in self._added} | {path: added}).values())
                self._rows.pop(path, None)
                if private:
                    self._private[path] = PrivateFolder(path)
                else:
                    self._private.pop(path, None)
            self._active_path = path
        return self.active()

    def use(self, folder: Path | str) -> Workspace:
        with self._changing():
            chosen = self._require(folder)
            self._active_path = chosen.path
        return chosen

    def remove(self, folder: Path | str) -> Workspace:
        """Stop watching it. Its journal stays where it is, and in the history."""
        with self._changing():
            removed = self._require(folder)
            if removed.is_default:
                raise InputError("the default workspace cannot be removed; add or use another one")
            self._added.remove(removed)
            self._removed.append(removed.path)
            if self._active_path == removed.path:
                self._active_path = self._added[-1].path if self._added else None
        return removed

    def removed(self) -> list[Path]:
        self._load()
        return self._removed

    def stray_journals(self) -> list[Path]:
        """Private journals whose folder is gone or unknown."""
        self._load()
        homes = {
            private_home(self._folders, path) for path, each in self._private.items() if not each.has_left()
        }
        journals = (self._folders.data / "private").glob("/".join(("*", *JOURNAL)))
        return sorted(each for each in journals if each.parents[len(JOURNAL) - 1] not in homes)

    def _as_known(self, path: Path) -> Path:
        return as_known(path, [*self._rows, *self._private])

    def _earlier_self(self, path: Path) -> PrivateFolder | None:
        """The private folder that `path` was before it was renamed or moved, if only one fits."""
        known = self._private.values()
        fitting = [each for each in known if each.is_now(path)]
        if not fitting and path not in {*self._private, *self._rows}:
            mounts = {each.path for each in self._added if each.is_mount}
            fitting = [
                each
                for each in known
                if each.path not in mounts
                and each.seems_to_be(path, private_home(self._folders, each.path).joinpath(*JOURNAL))
            ]
        return fitting[0] if len(fitting) == 1 else None

    def _move(self, earlier: PrivateFolder, path: Path) -> bool:
        """A journal stays with a folder that has taken the old name, and is never put over another."""
        homes = (private_home(self._folders, each) for each in (earlier.path, path))
        if not earlier.has_left() or all(map(os.path.lexists, homes)):
            return False
        move_home(self._folders, earlier.path, path)
        del self._private[earlier.path]
        self._private[path] = PrivateFolder(path, identify(path))
        moved = workspace_at(self._folders, path, True, os.path.ismount(path))
        listed = [moved if each.path in (earlier.path, path) else each for each in self._added]
        self._added = list(dict.fromkeys(listed))
        self._rows.pop(path, None)
        if self._active_path == earlier.path:
            self._active_path = path
        return True

    def _follow_rename(self, folder: Path) -> bool:
        """Whether `folder` is in a renamed private workspace, whose notes must not go to a public journal."""
        self._load()
        listed = [self._private[each.path] for each in self._added if each.private]
        for path in (folder, *folder.parents) if listed else ():
            if path in self._rows:
                break
            if earlier := next((each for each in listed if each.is_now(path)), None):
                with suppress(OSError, TidelampError):
                    if earlier.has_left():
                        with self._changing():
                            if earlier.path in self._private:  # else another process was first
                                self._move(earlier, path)
                return True
        return False

    def _find(self, folder: Path | str, *, names_beat_folders: bool) -> Workspace | None:
        self._load()
        path, known = _resolve(folder), [*self._added, self.default]
        if exact := next((each for each in known if each.path == path), None):
            return exact
        if is_folder(path):
            found = next((each for each in known if same_folder(each.path, path)), None)
            if found or not names_beat_folders:
                return found
        return next((each for each in known if each.name in (str(folder), readable(str(folder)))), None)

    def _require(self, folder: Path | str) -> Workspace:
        if known := self._find(folder, names_beat_folders=True):
            return known
        raise InputError(f"{folder} is not a workspace; see `tidelamp workspace list`, or add it")

    def _load(self) -> None:
        self._added, self._active_path, self.problem, self._is_damaged = [], None, None, False
        self._rows, self._private, self._removed = {}, {}, []
        try:
            self._take(parse_json(self.file.read_bytes()))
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
        private = [PrivateFolder(path) for path, each in added.items() if each.private]
        private += map(PrivateFolder.from_json, saved.get("private_folders", ()))
        self._private = {each.path: each for each in private}
        self._removed = [path_from_fields(row, is_known=lambda _: True) for row in saved.get("removed", ())]
        self._added, self._rows, self._active_path = _with_distinct_names([*added.values()]), stored, active

    @contextmanager
    def _changing(self) -> Generator[None]:
        with FileLock(make_private_folder(self._folders.data) / "workspaces.lock"):
            self._load()
            if self.problem and not self._is_damaged:
                raise TidelampError(self.problem)
            listed = list(self._added)
            yield
            for each in (*listed, *self._added):
                if each.private and each.path in self._private and each.is_available():
                    self._private[each.path] = PrivateFolder(each.path, identify(each.path))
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
        # One that is out of reach and has only its row is not pinned to a guess at its bytes.
        if private := [each.to_json() for each in self._private.values() if each.identity]:
            saved["private_folders"] = private
        if removed := [path_fields(path) for path in dict.fromkeys(self._removed) if path not in rows]:
            saved["removed"] = removed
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


def existing_folder(folder: Path | str) -> Path:
    path = _resolve(folder)
    if not answers(path):
        raise InputError(f"{folder} does not answer (its mount has stalled); bring it back, and try again")
    if not os.path.isdir(path):
        raise InputError(f"{folder} is not a folder; check the path, or create it first")
    return as_on_disk(path)
