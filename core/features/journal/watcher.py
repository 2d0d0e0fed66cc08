"""Keeping every workspace's view current for the tray, at the cost of a few `stat` calls a minute."""

import threading
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path

from ...activity.kinds import Activity, Kind, Work
from ...folders import Folders
from ...stalls import StalledError, unless_stalled
from ...store.settings import Settings
from ..workspaces.changes import ChangeCounter, Listing
from ..workspaces.pacing import Pace, ScanAccount, pace_for
from ..workspaces.plain_files import fingerprint
from ..workspaces.saved_scans import (
    FRESH_SECONDS,
    QUICK_SCAN_SECONDS,
    is_worth_saving,
    load_scan,
    quick_scan,
    save_scan,
)
from ..workspaces.scan import Scan, scan_workspace
from ..workspaces.workspaces import Workspace, Workspaces
from .entries import Pulse
from .pulse_queue import PulseQueue
from .views import OUT_OF_REACH, Records, WorkspaceView, build_view, read_records

_MAX_UNTAKEN_CHANGES = 1000


class _Watched:
    """What is remembered of one workspace from poll to poll."""

    def __init__(self, folders: Folders, workspace: Workspace, now: float) -> None:
        self.workspace = workspace
        self.saved_scan = saved = load_scan(folders, workspace)
        self.scan = saved if saved and 0 <= now - saved.scanned_at < FRESH_SECONDS else None
        if workspace.is_default:
            self.scan = Scan(now)  # it holds none of the user's files
        self.listing: Listing | None = None
        self.account = ScanAccount()
        self.wants_early_scan = False
        self._records: Records | None = None
        self._fingerprints: object = None
        self._read_at = now

    def records(self, now: float, available: bool) -> Records:
        files = self._look_at_files(available)
        if files is None:
            self._records = self._fingerprints = None
            return OUT_OF_REACH
        known = self._records
        clock_is_in_step = known and self._read_at <= now < known.journal.good_until
        if known and known.journal_is_readable and clock_is_in_step and files == self._fingerprints:
            return known
        self.wants_early_scan |= files != self._fingerprints  # a pulse, or the folder is back
        self._records, self._fingerprints, self._read_at = read_records(self.workspace, now), files, now
        return self._records

    def _look_at_files(self, available: bool) -> object:
        workspace = self.workspace

        def look() -> object:
            return available, fingerprint(workspace.journal), fingerprint(workspace.last_sample)

        if workspace.private:
            return look()
        try:
            return unless_stalled(workspace.path, look) if available else None
        except StalledError:
            return None


class WorkspaceWatcher:
    """`poll` belongs to one thread. Scans run on a thread that lives only as long as they do."""

    def __init__(self, folders: Folders, on_scanned: Callable[[], None]) -> None:
        self._folders = folders
        self._on_scanned = on_scanned
        self._workspaces = Workspaces(folders)
        self._queue = PulseQueue(folders)
        self._list_fingerprints: object = None
        self._active = self._workspaces.default
        self._watched: dict[Path, _Watched] = {}
        self._changes: deque[Activity] = deque(maxlen=_MAX_UNTAKEN_CHANGES)
        self._scanning: set[_Watched] = set()

    def poll(self, now: float, settings: Settings, on_battery: bool) -> tuple[WorkspaceView, ...]:
        waiting = _still_waiting(self._folders, self._queue)
        self._follow_the_list(now)
        views: list[WorkspaceView] = []
        for watched in self._watched.values():
            workspace = watched.workspace
            active, available = workspace.path == self._active.path, workspace.is_available()
            view = build_view(
                workspace,
                active=active,
                available=available,
                records=watched.records(now, available),
                waiting=waiting.get(workspace.path, ()),
                scan=watched.scan,
                now=now,
                settings=settings.coherence,
            )
            views.append(_with_list_problem(view, self._workspaces))
            if available and not workspace.is_default:
                pace = pace_for(on_battery=on_battery, active=active, inactive_count=len(self._watched) - 1)
                self._scan_if_due(watched, now, pace)
        return tuple(views)

    def latest_scan(self, workspace: Workspace) -> Scan | None:
        watched = self._watched.get(workspace.path)
        return watched.scan if watched else None

    def take_changes(self) -> list[Activity]:
        return [self._changes.popleft() for _ in range(len(self._changes))]

    def _follow_the_list(self, now: float) -> None:
        default = self._workspaces.default
        fingerprints = fingerprint(self._workspaces.file), fingerprint(default.journal)
        if fingerprints == self._list_fingerprints and not self._workspaces.problem:
            return
        listed, active = self._workspaces.all(), self._workspaces.active()
        watched = {
            each.path: self._watched.get(each.path) or _Watched(self._folders, each, now) for each in listed
        }
        for workspace in listed:
            watched[workspace.path].workspace = workspace
            watched[workspace.path].wants_early_scan |= workspace.path == active.path != self._active.path
        self._list_fingerprints, self._watched, self._active = fingerprints, watched, active

    def _scan_if_due(self, watched: _Watched, now: float, pace: Pace) -> None:
        if watched in self._scanning:
            return
        watched.account = watched.account.settled(now, pace)
        if watched.account.is_due(now, pace, wanted_early=watched.wants_early_scan):
            watched.wants_early_scan = False
            self._scanning.add(watched)
            # One thread each, so that a stalled network folder holds up no other workspace.
            threading.Thread(target=self._scan, args=(watched, now), name="scan", daemon=True).start()

    def _scan(self, watched: _Watched, now: float) -> None:
        workspace, counter = watched.workspace, ChangeCounter(watched.listing)
        watched.listing = None
        started = time.thread_time()
        try:
            scan = scan_workspace(self._folders, workspace, now, on_batch=counter.see)
            if workspace.is_available():  # else it went away meanwhile, and its files only seem removed
                watched.scan, watched.listing = scan, counter.listing
                for name, amount in counter.counts().items():
                    self._changes.append(
                        Activity(now, Kind.FILE, name, workspace.name, work=Work.GENERATIVE, amount=amount)
                    )
                if is_worth_saving(scan, watched.saved_scan):
                    save_scan(self._folders, workspace, scan)
                    watched.saved_scan = scan
        finally:
            watched.account = watched.account.charged(now, time.thread_time() - started)
            self._scanning.discard(watched)
        self._on_scanned()


def look_at_workspaces(folders: Folders, now: float, settings: Settings) -> tuple[WorkspaceView, ...]:
    """The views for a command that runs with no tray, after about a second of scanning at most."""
    workspaces = Workspaces(folders)
    listed, active = workspaces.all(), workspaces.active()
    deadline = time.monotonic() + QUICK_SCAN_SECONDS  # any wait for a stalled mount comes out of it
    waiting = _still_waiting(folders, PulseQueue(folders))
    in_reach = {workspace for workspace in listed if workspace.is_available()}
    views: dict[Workspace, WorkspaceView] = {}
    for workspace in sorted(listed, key=lambda each: each != active):
        available, left = workspace in in_reach, max(0.02, deadline - time.monotonic())
        views[workspace] = build_view(
            workspace,
            active=workspace == active,
            available=available,
            records=read_records(workspace, now),
            waiting=waiting.get(workspace.path, ()),
            scan=quick_scan(folders, workspace, now, patience=left / 2, max_seconds=left)
            if available
            else None,
            now=now,
            settings=settings.coherence,
        )
    return tuple(_with_list_problem(views[workspace], workspaces) for workspace in listed)


def _still_waiting(folders: Folders, queue: PulseQueue) -> dict[Path, list[Pulse]]:
    """The pulses that cannot land yet, by workspace, after those that can have landed."""
    by_workspace: dict[Path, list[Pulse]] = {}
    if queue.waiting():
        from .pulses import land_waiting_pulses

        land_waiting_pulses(folders)
        for pulse in queue.waiting():
            by_workspace.setdefault(pulse.workspace.path, []).append(pulse.as_pulse())
    return by_workspace


def _with_list_problem(view: WorkspaceView, workspaces: Workspaces) -> WorkspaceView:
    return view._replace(problems=(workspaces.problem, *view.problems)) if workspaces.problem else view
