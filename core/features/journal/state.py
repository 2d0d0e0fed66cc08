"""What the journal feature publishes."""

from typing import NamedTuple

from ...formats.times import ago_in_words
from ..workspaces.scan import Scan
from ..workspaces.workspace import Workspace
from .copies import PulseCopy
from .entries import Pulse
from .reading import Reading


class WorkspaceView(NamedTuple):
    workspace: Workspace
    active: bool
    available: bool
    scan: Scan  # an empty one while there is none
    reading: Reading | None  # None while the folder or its journal is out of reach, and before the first scan
    recent_pulses: tuple[Pulse, ...]  # oldest first, with those that wait to land
    last_pulse_at: float | None
    last_note: Pulse | None
    journal_is_readable: bool
    problems: tuple[str, ...]
    stalled: bool  # why it is not available
    lost: tuple[PulseCopy, ...] = ()  # those that the menu tells of

    def last_pulse_in_words(self, now: float) -> str:
        if self.last_pulse_at is None:
            return f"last pulse {'never' if self.journal_is_readable else 'unknown'}"
        return f"last pulse {ago_in_words(now - self.last_pulse_at)}"


class JournalState(NamedTuple):
    views: tuple[WorkspaceView, ...] = ()
    just_pulsed: bool = False

    @property
    def active(self) -> WorkspaceView | None:
        return next((view for view in self.views if view.active), None)
