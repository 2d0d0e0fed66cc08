"""Keeping every workspace's view current, and reading a journal again only when it has changed."""

from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from ...store.settings import Settings
from ...system.folders import Folders
from ..workspaces.plain_files import fingerprint
from ..workspaces.scan import Scan
from ..workspaces.state import WorkspacesState, WorkspaceStatus
from .journal import RECENT_PULSES
from .landing import land_waiting_pulses
from .pulse_queue import PulseQueue, QueuedPulse, of_workspace, waiting_problem
from .records import OUT_OF_REACH, JournalAndSample, read_records
from .state import WorkspaceView


class _Read(NamedTuple):
    records: JournalAndSample
    fingerprints: object
    at: float


class JournalWatcher:
    def __init__(self, folders: Folders) -> None:
        self._queue = PulseQueue(folders)
        self._read: dict[Path, _Read] = {}

    def poll(self, state: WorkspacesState, now: float, settings: Settings) -> tuple[WorkspaceView, ...]:
        if waiting := self._queue.waiting():
            land_waiting_pulses(self._queue.folders)
            waiting = self._queue.waiting()
        self._read = {status.workspace.path: self._current(status, now) for status in state.listed}
        return tuple(self._view(status, waiting, now, settings) for status in state.listed)

    def _view(
        self, status: WorkspaceStatus, queued: list[QueuedPulse], now: float, settings: Settings
    ) -> WorkspaceView:
        workspace, active, available, scan = status
        records = self._read[workspace.path].records
        waiting = [each.as_pulse() for each in of_workspace(workspace, queued)]
        recent = tuple(sorted([*records.journal.recent, *waiting], key=attrgetter("time"))[-RECENT_PULSES:])
        problems = () if available else (workspace.why_unavailable(),)
        if waiting:
            problems += (waiting_problem(workspace, len(waiting)),)
        return WorkspaceView(
            workspace,
            active,
            available,
            scan=scan or Scan(0),
            reading=records.reading(now, waiting, scan.energy_at(now), settings) if scan else None,
            recent_pulses=recent,
            last_pulse_at=recent[-1].time if recent else None,
            last_note=next((each for each in reversed(recent) if each.note), records.journal.last_note),
            journal_is_readable=records.journal_is_readable,
            problems=problems + records.problems(workspace, now) + (scan.problems(workspace) if scan else ()),
            stalled=not available and workspace.is_stalled(),
        )

    def _current(self, status: WorkspaceStatus, now: float) -> _Read:
        workspace = status.workspace
        files = (status.available or workspace.private) and workspace.read_files(
            lambda: {file: fingerprint(file) for file in (workspace.journal, workspace.last_sample)}
        )
        if not files:
            return _Read(OUT_OF_REACH, None, now)
        known, earlier = self._read.get(workspace.path), None
        if known and known.records.journal_is_readable and known.at <= now < known.records.journal.good_until:
            if files == known.fingerprints:
                return known
            earlier = known.records.journal
        return _Read(read_records(workspace, now, earlier), files, now)
