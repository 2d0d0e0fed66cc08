"""What is known about a workspace at one moment, put together without writing anything into it."""

from collections.abc import Sequence
from contextlib import suppress
from operator import attrgetter
from typing import NamedTuple

from ...errors import TidelampError, describe
from ...stalls import StalledError, unless_stalled
from ...text import count_of
from ...times import iso_utc
from ..workspaces.state import WorkspaceStatus
from ..workspaces.workspace import Workspace
from .entries import Pulse
from .journal import RECENT_PULSES, JournalSummary, summarise_journal
from .last_sample import LastSample, read_last_sample
from .reading import Reading, compute_reading, is_future
from .settings import CoherenceSettings


class WorkspaceView(NamedTuple):
    workspace: Workspace
    active: bool
    available: bool
    reading: Reading | None  # None while the folder or its journal is out of reach, and before the first scan
    recent_pulses: tuple[Pulse, ...]  # oldest first, with those that wait to land
    last_pulse_at: float | None
    last_change_at: float | None
    file_count: int
    partial: bool
    problems: tuple[str, ...]
    stalled: bool = False  # why it is not available
    last_note: Pulse | None = None


class JournalAndSample(NamedTuple):
    """What a workspace's two files say."""

    journal: JournalSummary
    last_sample: LastSample
    journal_is_readable: bool = True

    def reading(
        self, now: float, waiting: Sequence[Pulse], energy_24h: float, settings: CoherenceSettings
    ) -> Reading | None:
        if not self.journal_is_readable:
            return None
        times = [*self.journal.times, *(pulse.time for pulse in waiting)]
        return compute_reading(now, times, self.last_sample.sampled_at, energy_24h, settings)

    def why_unreadable(self, workspace: Workspace) -> str:
        return self.journal.problems[0] if self.journal.problems else unavailable_problem(workspace)

    def problems(self, workspace: Workspace, now: float) -> tuple[str, ...]:
        found = self.journal.problems + self.last_sample.problems
        if (sampled_at := self.last_sample.sampled_at) is not None and is_future(sampled_at, now):
            found += (
                f"a sample in the future, not counted: see {iso_utc(sampled_at)} in {workspace.last_sample}",
            )
        return found


OUT_OF_REACH = JournalAndSample(JournalSummary(), LastSample(), journal_is_readable=False)


def read_records(workspace: Workspace, now: float, earlier: JournalSummary | None = None) -> JournalAndSample:
    """It never raises: a journal out of reach is one of the problems."""
    if workspace.private:
        return _read_records(workspace, now, earlier)
    with suppress(StalledError):
        if workspace.is_available():
            return unless_stalled(workspace.path, lambda: _read_records(workspace, now, earlier))
    return OUT_OF_REACH


def _read_records(workspace: Workspace, now: float, earlier: JournalSummary | None) -> JournalAndSample:
    last_sample = read_last_sample(workspace)
    try:
        return JournalAndSample(summarise_journal(workspace, now, earlier), last_sample)
    except (OSError, TidelampError) as error:
        unread = JournalSummary(problems=(f"cannot read the journal: {describe(error)}",))
        return JournalAndSample(unread, last_sample, journal_is_readable=False)


def unavailable_problem(workspace: Workspace) -> str:
    if workspace.is_stalled():
        return str(StalledError(workspace.path))
    return f"{workspace.path} is missing or not mounted"


def waiting_problem(workspace: Workspace, count: int) -> str:
    return f"{count_of(count, 'pulse')} kept until {workspace.journal} can be written"


def build_view(
    status: WorkspaceStatus,
    records: JournalAndSample,
    waiting: Sequence[Pulse],
    now: float,
    settings: CoherenceSettings,
) -> WorkspaceView:
    workspace, active, available, scan = status
    recent = tuple(sorted([*records.journal.recent, *waiting], key=attrgetter("time"))[-RECENT_PULSES:])
    problems = () if available else (unavailable_problem(workspace),)
    if waiting:
        problems += (waiting_problem(workspace, len(waiting)),)
    return WorkspaceView(
        workspace,
        active,
        available,
        reading=records.reading(now, waiting, scan.energy_at(now), settings) if scan else None,
        recent_pulses=recent,
        last_pulse_at=recent[-1].time if recent else None,
        last_change_at=scan.last_change_at if scan else None,
        file_count=scan.file_count if scan else 0,
        partial=bool(scan and scan.partial),
        problems=problems + records.problems(workspace, now) + (scan.problems(workspace) if scan else ()),
        stalled=not available and workspace.is_stalled(),
        last_note=next((each for each in reversed(recent) if each.note), records.journal.last_note),
    )
