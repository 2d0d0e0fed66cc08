"""The projects: which one a path is in, which are listed, and where each keeps its journal.

They are kept in `workspaces.json`, so that a pulse needs no database.
"""

import os
import time
from collections.abc import Generator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ...errors import InputError, TidelampError, describe
from ...formats.json_input import parse_json
from ...formats.text import one_line
from ...formats.times import HOUR
from ...system.files import write_atomically
from ...system.folders import Folders
from ...system.locks import FileLock
from ...system.stalls import ask_together, is_true_of, mount_responds, real_path
from .boundaries import is_repository_top, outside_dot_git, project_folder, repository_around
from .folder_identity import has_left, identify, is_other_repository, seems_moved, status_of
from .git_sharing import hide_journal, is_tracked
from .known import FORMAT_VERSION, KnownProject, KnownProjects, Move, Standing, decode_known
from .private_homes import key_of, move_home, private_home, queue_folder
from .spelling import as_known, as_on_disk, same_folder
from .stored_paths import is_folder, readable
from .workspace import DEFAULT_NAME, JOURNAL, Keeping, Workspace, default_path, name_of, workspace_at


class Workspaces:
    """Every call reads the file afresh. One that cannot be read lists nothing and sets `problem`."""

    def __init__(self, folders: Folders) -> None:
        self._folders = folders
        self.file = folders.data / "workspaces.json"
        self.default = workspace_at(folders, default_path(folders))
        self.problem: str | None = None
        self.moved_from: Path | None = (
            None  # the earlier path of the last project that was found to have moved
        )
        self._known = KnownProjects()
        self._content: bytes | None = None  # what `_known` was read from
        self._is_damaged = False

    def project_of(self, path: Path | str) -> Workspace | None:
        """Return the project that `path` is in, whether it was added or not. `boundaries` has the rule.

        A project that turns out to have moved gets its journal and its place in the list back.
        """
        self._load()
        path = self._as_known(_resolve(path))
        self._follow_moves_to(path)
        earlier = {*self._known.by_path, *(move.old for move in self._known.moves)}
        folder = project_folder(path, self._known.paths(Standing.ADDED), earlier)
        if folder and folder not in self._known.by_path:
            folder = folder if is_folder(folder) else self.path_now(folder)
            self._follow_moves_to(folder)  # a work tree's repository lies elsewhere
            self._guess_move_to(folder, is_being_added=False)
        return folder and self._workspace(self._as_known(folder))

    def current(self) -> Workspace:
        """Return the project of the current folder, and outside any project the active one."""
        try:
            folder = Path.cwd()
        except OSError:  # it was deleted
            return self.active()
        return self.project_of(folder) or self.active()

    def at(self, folder: Path | str) -> Workspace:
        """Return the project that has this name or holds this folder.

        A folder that is in no project, or has a journal of its own, serves as one without being added.
        """
        if listed := self._find(folder, names_beat_folders=False):
            return listed
        path, project = self._named_folder(folder)
        own = self._workspace(path)
        if project is None or (own.private and own.has_journal()):
            return own
        # A work tree has a copy of a tracked journal, which is not a journal of its own.
        is_own = own.has_journal() and not (is_repository_top(path) and is_tracked(own.journal))
        return own if is_own and project.keeping is not Keeping.PRIVATE else project

    def exactly_at(self, folder: Path | str) -> Workspace:
        """Return the folder itself for `field-strength`, whose new journal goes into it even under git."""
        if not (own := self._find(folder, names_beat_folders=False)):
            path, project = self._named_folder(folder)
            own = self._workspace(path)
            if project and project.keeping is Keeping.PRIVATE:
                return own.kept(self._folders, Keeping.PRIVATE)
        is_open = own.keeping is Keeping.DATA_FOLDER and not self._settled_keeping(own.path)
        return own.kept(self._folders, Keeping.FOLDER) if is_open else own

    def as_it_is_now(self, workspace: Workspace) -> Workspace:
        """Return the same project with its present path and journal, which another command may have moved."""
        self._load()
        path = workspace.path
        if path not in self._known.by_path and self._known.moves and not is_folder(path):
            path = self.path_now(path)
        return workspace if workspace.private and not self._settled_keeping(path) else self._workspace(path)

    def all(self) -> list[Workspace]:
        """Return the added projects, the repositories in use with the latest first, and the default one.

        The default one is listed for as long as it is active or holds pulses.
        """
        self._load()
        by_path = self._known.by_path
        seen = sorted(self._known.paths(Standing.SEEN), key=lambda path: -by_path[path].seen_at)
        in_use = (
            path for path in seen if os.path.isdir(private_home(self._folders, path)) or is_folder(path)
        )
        listed = [self._workspace(path) for path in (*self._known.paths(Standing.ADDED), *in_use)]
        return [*listed, self.default] if not self._known.active or self.default.has_journal() else listed

    def active(self) -> Workspace:
        self._load()
        return self._workspace(self._known.active) if self._known.active else self.default

    def removed(self) -> list[Path]:
        """Return the folders that are not listed, though they may have a journal."""
        self._load()
        return self._known.paths(Standing.UNLISTED)

    def paths(self) -> list[Path]:
        """Return the folder of every known project, listed or not."""
        self._load()
        return list(self._known.by_path)

    def moves(self) -> list[Move]:
        self._load()
        return self._known.moves

    def path_now(self, path: Path, then: float = 0) -> Path:
        """Return where the folder is now that had this path at the time `then`."""
        for move in self.moves():
            path = move.applied_to(path) if move.time >= then else path
        return path

    def add(self, folder: Path | str) -> Workspace:
        """Add it and make it active. Its journal stays where it is."""
        self._load()
        path = self._as_known(outside_dot_git(existing_folder(folder)))
        self._follow_moves_to(path)
        self._guess_move_to(path, is_being_added=True)
        with self._changing():
            self._make_active(self._workspace(path))
            if known := self._known.by_path.get(path):
                self._known.by_path[path] = known._replace(is_mount=os.path.ismount(path))
        return self.active()

    def use(self, folder: Path | str) -> Workspace:
        """Make a listed project the active one, which also adds it."""
        with self._changing():
            self._make_active(self._require(folder))
        return self.active()

    def remove(self, folder: Path | str) -> Workspace:
        """Take it off the list. Its journal stays where it is, and in the history."""
        with self._changing():
            removed, known = self._require(folder), self._known
            if removed.is_default:
                raise InputError("the default project cannot be removed; add or use another one")
            known.by_path[removed.path] = known.by_path[removed.path]._replace(standing=Standing.UNLISTED)
            if known.active == removed.path:
                known.active = next(reversed(known.paths(Standing.ADDED)), None)
        return removed

    def set_keeping(self, workspace: Workspace, keeping: Keeping) -> None:
        """Record where the journal lives from now on. The journal feature's `moving` moves its lines."""
        with self._changing():
            self._known.by_path[workspace.path] = self._record(workspace.path)._replace(keeping=keeping)

    def remember(self, workspace: Workspace, *, for_pulse: bool) -> None:
        """Note that a pulse is being logged in the project, or that an agent works there. It never raises.

        That lists a repository, lets the export find its journal, and lets a later move be recognised.
        """
        self._load()
        path, now = workspace.path, time.time()
        known = self._known.by_path.get(path)
        # Agents report all the time, so for them the file is written at most once an hour.
        is_fresh = known and abs(now - known.seen_at) < HOUR and not for_pulse
        if is_fresh or self.problem or workspace.is_default or not workspace.is_available():
            return
        with suppress(OSError, TidelampError), self._changing():
            was_removed = path in self._known.paths(Standing.UNLISTED)
            known = self._record(path)._replace(seen_at=now)
            may_list = known.standing is Standing.UNLISTED and (for_pulse or not was_removed)
            if may_list and project_folder(path, ()) == path:
                known = known._replace(standing=Standing.SEEN)
            if for_pulse and not known.keeping:
                known = known._replace(keeping=workspace.keeping)
            self._known.by_path[path] = known

    def hide_journals(self) -> None:
        """Hide from git every journal in a known project's folder that was not shared on purpose."""
        for path in self.paths():
            hide_journal(workspace_at(self._folders, path, self._settled_keeping(path) or Keeping.FOLDER))

    def stray_journals(self) -> list[Path]:
        """Return the journals in the data folder whose project's folder is gone or unknown."""
        self._load()
        homes = {private_home(self._folders, path) for path in self._known.by_path if not has_left(path)}
        journals = (self._folders.data / "private").glob("/".join(("*", *JOURNAL)))
        return sorted(each for each in journals if each.parents[len(JOURNAL) - 1] not in homes)

    def _workspace(self, path: Path) -> Workspace:
        if path == self.default.path:
            return self.default
        known = self._known.by_path.get(path, KnownProject(path, Standing.UNLISTED))
        workspace = workspace_at(
            self._folders, path, known.keeping or self._find_keeping(known), known.is_mount
        )
        return workspace._replace(name=self._name(known), is_added=known.standing is Standing.ADDED)

    def _name(self, known: KnownProject) -> str:
        """Return its folder's name, with the parent's if that is taken. An added project has first choice."""
        is_added = known.standing is Standing.ADDED
        rivals = self._known.paths(Standing.ADDED) + ([] if is_added else self._known.paths(Standing.SEEN))
        taken = {DEFAULT_NAME, *(name_of(path) for path in rivals if path != known.path)}
        name = name_of(known.path)
        return f"{one_line(readable(known.path.parent.name))}/{name}" if name in taken else name

    def _settled_keeping(self, path: Path) -> Keeping | None:
        return self._known.by_path[path].keeping if path in self._known.by_path else None

    def _find_keeping(self, known: KnownProject) -> Keeping:
        """Return where its journal is, or else where a new one goes: under git, into the data folder."""
        path = known.path
        in_folder = workspace_at(self._folders, path, Keeping.FOLDER, known.is_mount)
        # Copies of its pulses show that there was a journal, which git has cleaned or has on another branch.
        copies = queue_folder(self._folders) / "copies" / f"{key_of(path)}.jsonl"
        is_in_folder = in_folder.has_journal() or os.path.exists(copies)
        if is_in_folder and known.standing is Standing.ADDED:
            return Keeping.FOLDER
        if os.path.isdir(private_home(self._folders, path)) or self._is_under_private(path):
            return Keeping.PRIVATE
        if is_in_folder or not in_folder.is_available():
            return Keeping.FOLDER
        return Keeping.DATA_FOLDER if repository_around(path) else Keeping.FOLDER

    def _is_under_private(self, path: Path) -> bool:
        """Tell whether the folder lies in a project that was made private, or used to be one."""
        above = (each for each in self._known.by_path.values() if each.path in path.parents)
        return any(each.keeping is Keeping.PRIVATE for each in (*above, *self._earlier_selves(path)))

    def _record(self, path: Path) -> KnownProject:
        """Return what is known of the project, with the identity of the folder that has its path now."""
        known = self._known.by_path.get(path, KnownProject(path, Standing.UNLISTED))
        return known._replace(identity=identify(path) or known.identity)

    def _make_active(self, workspace: Workspace) -> None:
        self._known.active = None if workspace.is_default else workspace.path
        if not workspace.is_default:
            known = self._record(workspace.path)
            keeping = workspace.keeping if workspace.private else known.keeping
            if known.standing is not Standing.ADDED:
                self._known.by_path.pop(known.path, None)  # the list is in the order of adding
            self._known.by_path[known.path] = known._replace(standing=Standing.ADDED, keeping=keeping)

    def _earlier_selves(self, folder: Path) -> list[KnownProject]:
        """Return the projects that were this very folder under another path."""
        others = [each for each in self._known.by_path.values() if each.path != folder and each.identity]
        status = status_of(folder) if others else None
        return [each for each in others if status and each.identity and each.identity.is_of(folder, status)]

    def _follow_moves_to(self, path: Path) -> None:
        for folder in reversed((path, *path.parents)):
            for earlier in self._earlier_selves(folder):
                # A folder that has taken the old name, such as a fresh clone, is the same project.
                if has_left(earlier.path) or is_other_repository(earlier.path, folder):
                    self._move(earlier.path, folder)

    def _guess_move_to(self, folder: Path, *, is_being_added: bool) -> None:
        """Follow a move that identities cannot show, if only one project fits."""
        fitting = [
            path
            for path, each in self._known.by_path.items()
            if folder not in self._known.by_path
            and (each.identity or is_being_added)
            and not each.is_mount
            and seems_moved(path, each.identity, folder, private_home(self._folders, path).joinpath(*JOURNAL))
        ]
        if len(fitting) == 1:
            self._move(fitting[0], folder)

    def _move(self, old: Path, new: Path) -> None:
        """Move the project and those inside it, unless a journal would be put over another."""
        folders, move = self._folders, Move(old, new, time.time())

        def pairs() -> dict[Path, Path]:
            return {path: move.applied_to(path) for path in self._known.by_path if path.is_relative_to(old)}

        if any(
            all(os.path.lexists(private_home(folders, each)) for each in pair) for pair in pairs().items()
        ):
            return
        with suppress(OSError, TidelampError), FileLock(queue_folder(folders) / "lock"), self._changing():
            known, moved = self._known, pairs()
            if old not in moved:  # another process was first
                return
            for path, target in moved.items():
                move_home(folders, path, target)
                known.by_path.pop(target, None)
            known.by_path = {moved.get(path, path): each for path, each in known.by_path.items()}
            for path in moved.values():
                known.by_path[path] = known.by_path[path]._replace(
                    path=path, identity=identify(path), is_mount=is_true_of(path, os.path.ismount)
                )
            known.active = known.active and move.applied_to(known.active)
            known.moves.append(move)
            self.moved_from = old

    def _as_known(self, path: Path) -> Path:
        return as_known(path, self._known.by_path)

    def _named_folder(self, folder: Path | str) -> tuple[Path, Workspace | None]:
        """Return the folder's path and its project. A stalled one passes, so that its pulse is kept."""
        path = _resolve(folder)
        path = self._as_known(outside_dot_git(existing_folder(folder) if mount_responds(path) else path))
        return path, self.project_of(path)

    def _find(self, folder: Path | str, *, names_beat_folders: bool) -> Workspace | None:
        self._load()
        known, path = self._known, _resolve(folder)
        listed = [*known.paths(Standing.ADDED), *known.paths(Standing.SEEN)]
        if path in listed or path == self.default.path:
            return self._workspace(path)
        if is_folder(path):
            found = next((each for each in (*listed, self.default.path) if same_folder(each, path)), None)
            if found or not names_beat_folders:
                return found and self._workspace(found)
        names = (str(folder), readable(str(folder)))
        found = next((each for each in listed if self._name(known.by_path[each]) in names), None)
        return self._workspace(found) if found else self.default if DEFAULT_NAME in names else None

    def _require(self, folder: Path | str) -> Workspace:
        if listed := self._find(folder, names_beat_folders=True):
            return listed
        raise InputError(f"{folder} is not a listed project; see `tidelamp workspace list`, or add it")

    def _load(self) -> None:
        try:
            content = self.file.read_bytes()
            if content != self._content:
                self._forget()
                self._take(parse_json(content))
                self._content = content
        except (FileNotFoundError, NotADirectoryError):
            self._forget()
        except OSError as error:
            self._forget(f"cannot read the list of projects: {describe(error)}")
        except (ValueError, LookupError, TypeError, AttributeError):
            self._forget(f"{self.file} is damaged; add your projects again (their journals are intact)")
            self._is_damaged = True

    def _forget(self, problem: str | None = None) -> None:
        self._known, self._content, self.problem, self._is_damaged = KnownProjects(), None, problem, False

    def _take(self, saved: Any) -> None:
        if saved["version"] > FORMAT_VERSION:
            self.problem = f"{self.file} is from a newer Tidelamp and is left untouched; upgrade to use it"
        else:
            self._known = decode_known(self._folders, saved)
            ask_together(self._known.by_path)

    @contextmanager
    def _changing(self) -> Generator[None]:
        """Save what the block changes. Whoever also needs the pulse queue's lock takes that first."""
        with FileLock(self._folders.data / "workspaces.lock"):
            self._load()
            if self.problem and not self._is_damaged:
                raise TidelampError(self.problem)
            self._content = None
            for path, known in self._known.by_path.items():
                if known.identity is None:  # an earlier release recorded none
                    self._known.by_path[path] = self._record(path)
            yield
            if self._is_damaged:
                self.file.replace(self.file.with_suffix(".damaged"))
            write_atomically(self.file, self._known.encode())


def _resolve(folder: Path | str) -> Path:
    if not str(folder) or "\0" in str(folder):
        raise InputError("that is no folder's name; give a path, or . for the current folder")
    return Path(real_path(os.path.expanduser(folder)))


def existing_folder(folder: Path | str) -> Path:
    path = _resolve(folder)
    if not mount_responds(path):
        raise InputError(f"{folder} does not answer (its mount has stalled); bring it back, and try again")
    if not os.path.isdir(path):
        raise InputError(f"{folder} is not a folder; check the path, or create it first")
    return as_on_disk(path)
