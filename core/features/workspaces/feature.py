"""Publishes the list of projects and what happens in them, and offers to add, switch or remove one."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import cast

from ...activity.kinds import FOUND, Activity, Kind, Outcome, Work
from ...beliefs.event import Event, absent
from ...beliefs.moment import Moment
from ...beliefs.quantity import decaying_field
from ...engine.feature import Click, Context, Feature, Handler, Tick
from ...engine.sampler import Sensor
from ...engine.snapshot import Snapshot
from ...engine.view import NAME_LENGTH, Action, Item, MenuRow
from ...errors import TidelampError
from ...formats.text import one_line
from ...formats.times import MINUTE
from ...git.files import find_work_tree, git_folder_of, main_path, read_reflog, reflog_path
from ...git.run import ask_git
from ...system.files import ChangeStamp, change_stamp
from ...system.stalls import StalledError, mount_responds, real_path, unless_stalled
from ..battery.state import on_mains
from ..submenus import WORKSPACE
from .git_sharing import hide_journal
from .registry import Workspaces
from .watcher import WORKSPACES, WorkspacesState, WorkspaceWatcher, look_at_workspaces
from .workspace import Workspace

_SENSOR, _SOURCE = "workspace", "workspace scan"
_ACTIVITY = decaying_field("workspace_activity", "Project activity", 30 * MINUTE)
_FIRST_LOOK_BACK_SECONDS = 30 * MINUTE
# Git writes one of these files when an operation stops half way. Where refs are kept in tables, only the
# first two are files.
_MARKERS = ("MERGE_MSG", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD", "AUTO_MERGE")


class GitWatch:
    """Watches the repository around a folder. An activity's `session` is an id, so it is stored only once."""

    _folder_stamp = _reflog_stamp = _marker_stamp = None
    _known_commits: set[str | None] | None = None
    _work_tree = _git_folder = ""

    def poll(self, path: Path, project: str, now: float) -> list[Activity]:
        """Return what has happened since the last call."""
        if not self._git_folder and (work_tree := find_work_tree(str(path))):
            self._work_tree, self._git_folder = work_tree, git_folder_of(work_tree) or ""
        # A linked work tree's git folder may be on another mount.
        if (folder := self._git_folder) and mount_responds(folder) and (stamp := change_stamp(folder)):
            return [*self._new_commits(project, now), *self._new_conflicts(stamp, project, now)]
        self._git_folder, self._known_commits = "", None
        return []

    def _new_commits(self, project: str, now: float) -> Iterator[Activity]:
        """Yield the commits that the reflog has gained. On the first call, those are the recent ones."""
        stamp, known = change_stamp(reflog_path(self._git_folder)), self._known_commits
        if stamp == self._reflog_stamp and known is not None:
            return
        moves = read_reflog(self._git_folder)
        self._reflog_stamp, self._known_commits = stamp, {key for _, key in moves}
        main = real_path(main_path(self._work_tree, self._git_folder))
        commit = Activity(now, Kind.COMMIT, "commit", project, repository=main, folder=self._work_tree)
        for time, key in moves:
            is_new = abs(now - time) <= _FIRST_LOOK_BACK_SECONDS if known is None else key not in known
            if key and is_new:
                yield commit._replace(time=min(time, now), session=key, work=Work.GENERATIVE)

    def _new_conflicts(self, folder_stamp: ChangeStamp, project: str, now: float) -> Iterator[Activity]:
        """Yield the conflict, if one has appeared. Git is run only when a marker has changed."""
        if folder_stamp == self._folder_stamp:
            return
        self._folder_stamp = folder_stamp
        # Only the newest marker counts, because git leaves older ones behind.
        stamps = (change_stamp(os.path.join(self._git_folder, name)) for name in _MARKERS)
        newest = max(filter(None, stamps), default=None)
        is_being_written = os.path.exists(os.path.join(self._git_folder, "index.lock"))
        if not newest or newest == self._marker_stamp or is_being_written:
            return
        self._marker_stamp, key = newest, f"conflict-{newest[0]}"
        with suppress(TidelampError):
            if ask_git(self._work_tree, "ls-files", "--unmerged", seconds=3):
                yield Activity(now, Kind.CONFLICT, "conflict", project, session=key, outcome=Outcome.FAILED)


def _add(click: Click) -> str | None:
    if (folder := click.desktop.ask_folder("Add a project")) is None:
        return None
    hide_journal(added := Workspaces(click.folders).add(folder))
    return f"Added {added.name}"


def _use(click: Click) -> None:
    Workspaces(click.folders).use(click.argument)


def _remove(click: Click) -> str:
    return f"Removed {Workspaces(click.folders).remove(click.argument).name}; its journal stays"


def _removable(snapshot: Snapshot) -> Iterator[Item]:
    for each in (status.workspace for status in snapshot.of(WorkspacesState).listed):
        if not each.is_default:
            path = str(each.path)
            yield Item(path, one_line(each.name, NAME_LENGTH), Action("remove_workspace", path))


class WorkspaceList(Feature):
    parts = (
        _ACTIVITY,
        Handler("add_workspace", _add),
        Handler("use_workspace", _use),
        Handler("remove_workspace", _remove),
    )
    warns_under = WORKSPACE
    state = WorkspacesState()

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._watcher = WorkspaceWatcher(context.folders, lambda: context.wake([_SENSOR]))
        self._git = defaultdict[Path, GitWatch](GitWatch)
        self._committed_at: dict[str, float] = {}  # the time of each project's latest commit, by name

    def sensors(self) -> Iterable[Sensor]:
        return [Sensor(_SENSOR, self._read, follows_files=True)]

    def update(self, tick: Tick) -> None:
        for event in tick.events.get(WORKSPACES, ()):
            self.state = state = cast(WorkspacesState, event.value)
            self.warnings = [state.problem] if state.problem else []

    def rows(self, snapshot: Snapshot) -> Iterator[MenuRow]:
        yield MenuRow(Item("add", "Add project…", Action("add_workspace")), under=WORKSPACE)
        if any(_removable(snapshot)):
            yield MenuRow(Item("remove", "Remove from this list"), _removable, WORKSPACE)

    def _read(self, now: Moment) -> Iterator[Event]:
        """Yield the list, the changes and the activity. The tray scans in the background; a command waits."""
        if self.context.is_tray:
            state = self._watcher.poll(now.wall, on_battery=on_mains(self.context.latest()) is False)
        else:
            is_shown = self.context.shows("workspaces")
            state = look_at_workspaces(self.context.folders, now.wall, with_scans=is_shown)
        yield Event(WORKSPACES, _SENSOR, state, now)
        found = self._watcher.take_changes()
        for status in state.listed:
            if status.available and status.workspace.is_added and not status.workspace.is_default:
                with suppress(StalledError):
                    found += self._poll_git(status.workspace, now.wall)
        if found:
            yield Event(FOUND, _SENSOR, found, now)
        if (active := state.active) and active.workspace.is_default:  # it holds only Tidelamp's own files
            yield absent(_ACTIVITY.name, _SOURCE, now)
        elif active and active.scan:
            latest = max(active.scan.last_change_at or 0, self._committed_at.get(active.workspace.name, 0))
            yield Event(_ACTIVITY.name, _SOURCE, _ACTIVITY.level_after(now.wall - latest), now)

    def _poll_git(self, workspace: Workspace, now: float) -> list[Activity]:
        watch = self._git[workspace.path]
        found = unless_stalled(workspace.path, lambda: watch.poll(workspace.path, workspace.name, now))
        self._committed_at.update((workspace.name, each.time) for each in found if each.kind is Kind.COMMIT)
        return found


FEATURE = WorkspaceList
