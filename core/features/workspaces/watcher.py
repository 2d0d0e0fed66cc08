"""Keeping the list of workspaces and their scans current in the tray, for a few `stat` calls a minute."""

import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ...activity.kinds import Activity, Kind, Work
from ...system.folders import Folders
from ...system.stalls import StalledError, unless_stalled
from .changes import ChangeCounter, Listing
from .git_sharing import hide_journal
from .pacing import ScanAccount
from .plain_files import fingerprint
from .saved_scans import FRESH_SECONDS, QUICK_SCAN_SECONDS, load_scan, quick_scan, save_if_news
from .scan import Scan, scan_workspace
from .state import WorkspacesState, WorkspaceStatus
from .workspace import Workspace
from .workspaces import Workspaces

_MAX_UNTAKEN_CHANGES = 1000
_MOST_UNADDED = 8  # repositories in the menu that nobody added


class _WatchedWorkspace:
    """What is remembered of one workspace from poll to poll."""

    def __init__(self, folders: Folders, workspace: Workspace, now: float) -> None:
        self.workspace = workspace
        saved = load_scan(folders, workspace)
        self.scan = saved if saved and 0 <= now - saved.scanned_at < FRESH_SECONDS else None
        if workspace.is_default:
            self.scan = Scan(now)  # it holds none of the user's files
        self.listing: Listing | None = None
        self.account = ScanAccount()
        self.is_scanning = False
        self._last_sample: object = ()

    def is_available(self) -> bool:
        """A pulse, which rewrites the last sample, or the folder's return asks for an early scan."""
        workspace, before, self._last_sample = self.workspace, self._last_sample, ()
        with suppress(StalledError):
            if workspace.is_available():
                self._last_sample = unless_stalled(workspace.path, lambda: fingerprint(workspace.last_sample))
                self.account.wanted_early |= self._last_sample != before
                return True
        return False


class WorkspaceWatcher:
    """`poll` belongs to one thread. Scans run on a thread that lives only as long as they do."""

    def __init__(self, folders: Folders, on_scanned: Callable[[], None]) -> None:
        self._folders = folders
        self._on_scanned = on_scanned
        self._workspaces = Workspaces(folders)
        self._list_fingerprints: object = None
        self._active = self._workspaces.default
        self._watched: dict[Path, _WatchedWorkspace] = {}
        self._changes: deque[Activity] = deque(maxlen=_MAX_UNTAKEN_CHANGES)

    def poll(self, now: float, *, on_battery: bool) -> WorkspacesState:
        self._follow_the_list(now)
        listed: list[WorkspaceStatus] = []
        for watched in self._watched.values():
            workspace = watched.workspace
            active, available = workspace.path == self._active.path, watched.is_available()
            if not workspace.is_added:  # it costs no scans until it is chosen, and may go without a warning
                listed += [WorkspaceStatus(workspace, active, available)] * available
                continue
            listed.append(WorkspaceStatus(workspace, active, available, watched.scan if available else None))
            if available and not (workspace.is_default or watched.is_scanning):
                others = sum(each.workspace.is_added for each in self._watched.values()) - 1
                if watched.account.is_due(now, on_battery=on_battery, active=active, inactive_count=others):
                    watched.account.wanted_early, watched.is_scanning = False, True
                    # One thread each, so that a stalled network folder holds up no other workspace.
                    threading.Thread(target=self._scan, args=(watched, now), name="scan", daemon=True).start()
        return WorkspacesState(tuple(listed), self._workspaces.problem)

    def take_changes(self) -> list[Activity]:
        return [self._changes.popleft() for _ in range(len(self._changes))]

    def _follow_the_list(self, now: float) -> None:
        default = self._workspaces.default
        fingerprints = fingerprint(self._workspaces.file), fingerprint(default.journal)
        if fingerprints == self._list_fingerprints and not self._workspaces.problem:
            return
        listed, active = _for_menu(self._workspaces.all()), self._workspaces.active()
        self._workspaces.hide_journals()
        watched: dict[Path, _WatchedWorkspace] = {}
        for workspace in listed:
            each = self._watched.get(workspace.path) or _WatchedWorkspace(self._folders, workspace, now)
            each.workspace = workspace
            each.account.wanted_early |= workspace.path == active.path != self._active.path
            watched[workspace.path] = each
        self._list_fingerprints, self._watched, self._active = fingerprints, watched, active

    def _scan(self, watched: _WatchedWorkspace, now: float) -> None:
        workspace, counter = watched.workspace, ChangeCounter(watched.listing)
        watched.listing = None
        started = time.thread_time()
        try:
            hide_journal(workspace)  # its folder may have become a repository
            scan = scan_workspace(self._folders, workspace, now, on_batch=counter.see)
            if workspace.is_available():  # else it went away meanwhile, and its files only seem removed
                watched.scan, watched.listing = scan, counter.listing
                for name, amount in counter.counts().items():
                    self._changes.append(
                        Activity(now, Kind.FILE, name, workspace.name, work=Work.GENERATIVE, amount=amount)
                    )
                save_if_news(self._folders, workspace, scan)
        finally:
            watched.account.charge(now, time.thread_time() - started)
            watched.is_scanning = False
        self._on_scanned()


def _for_menu(listed: list[Workspace]) -> list[Workspace]:
    latest = [each for each in listed if not each.is_added and each.is_available()][:_MOST_UNADDED]
    return [each for each in listed if each.is_added or each in latest]


def look_at_workspaces(folders: Folders, now: float, *, every_one: bool = False) -> WorkspacesState:
    """Return what the menu would list, or `every_one`, after about a second of scanning at most."""
    deadline = time.monotonic() + QUICK_SCAN_SECONDS  # any wait for a stalled mount comes out of it
    workspaces = Workspaces(folders)
    listed, active = workspaces.all() if every_one else _for_menu(workspaces.all()), workspaces.active()
    workspaces.hide_journals()
    in_reach = [workspace for workspace in listed if workspace.is_available()]
    scans: dict[Workspace, Scan] = {}
    for workspace in sorted(
        (each for each in in_reach if every_one or each.is_added), key=lambda each: each != active
    ):
        left = max(0.02, deadline - time.monotonic())
        scans[workspace] = quick_scan(folders, workspace, now, patience=left / 2, max_seconds=left)
    statuses = (WorkspaceStatus(each, each == active, each in in_reach, scans.get(each)) for each in listed)
    return WorkspacesState(tuple(statuses), workspaces.problem)
