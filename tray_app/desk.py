"""Keeps the menu's surroundings current: the login item, the last pattern scan, and answers to clicks."""

import time
from contextlib import suppress
from pathlib import Path

from ..core.body.snapshot import Snapshot
from ..core.errors import TidelampError
from ..core.features.battery.history import find_upower_logs
from ..core.features.journal.entries import Pulse
from ..core.features.journal.loss_watcher import LossWatcher
from ..core.features.patterns.summary import Summary, load_summary
from ..core.files import write_atomically
from ..core.folders import Folders
from ..core.text import one_line
from .desktop.autostart.choose import login_item
from .menu.surroundings import Surroundings

_CONFIRM_SECONDS = 3
_MESSAGE_SECONDS = 45
_FRESH_PULSE_SECONDS = 10


class Desk:
    def __init__(self, folders: Folders) -> None:
        self.confirming_until = 0.0  # by the monotonic clock
        self._folders = folders
        self._login = login_item()
        self._losses = LossWatcher(folders, remembers=True)
        self._welcoming = False
        self._message: tuple[str, float] | None = None
        self._patterns: tuple[Path, Summary | None] | None = None
        self._has_upower_logs: bool | None = None
        self._newest_pulses: list[tuple[Pulse, ...]] | None = None
        with suppress(TidelampError, OSError):  # `doctor` says what is wrong with it
            self._login.repair()

    def surroundings(self, snapshot: Snapshot, *, rung: bool, scanning_patterns: bool) -> Surroundings:
        self._notice_new_pulse(snapshot)
        path = snapshot.workspace.workspace.path if snapshot.workspace else None
        if path and (rung or not self._patterns or self._patterns[0] != path):
            self._patterns = (path, load_summary(self._folders, path))
        message, said_at = self._message or (None, 0)
        return Surroundings(
            starts_at_login=self._login.is_on(),
            patterns=self._patterns[1] if self._patterns else None,
            scanning_patterns=scanning_patterns,
            offers_upower=self._offers_upower(snapshot),
            welcoming=self._welcoming,
            message=message if time.monotonic() - said_at < _MESSAGE_SECONDS else None,
            just_pulsed=time.monotonic() < self.confirming_until,
            losses=self._losses.poll(snapshot.workspaces, snapshot.now),
        )

    def say(self, message: str | None) -> None:
        self._message = (one_line(message, 120), time.monotonic()) if message else None

    def begin_welcome(self) -> bool:
        marker = self._folders.data / "welcomed"
        if marker.exists():
            return False
        with suppress(OSError):
            write_atomically(marker, b"")
            self._welcoming = True
        return self._welcoming

    def end_welcome(self) -> None:
        self._welcoming = False

    def _notice_new_pulse(self, snapshot: Snapshot) -> None:
        """Whether it came from a click, a command or an agent."""
        before, self._newest_pulses = (
            self._newest_pulses,
            [view.recent_pulses for view in snapshot.workspaces],
        )
        if before is not None and before != self._newest_pulses:
            known = [pulse for pulses in before for pulse in pulses]
            fresh = [
                pulses
                for pulses in self._newest_pulses
                if pulses and abs(snapshot.now - pulses[-1].time) < _FRESH_PULSE_SECONDS
            ]
            if any(pulses.count(pulses[-1]) > known.count(pulses[-1]) for pulses in fresh):
                self.confirming_until = time.monotonic() + _CONFIRM_SECONDS

    def _offers_upower(self, snapshot: Snapshot) -> bool:
        if not (snapshot.battery and snapshot.battery.present and snapshot.little_history):
            return False
        if self._has_upower_logs is None:
            self._has_upower_logs = bool(find_upower_logs())
        return self._has_upower_logs
