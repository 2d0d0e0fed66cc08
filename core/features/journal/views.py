"""What is known about a workspace at one moment, put together without writing anything into it."""

from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from ...store.settings import Settings
from ...text import count_of
from ...times import ago_in_words
from ..workspaces.state import WorkspaceStatus
from ..workspaces.workspace import Workspace
from .entries import Pulse
from .journal import RECENT_PULSES
from .reading import Reading
from .records import JournalAndSample


class WorkspaceView(NamedTuple):
    workspace: Workspace
    active: bool
    available: bool
    reading: Reading | None  # None while the folder or its journal is out of reach, and before the first scan
    recent_pulses: tuple[Pulse, ...]  # oldest first, with those that wait to land
    last_pulse_at: float | None
    journal_is_readable: bool
    file_count: int
    partial: bool
    problems: tuple[str, ...]
    stalled: bool = False  # why it is not available
    last_note: Pulse | None = None

    def last_pulse_in_words(self, now: float) -> str:
        if self.last_pulse_at is None:
            return f"last pulse {'never' if self.journal_is_readable else 'unknown'}"
        return f"last pulse {ago_in_words(now - self.last_pulse_at)}"


def waiting_problem(workspace: Workspace, count: int) -> str:
    return f"{count_of(count, 'pulse')} kept until {workspace.journal} can be written"


def build_view(
    status: WorkspaceStatus,
    records: JournalAndSample,
    waiting: Sequence[Pulse],
    now: float,
    settings: Settings,
) -> WorkspaceView:
    workspace, active, available, scan = status
    recent = tuple(sorted([*records.journal.recent, *waiting], key=attrgetter("time"))[-RECENT_PULSES:])
    problems = () if available else (workspace.why_unavailable(),)
    if waiting:
        problems += (waiting_problem(workspace, len(waiting)),)
    return WorkspaceView(
        workspace,
        active,
        available,
        reading=records.reading(now, waiting, scan.energy_at(now), settings) if scan else None,
        recent_pulses=recent,
        last_pulse_at=recent[-1].time if recent else None,
        journal_is_readable=records.journal_is_readable,
        file_count=scan.file_count if scan else 0,
        partial=bool(scan and scan.partial),
        problems=problems + records.problems(workspace, now) + (scan.problems(workspace) if scan else ()),
        stalled=not available and workspace.is_stalled(),
        last_note=next((each for each in reversed(recent) if each.note), records.journal.last_note),
    )
