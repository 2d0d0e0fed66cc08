"""Keeping every workspace's view current, and reading a journal again only when it has changed."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...folders import Folders
from ...stalls import StalledError, unless_stalled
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
        self._folders = folders
        self._queue = PulseQueue(folders)
        self._read: dict[Path, _Read] = {}

    def poll(self, state: WorkspacesState, now: float, settings: Settings) -> tuple[WorkspaceView, ...]:
        if waiting := self._queue.waiting():
            land_waiting_pulses(self._folders)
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
        files, known = _fingerprints(status), self._read.get(status.workspace.path)
        if files is None:
            return _Read(OUT_OF_REACH, None, now)
        is_sound = (
            known and known.records.journal_is_readable and known.at <= now < known.records.journal.good_until
        )
        if known and is_sound and files == known.fingerprints:
            return known
        earlier = known.records.journal if known and is_sound else None
        return _Read(read_records(status.workspace, now, earlier), files, now)


def _fingerprints(status: WorkspaceStatus) -> object:
    workspace = status.workspace

    def look() -> object:
        return workspace.journal, fingerprint(workspace.journal), fingerprint(workspace.last_sample)

    if workspace.private:
        return look()
    with suppress(StalledError):
        return unless_stalled(workspace.path, look) if status.available else None
