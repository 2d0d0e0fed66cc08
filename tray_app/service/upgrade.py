"""Notices that the running tray's files were removed or replaced, and restarts into the new version."""

import os
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

from ...core import version
from ...core.errors import TidelampError
from ...core.formats.text import one_line
from ...core.formats.times import MINUTE
from ...core.system.children import run_child, start_child
from ...core.system.files import change_stamp
from ...core.system.launcher import can_start, windowless_command
from ...core.system.threads import wait_turns

VERSION_FILE = Path(
    sys.executable if getattr(sys, "frozen", False) else version.__file__
)  # an upgrade changes it

_RESTARTING = "Tidelamp's files have changed; it restarts as soon as the new version is ready"
_MUST_RESTART = "Tidelamp's files were removed or replaced; finish installing it, then restart it"

_SETTLE_SECONDS = 2  # an installer may still be writing
_TRIAL_SECONDS = 30
_FIRST_RETRY_SECONDS, _LAST_RETRY_SECONDS = 5, 10 * MINUTE
_FRESH_START = {"PYINSTALLER_RESET_ENVIRONMENT": "1"}  # or a bundled program takes itself for our child
_PACKAGE = __name__.partition(".")[0] + "."


class Upgrade:
    """`wake` is called from another thread when there is news."""

    def __init__(self, wake: Callable[[], None]) -> None:
        self.warning: str | None = None
        self._wake = wake
        self._own = self._seen = change_stamp(VERSION_FILE)
        self._command: list[str] = []
        self._proven: tuple[object, list[str]] | None = None  # the files' stamp, and what started them
        self._trying = self._closed = False
        self._retry_at, self._retry_seconds = 0.0, _FIRST_RETRY_SECONDS
        self._child_running = threading.Lock()
        self._successor: list[str] | None = None

    def prepare(self) -> None:
        """Once the icon is up."""
        sys.meta_path.insert(0, self)
        self._command = windowless_command()

    def find_spec(self, name: str, _path: object, _target: object = None, /) -> None:
        """As an import hook, it keeps another version's modules out of this process."""
        if name.startswith(_PACKAGE) and change_stamp(VERSION_FILE) != self._own:
            raise TidelampError(_MUST_RESTART)

    def wants_restart(self, *, busy: bool) -> bool:
        """Call it on each tick; it costs one stat. After True, stop the tray and call `hand_over`."""
        before, self._seen = self._seen, change_stamp(VERSION_FILE)
        if self._seen == self._own:
            self.warning = None
            return False
        if self._seen != before:
            self.warning, self._retry_at, self._retry_seconds = _RESTARTING, 0, _FIRST_RETRY_SECONDS
        if busy:
            self._proven = None  # a dialog can stay open for days
        elif self._proven and self._proven[0] == self._seen:
            self._successor = self._proven[1]
        elif self._command and not self._trying and time.monotonic() >= self._retry_at:
            self._trying = True
            threading.Thread(target=self._try_new_version, name="upgrade", daemon=True).start()
        return self._successor is not None

    def close(self) -> None:
        """Before the instance lock is released, or a trial would become the tray."""
        with self._child_running:
            self._closed = True

    def hand_over(self) -> None:
        """Become the new version, if that is why the tray stopped."""
        if self._successor is None:
            return
        if sys.platform == "win32":  # which cannot replace a process
            start_child(self._successor, _FRESH_START, stdin=None, stdout=None, stderr=None)
        else:
            sys.stdout.flush()
            os.execvpe(self._successor[0], self._successor, os.environ | _FRESH_START)

    def _try_new_version(self) -> None:
        wait_turns(False)
        stamp = self._seen
        command = self._command if can_start(self._command[0]) else ["tidelamp"]
        time.sleep(_SETTLE_SECONDS)
        # With no arguments it loads the whole tray, finds this one running, and ends.
        if problem := self._problem_with(command):
            self.warning = f"{_MUST_RESTART} ({one_line(problem, 100)})"
            self._retry_at = time.monotonic() + self._retry_seconds
            self._retry_seconds = min(2 * self._retry_seconds, _LAST_RETRY_SECONDS)
        else:
            self._proven = (stamp, command)
        self._trying = False
        self._wake()

    def _problem_with(self, command: list[str]) -> str | None:
        with self._child_running:
            if self._closed:
                return "the tray has stopped"
            try:
                finished = run_child(command, seconds=_TRIAL_SECONDS, env=_FRESH_START)
            except TidelampError as error:
                return str(error)
        return (finished.complaint.rpartition("\n")[2] or "it does not start") if finished.code else None
