"""Keeping every workspace's view current, and reading a journal again only when it has changed."""

from pathlib import Path
from typing import NamedTuple

from ...folders import Folders
from ...store.settings import Settings
from ..workspaces.plain_files import fingerprint
from ..workspaces.state import WorkspacesState, WorkspaceStatus
from .landing import land_waiting_pulses
from .pulse_queue import PulseQueue, of_workspace
from .records import OUT_OF_REACH, JournalAndSample, read_records
from .views import WorkspaceView, build_view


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
        return tuple(
            build_view(
                status,
                read.records,
                [each.as_pulse() for each in of_workspace(status.workspace, waiting)],
                now,
                settings,
            )
            for status, read in zip(state.listed, self._read.values(), strict=True)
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
