"""Keeps the projects and their scans current for the tray, and reads them once for a command."""

import os
import threading
import time
from array import array
from collections import Counter, deque
from collections.abc import Callable
from itertools import chain
from math import inf
from pathlib import Path
from typing import NamedTuple

from ...activity.kinds import Activity, Kind, Work
from ...formats.times import MINUTE
from ...system.folders import Folders
from .git_sharing import hide_journal
from .plain_files import fingerprint
from .registry import Workspaces
from .scan import FRESH_SECONDS, QUICK_SECONDS, Batch, Scan, load_scan, quick_scan, save_scan, scan_workspace
from .workspace import Workspace

WORKSPACES = "workspaces"  # the topic under which the sensor puts a `WorkspacesState` on the bus

_MAX_UNADDED = 8  # repositories in the menu that nobody added
# Each is the seconds between two scans of the active project, and their share of a core.
_ON_MAINS, _ON_BATTERY = (5 * MINUTE, 0.003), (30 * MINUTE, 0.0003)
_INACTIVE_SLOWDOWN = 4  # all the inactive projects together get a quarter of the active one's share
# Beyond these, the tray's memory matters more than the counts of changed files.
_MAX_LISTED_FILES, _MAX_COMPARED_FILES = 200_000, 40_000


class WorkspaceStatus(NamedTuple):
    workspace: Workspace
    active: bool
    available: bool
    scan: Scan | None = None  # `None` while the folder is out of reach, and before the first scan


class WorkspacesState(NamedTuple):
    """Holds what the feature publishes."""

    listed: tuple[WorkspaceStatus, ...] = ()
    problem: str | None = None  # why the list itself could not be read

    @property
    def active(self) -> WorkspaceStatus | None:
        return next((status for status in self.listed if status.active), None)

    def scan_of(self, workspace: Workspace) -> Scan | None:
        return next((status.scan for status in self.listed if status.workspace.path == workspace.path), None)


class FileListing:
    """Remembers the files of one scan in 16 bytes each, so that the next can count what has changed."""

    def __init__(self) -> None:
        self._count = 0
        self._by_folder: dict[int, array[float]] = {}  # by the folder's hash: each file's name hash and time

    def see(self, batch: Batch) -> None:
        self._count += len(batch.names)
        if self._count <= _MAX_LISTED_FILES:
            numbers = chain.from_iterable(zip(map(hash, batch.names), batch.mtimes, strict=True))
            self._by_folder.setdefault(hash(batch.folder), array("d")).fromlist(list(numbers))

    def changes_since(self, before: "FileListing") -> Counter[str]:
        """Count the files by kind of change. A renamed file is told from a new one by its time."""
        ours, theirs = self._by_folder, before._by_folder
        changed = {key for key in ours.keys() | theirs.keys() if ours.get(key) != theirs.get(key)}
        compared = sum(len(each.get(key, ())) // 2 for each in (ours, theirs) for key in changed)
        if compared > _MAX_COMPARED_FILES or max(self._count, before._count) > _MAX_LISTED_FILES:
            return +Counter(added=self._count - before._count, removed=before._count - self._count)
        old, new = before._times_in(changed), self._times_in(changed)
        removed = Counter(mtime for file, mtime in old.items() if file not in new)
        added = Counter(mtime for file, mtime in new.items() if file not in old)
        modified = sum(old.get(file, mtime) != mtime for file, mtime in new.items())
        counts = Counter(added=(added - removed).total(), removed=(removed - added).total())
        return counts + Counter(renamed=(removed & added).total(), modified=modified)

    def _times_in(self, folders: set[int]) -> dict[int, float]:
        """Return the time of each file in those folders, by a hash of its path."""
        listed = ((key, numbers) for key, numbers in self._by_folder.items() if key in folders)
        return {hash((key, each[at])): each[at + 1] for key, each in listed for at in range(0, len(each), 2)}


class _Watched:
    """Remembers one project from poll to poll."""

    listing: FileListing | None = None
    is_scanning = False
    wanted_early = False  # a scan need not wait for the usual period, as after a pulse
    scanned_at, cpu_seconds = -inf, 0.0  # of the last scan
    _sample_stamp: object = ()

    def __init__(self, workspace: Workspace, now: float) -> None:
        self.workspace = workspace
        # The default project holds none of the user's files, and is never scanned.
        saved = Scan(now) if workspace.is_default else load_scan(workspace)
        self.scan = saved if saved and saved.is_younger(FRESH_SECONDS, now) else None

    def check(self) -> bool:
        """Tell whether it is available. Its return, or a pulse (a new last sample), brings a scan."""
        workspace, before, self._sample_stamp = self.workspace, self._sample_stamp, ()
        if is_available := workspace.is_available():
            self._sample_stamp = workspace.read_files(lambda: fingerprint(workspace.last_sample))
            self.wanted_early |= self._sample_stamp != before
        return is_available

    def is_due(self, now: float, *, on_battery: bool, active: bool, inactive_count: int) -> bool:
        """Tell whether it is time for a scan. A slow one waits longer, to keep to its share of a core."""
        seconds, share = _ON_BATTERY if on_battery else _ON_MAINS
        if not active:
            seconds, share = seconds * _INACTIVE_SLOWDOWN, share / _INACTIVE_SLOWDOWN / inactive_count
        period = 0 if self.wanted_early else seconds
        return abs(now - self.scanned_at) >= max(period, self.cpu_seconds / share)


class WorkspaceWatcher:
    """Watches for the tray. Each scan has a thread of its own, so that a stalled folder holds up no other."""

    def __init__(self, folders: Folders, on_scanned: Callable[[], None]) -> None:
        self._on_scanned = on_scanned
        self._workspaces = Workspaces(folders)
        self._list_stamps: object = None
        self._active = self._workspaces.default.path
        self._watched: dict[Path, _Watched] = {}
        self._changes: deque[Activity] = deque(maxlen=1000)

    def poll(self, now: float, *, on_battery: bool) -> WorkspacesState:
        """Return the projects as they are now, and start the scans that are due. Call it from one thread."""
        self._follow_the_list(now)
        listed: list[WorkspaceStatus] = []
        others = max(1, sum(each.workspace.is_added for each in self._watched.values()) - 1)
        for path, watched in self._watched.items():
            workspace, active, available = watched.workspace, path == self._active, watched.check()
            # A repository that nobody added is not scanned, and may go missing without a warning.
            has_scan = available and workspace.is_added
            if available or workspace.is_added:
                scan = watched.scan if has_scan else None
                listed.append(WorkspaceStatus(workspace, active, available, scan))
            may_scan = has_scan and not (workspace.is_default or watched.is_scanning)
            if may_scan and watched.is_due(now, on_battery=on_battery, active=active, inactive_count=others):
                watched.wanted_early, watched.is_scanning = False, True
                threading.Thread(target=self._scan, args=(watched, now), name="scan", daemon=True).start()
        return WorkspacesState(tuple(listed), self._workspaces.problem)

    def take_changes(self) -> list[Activity]:
        """Return the changes to files that scans have found since the last call."""
        return [self._changes.popleft() for _ in range(len(self._changes))]

    def _follow_the_list(self, now: float) -> None:
        """Read the list of projects again if it has changed. A newly active one is scanned soon."""
        workspaces, before = self._workspaces, self._watched
        stamps = fingerprint(workspaces.file), fingerprint(workspaces.default.journal)
        if stamps == self._list_stamps and not workspaces.problem:
            return
        listed, active, self._watched = _for_menu(workspaces.all()), workspaces.active().path, {}
        workspaces.hide_journals()
        for each in listed:
            watched = self._watched[each.path] = before.get(each.path) or _Watched(each, now)
            watched.workspace = each
            watched.wanted_early |= each.path == active and active != self._active
        self._list_stamps, self._active = stamps, active

    def _scan(self, watched: _Watched, now: float) -> None:
        """Scan a project on this thread, and note how its files have changed since the scan before."""
        workspace, listing, started = watched.workspace, FileListing(), _processor_seconds()
        before, watched.listing = watched.listing, None
        try:
            hide_journal(workspace)  # its folder may have become a repository
            scan = scan_workspace(workspace, now, on_batch=listing.see)
            if workspace.is_available():  # else it went away meanwhile, and its files only seem removed
                watched.scan, watched.listing = scan, listing
                change = Activity(now, Kind.FILE, "", workspace.name, work=Work.GENERATIVE)
                for name, amount in listing.changes_since(before or listing).items():
                    self._changes.append(change._replace(name=name, amount=amount))
                save_scan(workspace, scan)
        finally:
            watched.scanned_at, watched.cpu_seconds = now, _processor_seconds() - started
            watched.is_scanning = False
        self._on_scanned()


def look_at_workspaces(
    folders: Folders, now: float, *, every_one: bool = False, with_scans: bool = True
) -> WorkspacesState:
    """Return what the menu would list, or `every_one`, after about a second of scanning at most."""
    deadline = time.monotonic() + QUICK_SECONDS  # any wait for a stalled mount comes out of it
    workspaces = Workspaces(folders)
    if with_scans:
        workspaces.current()  # this follows a move of the project that the command runs in
    listed, active = workspaces.all() if every_one else _for_menu(workspaces.all()), workspaces.active()
    workspaces.hide_journals()
    in_reach = sorted(filter(Workspace.is_available, listed), key=lambda each: each != active)
    wanted = (each for each in in_reach if with_scans and (every_one or each.is_added))
    scans = {each: quick_scan(each, now, max(0.05, deadline - time.monotonic())) for each in wanted}
    statuses = (WorkspaceStatus(each, each == active, each in in_reach, scans.get(each)) for each in listed)
    return WorkspacesState(tuple(statuses), workspaces.problem)


def _for_menu(listed: list[Workspace]) -> list[Workspace]:
    """Return the added projects, and the latest few others that are in reach."""
    latest = [each for each in listed if not each.is_added and each.is_available()][:_MAX_UNADDED]
    return [each for each in listed if each.is_added or each in latest]


def _processor_seconds() -> float:
    """Return the processor time of this thread and of the programs that have ended, such as git."""
    times = os.times()
    return time.thread_time() + times.children_user + times.children_system
