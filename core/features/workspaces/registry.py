"""Keeps the list of projects: which one a path is in, which are listed, and where each keeps its journal.

The list is the file `workspaces.json`, so that a pulse needs no database.
"""

import json
import os
import time
from collections.abc import Generator
from contextlib import ExitStack, contextmanager, suppress
from enum import StrEnum
from functools import partial
from pathlib import Path

import msgspec

from ...errors import InputError, TidelampError, describe
from ...migrations.workspaces import upgrade_list
from ...system.files import write_atomically
from ...system.folders import Folders
from ...system.locks import FileLock
from ...system.stalls import is_true_of, mount_responds
from . import moves, paths
from .git_sharing import hide_journal, is_tracked
from .moves import Identity, Move, identify, status_of
from .workspace import Keeping, Workspace, default_path, is_in_use, private_home, workspace_at

_FORMAT_VERSION = 2
_REMEMBER_EVERY_SECONDS = 3600  # agents report all the time, and must not rewrite the file each time


class _Standing(StrEnum):
    ADDED = "added"
    SEEN = "seen"  # a repository that was not added, in which a pulse was logged or an agent worked
    UNLISTED = "unlisted"  # removed, or only named for a pulse; the history still reads its journal


class _Project(msgspec.Struct):
    standing: _Standing = _Standing.UNLISTED
    keeping: Keeping | None = None  # `None` until a flag or a pulse has settled it
    identity: Identity | None = None
    is_mount: bool = False
    seen_at: float = 0


class _List(msgspec.Struct):
    """Holds the content of the file. Projects are in the order in which they became known."""

    version: int = _FORMAT_VERSION
    active: Path | None = None
    projects: dict[Path, _Project] = {}
    moves: list[Move] = []


class Workspaces:
    """Reads the list afresh at every call. If it cannot be read, nothing is listed and `problem` says why."""

    def __init__(self, folders: Folders) -> None:
        self._folders = folders
        self.file = folders.data / "workspaces.json"
        self.default = workspace_at(folders, default_path(folders))
        self.problem: str | None = None
        self._list, self._is_damaged = _List(), False
        self._content: bytes | None = None  # what `_list` was read from

    def project_of(self, path: Path | str) -> Workspace | None:
        """Return the project that `path` is in, added or not. `project_folder` has the rule.

        A project that turns out to have moved gets its journal and its place in the list back.
        """
        path = paths.as_known(paths.resolved(path), self.paths())
        self._follow_moves_to(path)
        earlier = {*self._list.projects, *(move.old for move in self._list.moves)}
        folder = paths.project_folder(path, self._paths(_Standing.ADDED), earlier)
        if folder and folder not in self._list.projects:
            folder = folder if paths.is_folder(folder) else self.path_now(folder)
            self._follow_moves_to(folder)  # a work tree's repository lies elsewhere
            self._guess_move_to(folder)
        return folder and self._workspace(paths.as_known(folder, self._list.projects))

    def current(self) -> Workspace:
        """Return the project of the current folder, and outside any project the active one."""
        with suppress(OSError):  # the folder was deleted
            return self.project_of(Path.cwd()) or self.active()
        return self.active()

    def at(self, folder: Path | str) -> Workspace:
        """Return the project that has this name or holds this folder.

        A folder that is in no project, or has a journal of its own, serves as one without being added.
        A project's name beats a mere subfolder of that name, such as `docs`.
        """
        if listed := self._find(folder, names_beat_folders=False):
            return listed
        own, project = self._folder_and_project(folder)
        if project is None or (own.private and own.has_journal()):
            return own
        # A work tree has a copy of a tracked journal, which is not a journal of its own.
        if not own.has_journal() or (paths.is_repository_top(own.path) and is_tracked(own.journal)):
            return (own != project and self._find(folder, names_beat_folders=True)) or project
        return project if project.keeping is Keeping.PRIVATE else own

    def exactly_at(self, folder: Path | str) -> Workspace:
        """Return this very folder as a project, for `field-strength`. A new journal goes into the folder."""
        if not (own := self._find(folder, names_beat_folders=False)):
            own, project = self._folder_and_project(folder)
            if project and project.keeping is Keeping.PRIVATE:
                return own.kept(Keeping.PRIVATE)
        is_undecided = own.keeping is Keeping.DATA_FOLDER and not self._known(own.path).keeping
        return own.kept(Keeping.FOLDER) if is_undecided else own

    def as_it_is_now(self, workspace: Workspace) -> Workspace:
        """Return the same project with its present path and journal, which another command may have moved."""
        path = workspace.path
        if self.moves() and path not in self._list.projects and not paths.is_folder(path):
            path = self.path_now(path)
        return workspace if workspace.private and not self._known(path).keeping else self._workspace(path)

    def all(self) -> list[Workspace]:
        """Return the added projects, then the repositories in use with the latest first, then the default.

        The default project is listed for as long as it is active or holds pulses.
        """
        has_default = not self._load().active or self.default.has_journal()
        seen = sorted(self._paths(_Standing.SEEN), key=lambda path: -self._known(path).seen_at)
        in_use = (path for path in seen if is_in_use(self._folders, paths.path_to_store(path)))
        listed = [self._workspace(path) for path in (*self._paths(_Standing.ADDED), *in_use)]
        return [*listed, self.default] if has_default else listed

    def active(self) -> Workspace:
        return self._workspace(self._load().active or self.default.path)

    def removed(self) -> list[Path]:
        """Return the folders that are not listed, though they may have a journal."""
        self._load()
        return self._paths(_Standing.UNLISTED)

    def paths(self) -> list[Path]:
        """Return the folder of every known project, listed or not."""
        return list(self._load().projects)

    def moves(self) -> list[Move]:
        return self._load().moves

    def path_now(self, path: Path, then: float = 0) -> Path:
        """Return where the folder is now that had this path at the time `then`."""
        for move in self.moves():
            path = move.applied_to(path) if move.time >= then else path
        return path

    def add(self, folder: Path | str) -> Workspace:
        """Add a folder and make it the active project. Its journal stays where it is."""
        path = paths.outside_dot_git(paths.existing_folder(folder))
        path = paths.as_known(path, self.paths())
        self._follow_moves_to(path)
        self._guess_move_to(path)
        with self._changing():
            self._make_active(self._workspace(path))
            self._known(path).is_mount = os.path.ismount(path)
        return self.active()

    def use(self, folder: Path | str) -> Workspace:
        """Make a listed project the active one, which also adds it."""
        with self._changing():
            self._make_active(self._require(folder))
        return self.active()

    def remove(self, folder: Path | str) -> Workspace:
        """Take a project off the list. Its journal stays where it is, and in the history."""
        with self._changing():
            if (removed := self._require(folder)).is_default:
                raise InputError("the default project cannot be removed; add or use another one")
            self._known(removed.path).standing = _Standing.UNLISTED
            if self._list.active == removed.path:
                self._list.active = next(reversed(self._paths(_Standing.ADDED)), None)
        return removed

    def set_keeping(self, workspace: Workspace, keeping: Keeping) -> None:
        """Record where the journal lives from now on. The journal feature moves its lines."""
        with self._changing():
            self._record(workspace.path).keeping = keeping

    def remember(self, workspace: Workspace, *, for_pulse: bool) -> None:
        """Note that a pulse is being logged in the project, or that an agent works there. It never raises.

        That lists a repository, lets the export find its journal, and lets a later move be recognised.
        """
        path, now = workspace.path, time.time()
        was_removed = path in self.removed()
        is_fresh = abs(now - self._known(path).seen_at) < _REMEMBER_EVERY_SECONDS and not for_pulse
        if is_fresh or self.problem or workspace.is_default or not workspace.is_available():
            return
        with suppress(OSError, TidelampError), self._changing():
            known = self._record(path)
            known.seen_at = now
            may_list = known.standing is _Standing.UNLISTED and (for_pulse or not was_removed)
            if may_list and paths.project_folder(path, ()) == path:
                known.standing = _Standing.SEEN
            if for_pulse and not known.keeping:
                known.keeping = workspace.keeping

    def hide_journals(self) -> None:
        """Hide from git every journal in a known project's folder that was not shared on purpose."""
        for path, known in self._load().projects.items():
            hide_journal(workspace_at(self._folders, path, known.keeping or Keeping.FOLDER))

    # The methods from here on use the list as it was last loaded, unless they say otherwise.

    def _paths(self, *standings: _Standing) -> list[Path]:
        return [path for path, known in self._list.projects.items() if known.standing in standings]

    def _known(self, path: Path) -> _Project:
        """Return the project's record, or a blank one that is not in the list."""
        return self._list.projects.get(path) or _Project()

    def _record(self, path: Path) -> _Project:
        """Put the project in the list, with the identity of the folder that is at its path now."""
        known = self._list.projects.setdefault(path, _Project())
        known.identity = identify(path) or known.identity
        return known

    def _workspace(self, path: Path) -> Workspace:
        """Return the project whose folder is exactly `path`, with its name and its journal's place."""
        if path == self.default.path:
            return self.default
        known = self._known(path)
        keeping = known.keeping or self._find_keeping(path)
        workspace = workspace_at(self._folders, path, keeping, known.is_mount)
        return workspace._replace(name=self._name(path), is_added=known.standing is _Standing.ADDED)

    def _name(self, path: Path) -> str:
        """Return the folder's name, after as many parents as set it apart. An added one has first choice."""
        is_added = self._known(path).standing is _Standing.ADDED
        rivals = self._paths(_Standing.ADDED) if is_added else self._paths(_Standing.ADDED, _Standing.SEEN)
        name = paths.name_of(path)
        taken = [each for each in rivals if paths.name_of(each) == name and each != path]
        for depth, parent in enumerate(path.parents, 2):
            if not taken and name != self.default.name:
                break
            name = f"{paths.readable(parent.name)}/{name}"
            taken = [each for each in taken if each.parts[-depth:-1] == path.parts[-depth:-1]]
        return name

    def _find_keeping(self, path: Path) -> Keeping:
        """Return where the project's journal is, or else where a new one goes."""
        in_folder = workspace_at(self._folders, path, Keeping.FOLDER, self._known(path).is_mount)
        # Copies of its pulses show that there was a journal, which git has cleaned or has on another branch.
        is_in_folder = in_folder.has_journal() or os.path.exists(in_folder.copies_file)
        if is_in_folder and self._known(path).standing is _Standing.ADDED:
            return Keeping.FOLDER
        # A folder is private if it lies in a private project, or was one under another name.
        related = (self._known(each).keeping for each in (*path.parents, *self._earlier_paths(path)))
        if os.path.isdir(private_home(self._folders, path)) or Keeping.PRIVATE in related:
            return Keeping.PRIVATE
        is_new = not is_in_folder and in_folder.is_available()
        return Keeping.DATA_FOLDER if is_new and paths.repository_around(path) else Keeping.FOLDER

    def _make_active(self, workspace: Workspace) -> None:
        self._list.active = None if workspace.is_default else workspace.path
        if not workspace.is_default:
            known = self._record(workspace.path)
            known.standing = _Standing.ADDED
            known.keeping = workspace.keeping if workspace.private else known.keeping

    def _find(self, folder: Path | str, *, names_beat_folders: bool) -> Workspace | None:
        """Load the list, and return the listed project that has this path or this name.

        A project's name may also be that of an unlisted folder here. It then counts if `names_beat_folders`.
        """
        self._load()
        listed = [*self._paths(_Standing.ADDED), *self._paths(_Standing.SEEN), self.default.path]
        if (path := paths.resolved(folder)) in listed:
            return self._workspace(path)
        if paths.is_folder(path):
            found = next((each for each in listed if paths.same_folder(each, path)), None)
            if found or not names_beat_folders:
                return found and self._workspace(found)
        by_name = {self._name(each): each for each in reversed(listed[:-1])}
        by_name[self.default.name] = self.default.path
        found = by_name.get(str(folder)) or by_name.get(paths.readable(str(folder)))
        return found and self._workspace(found)

    def _require(self, folder: Path | str) -> Workspace:
        if listed := self._find(folder, names_beat_folders=True):
            return listed
        raise InputError(f"{folder} is not a listed project; see `tidelamp workspace list`, or add it")

    def _folder_and_project(self, folder: Path | str) -> tuple[Workspace, Workspace | None]:
        """Return the folder as a project, and the project around it. A stalled folder is accepted."""
        if mount_responds(path := paths.resolved(folder)):
            path = paths.existing_folder(folder, "name one, or a project in `tidelamp workspace list`")
        path = paths.as_known(paths.outside_dot_git(path), self._list.projects)
        project = self.project_of(path)  # this comes first, because it follows a move
        return self._workspace(path), project

    def _earlier_paths(self, folder: Path) -> list[Path]:
        """Return the other paths under which this very folder is known."""
        known = {path: each.identity for path, each in self._list.projects.items() if path != folder}
        status = status_of(folder) if any(known.values()) else None
        return [path for path, each in known.items() if status and each and each.is_of(folder, status)]

    def _follow_moves_to(self, path: Path) -> None:
        """Follow the move of any project that is now at or above `path`, or has given way to another one."""
        for folder in reversed((path, *path.parents)):
            if (known := self._known(folder).identity) and (aside := moves.put_aside(folder, known)):
                self._move(folder, aside)
            for earlier in self._earlier_paths(folder):
                # If a fresh clone has taken the old name, the project stays with that name.
                if moves.has_left(earlier) or moves.is_other_repository(earlier, folder):
                    self._move(earlier, folder)

    def _guess_move_to(self, folder: Path) -> None:
        """Follow a move by copying, which gives the folder a new identity, if only one project fits."""
        movable = {path: each.identity for path, each in self._list.projects.items() if not each.is_mount}
        fitting = [path for path, was in movable.items() if was and moves.seems_moved(path, was, folder)]
        if len(fitting) == 1 and folder not in self._list.projects:
            self._move(fitting[0], folder)

    def _move(self, old: Path, new: Path) -> None:
        """Move the project and those inside it, unless one journal would be put over another."""
        folders, move = self._folders, Move(old, new, time.time())
        targets = {path: move.applied_to(path) for path in self._list.projects if path.is_relative_to(old)}
        for old_and_new in targets.items():
            if all(os.path.lexists(private_home(folders, each)) for each in old_and_new):
                return
        with suppress(OSError, TidelampError), ExitStack() as held:
            for path in sorted({*targets, *targets.values()}):  # these locks keep pulses out
                held.enter_context(workspace_at(folders, path).lock())
            held.enter_context(self._changing())
            if old not in (projects := self._list.projects):  # another process was first
                return
            for path, target in targets.items():
                moves.move_data(folders, path, target)
                projects.pop(target, None)
            self._list.projects = {targets.get(path, path): known for path, known in projects.items()}
            for target in targets.values():
                self._record(target).is_mount = is_true_of(target, os.path.ismount)
            self._list.active = self._list.active and move.applied_to(self._list.active)
            self._list.moves.append(move)

    def _load(self) -> _List:
        """Read the file, and decode it if it has changed."""
        loaded, content, self.problem, self._is_damaged = _List(), None, None, False
        try:
            if (raw := self.file.read_bytes()) == self._content:
                return self._list
            if (saved := json.loads(raw))["version"] > _FORMAT_VERSION:
                remedy = "upgrade to use it"
                self.problem = f"{self.file} is from a newer Tidelamp and is left untouched; {remedy}"
            else:
                if saved["version"] < _FORMAT_VERSION:
                    saved = upgrade_list(saved, partial(is_in_use, self._folders))
                loaded = msgspec.convert(saved, _List, dec_hook=lambda _, text: paths.stored_path(text))
                content = raw
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            self.problem = f"cannot read the list of projects: {describe(error)}"
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            self.problem = f"{self.file} is damaged; add your projects again (their journals are intact)"
            self._is_damaged = True
        self._list, self._content = loaded, content
        return loaded

    @contextmanager
    def _changing(self) -> Generator[None]:
        """Lock and load the list, and save what the block changes. Take a project's own lock before this."""
        with FileLock(self._folders.data / "workspaces.lock"):
            for path, known in self._load().projects.items():
                known.identity = known.identity or identify(path)  # it was out of reach, or never recorded
            if self.problem and not self._is_damaged:
                raise TidelampError(self.problem)
            try:
                yield
            finally:
                self._content = None  # the list in memory is no longer what was read
            if self._is_damaged:
                self.file.replace(self.file.with_suffix(".damaged"))
            saved = msgspec.to_builtins(self._list, enc_hook=paths.path_to_store)
            write_atomically(self.file, json.dumps(saved, indent=2).encode())


def every_project(workspaces: Workspaces, also: Workspace | None = None) -> list[Workspace]:
    """Return the listed projects, the repositories below the added folders, and the one named `also`."""
    folders = [each.path for each in workspaces.all() if each.is_added and each.is_available()]
    found = [workspaces.project_of(path) for each in folders for path in paths.repositories_below(each)]
    removed = workspaces.removed()
    projects = (*workspaces.all(), *(each for each in found if each and each.path not in removed), also)
    return list({each.path: each for each in projects if each}.values())
