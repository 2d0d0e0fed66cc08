"""Keeps a current view of every project's pulses, reading and losses, which the feature publishes.

A journal is read again only when it has changed, so an idle project costs three `stat` calls.
"""

from collections.abc import Iterator
from contextlib import suppress
from math import prod
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from ...engine.snapshot import Snapshot
from ...engine.view import NAME_LENGTH, Item, Json, figures_row, joined
from ...errors import TidelampError
from ...formats.text import count_of, one_line
from ...formats.times import HOUR, MINUTE, ago_in_words, iso_or_none
from ...store.settings import Settings
from ...system.folders import Folders
from ..workspaces.plain_files import fingerprint
from ..workspaces.scan import Scan
from ..workspaces.watcher import WorkspacesState, WorkspaceStatus
from ..workspaces.workspace import Workspace
from .entries import Pulse
from .pulse_queue import PulseCopy, QueuedPulse, all_waiting, of_workspace, waiting_problem
from .pulses import flush_queue
from .reading import NEVER_HOURS, RHYTHM_DAYS, Reading, weights_of
from .records import RECENT_PULSES, Records, read_records
from .recovery import lost_pulses


class WorkspaceView(NamedTuple):
    """Holds what the menu and the commands show of one project."""

    workspace: Workspace
    active: bool
    available: bool
    scan: Scan  # an empty one while there is none
    reading: Reading | None  # None while the folder or its journal is out of reach, and before the first scan
    recent_pulses: tuple[Pulse, ...]  # oldest first, with those that are kept in the queue
    last_note: Pulse | None
    journal_is_readable: bool
    problems: tuple[str, ...]
    stalled: bool  # it is unavailable because its mount does not answer
    lost: tuple[PulseCopy, ...] = ()  # the lost pulses that the menu tells of

    @property
    def last_pulse_at(self) -> float | None:
        return self.recent_pulses[-1].time if self.recent_pulses else None

    @property
    def label(self) -> str:
        """Return the project's name for the menu, with its reading or with why it has none."""
        name = one_line(self.workspace.label, NAME_LENGTH)
        if not self.available:
            return joined(name, "folder does not answer" if self.stalled else "folder is missing")
        return joined(name, self.reading.word if self.reading and self.workspace.is_added else None)

    def losses_in_words(self) -> str:
        name = one_line(self.workspace.in_words, NAME_LENGTH)
        return f"{count_of(len(self.lost), 'pulse')} missing from {name}"

    def last_pulse_in_words(self, now: float) -> str:
        if self.last_pulse_at is None:
            return "no pulse yet" if self.journal_is_readable else "last pulse unknown"
        return f"pulse {ago_in_words(now - self.last_pulse_at)}"

    def explain(self, reading: Reading, snapshot: Snapshot) -> Iterator[Item]:
        """Yield menu rows on what its reading means and its main cause, and the figures one level down."""
        weights, seconds = weights_of(snapshot.settings), reading.hours_since_last_pulse * HOUR
        is_pulse = reading.sampled_at - (self.last_pulse_at or 0) < seconds + MINUTE
        event = "you last logged a pulse" if is_pulse else "field-strength sampled it"
        has_event = reading.hours_since_last_pulse < NEVER_HOURS
        causes = {
            "recency": f"{event} {ago_in_words(seconds)}" if has_event else "it has no pulse yet",
            "energy_24h": f"{reading.energy_24h:.0%} of its files changed in the last day",
            "rhythm": f"you logged pulses often in the last {RHYTHM_DAYS} days",
            "chrono_utc": "of the time of day",
        }
        parts = {name: (getattr(reading, name), weight) for name, weight in weights._asdict().items()}
        main = "recency" if reading.label == "DORMANT" else max(parts, key=lambda name: prod(parts[name]))
        yield Item("about", "How alive a project is: Dormant, Stirring, Coherent or Resonant")
        yield Item("cause", f"Mostly because {causes[main]}")
        yield Item("about_rising", "It rises when you log a pulse, and when you edit its files")
        yield figures_row(
            f"strength: {reading.strength:.2f}, the sum of",
            *(f"{name}: {value:.2f} × {weight:g}" for name, (value, weight) in parts.items()),
            f"files scanned: {self.scan.file_count:,}{', which is not all' if self.scan.partial else ''}",
        )


def reading_json(view: WorkspaceView | None) -> Json:
    """Return the keys `workspace` and `coherence` of `status --json`."""
    if view is None:
        return {"workspace": None, "coherence": None}
    named = {"name": view.workspace.name, "path": str(view.workspace.path)}
    return {
        "workspace": named | {"last_pulse_at": iso_or_none(view.last_pulse_at)},
        "coherence": view.reading and view.reading.to_json(),
    }


class JournalState(NamedTuple):
    """Holds what the journal feature publishes."""

    views: tuple[WorkspaceView, ...] = ()
    just_pulsed: bool = False

    @property
    def active(self) -> WorkspaceView | None:
        return next((view for view in self.views if view.active), None)


class _LastRead(NamedTuple):
    """Holds what a project's files said, and how they looked at that time."""

    records: Records = Records()
    lost: tuple[PulseCopy, ...] = ()
    stamps: object = None  # of the journal, the last sample and the copies
    time: float = 0


class JournalWatcher:
    """Builds the views. Only the menu shows lost pulses, and finding them may take the whole journal."""

    def __init__(self, folders: Folders, *, finds_losses: bool = True) -> None:
        self._folders, self._finds_losses = folders, finds_losses
        self._last_reads: dict[Path, _LastRead] = {}

    def poll(self, state: WorkspacesState, now: float, settings: Settings) -> tuple[WorkspaceView, ...]:
        """Write any kept pulses that can be written, and return a view of each listed project."""
        if waiting := all_waiting(self._folders):
            flush_queue(self._folders)
            waiting = all_waiting(self._folders)
        self._last_reads = {status.workspace.path: self._read(status, now) for status in state.listed}
        return tuple(self._view(status, waiting, now, settings) for status in state.listed)

    def _view(
        self, status: WorkspaceStatus, queued: list[QueuedPulse], now: float, settings: Settings
    ) -> WorkspaceView:
        workspace, scan, last = status.workspace, status.scan, self._last_reads[status.workspace.path]
        records, waiting = last.records, [each.as_pulse() for each in of_workspace(workspace, queued)]
        recent = tuple(sorted([*records.recent, *waiting], key=attrgetter("time"))[-RECENT_PULSES:])
        problems = () if status.available else (workspace.why_unavailable(),)
        if waiting:
            problems += (waiting_problem(workspace, len(waiting)),)
        return WorkspaceView(
            workspace,
            status.active,
            status.available,
            scan=scan or Scan(0),
            reading=records.reading(now, waiting, scan.energy_at(now), settings) if scan else None,
            recent_pulses=recent,
            last_note=next((each for each in reversed(recent) if each.note), records.last_note),
            journal_is_readable=records.is_readable,
            problems=problems + records.problems + (scan.problems(workspace) if scan else ()),
            stalled=not status.available and workspace.is_stalled(),
            lost=last.lost if any(copy.is_recent(now) for copy in last.lost) else (),
        )

    def _read(self, status: WorkspaceStatus, now: float) -> _LastRead:
        """Read a project's files, unless they are unchanged and what was read last still holds."""
        workspace = status.workspace
        files = (workspace.journal, workspace.last_sample, workspace.copies_file)
        in_reach = status.available or workspace.private
        stamps = workspace.read_files(lambda: [*map(fingerprint, files)]) if in_reach else None
        if not stamps:
            return _LastRead()
        last = self._last_reads.get(workspace.path, _LastRead())
        is_in_date = last.records.is_readable and last.time <= now < last.records.good_until
        if is_in_date and stamps == last.stamps:
            return last
        records = read_records(workspace, now)
        missing: list[PulseCopy] = []
        with suppress(OSError, TidelampError):
            if self._finds_losses:
                missing = lost_pulses(workspace, now, records.newest)
        return _LastRead(records, tuple(copy for copy in missing if not copy.left_out), stamps, now)
