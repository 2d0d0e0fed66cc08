"""`tidelamp self-test` runs the real tray with throw-away folders, probes it, and prints a report.

It does what a person would do first, through the system's own toolkit, and checks each result another way.
"""

import io
import logging
import os
import platform
import re
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout, suppress
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from ....core.engine.view import Report
from ....core.errors import TidelampError, describe
from ....core.features.journal.entries import JournalReader
from ....core.features.workspaces.registry import Workspaces
from ....core.formats.text import count_of, one_line
from ....core.system.data_folder import make_private_folder
from ....core.system.folders import Folders
from ....core.system.locks import attempts
from ....core.system.session import desktop_names
from ....core.version import VERSION
from ...backends.base import LABEL_LIMIT, TEST_NOTICE, Notification, Tray
from ...service.app import run_tray
from ...service.client import Message, ask
from ...service.controls import EXPLAINED_FILE, WELCOMED_FILE
from ..command import Command, Parser

_PATIENCE_SECONDS = 30
# Each system's module has `SOURCE`, `labels(tray)` and `click(tray, label)`, for the top-level menu.
_TOOLKIT = {"win32": ".windows", "darwin": ".macos"}.get(sys.platform, ".linux")
_ABSOLUTE_PATH = r"(?<![\w.])(?:[A-Za-z]:[\\/]|\\\\|/)[^\s'\"`]+"
_BATTERY_KEYS = ("percent", "state", "source", "watts", "health_percent", "charge_limit_percent")

_NOT_TRIED = "not tried, or not allowed; `tidelamp doctor --notify` sends one"

_Found = TypeVar("_Found")


def configure(parser: Parser) -> None:
    parser.examples("tidelamp self-test", "tidelamp self-test > report.txt")


def run(_: Command) -> int:
    printout = _Printout()
    kind = "bundled" if getattr(sys, "frozen", False) else getattr(sys, "_framework", "") and "framework"
    system = (platform.system(), platform.release(), platform.machine(), *sorted(desktop_names()))
    print(f"Tidelamp {VERSION}, {' '.join(system)}, Python {platform.python_version()} {kind}", flush=True)
    logging.getLogger().addHandler(printout)
    threading.excepthook = lambda ending: printout.failed("Thread", ending.exc_value or SystemExit())
    with tempfile.TemporaryDirectory(prefix="tidelamp-", ignore_cleanup_errors=True) as scratch:
        folders = Folders.under(Path(scratch).resolve())
        for marker in (WELCOMED_FILE, EXPLAINED_FILE):  # so that no welcome or dialog appears
            (make_private_folder(folders.data) / marker).touch()
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            _Probes(folders, printout).run()
    return printout.finish()


class _Printout(logging.Handler):
    """Prints the report with no paths in it, so that it can be pasted in public. A logged error is a failure.

    Each line is printed at once, because a toolkit can crash Python.
    """

    def __init__(self) -> None:
        super().__init__(logging.ERROR)
        self._stream, self._failures = sys.stdout, 0

    def line(self, mark: str, text: str) -> None:
        with suppress(OSError):  # the tray must still be ended if the report's reader has gone
            print(f"{mark:8}{without_paths(one_line(text))}", file=self._stream, flush=True)

    def failed(self, probe: str, error: BaseException) -> None:
        self._failures += 1
        # An unexpected error also gets its class and the last places in its traceback.
        frames = [] if isinstance(error, TidelampError) else traceback.extract_tb(error.__traceback__)[-3:]
        places = "".join(f", at {Path(frame.filename).name}:{frame.lineno}" for frame in frames)
        self.line("FAILED", f"{probe}: {describe(error)}{places and f' ({type(error).__name__}{places})'}")

    def emit(self, record: logging.LogRecord) -> None:
        self.failed("Log", (record.exc_info and record.exc_info[1]) or TidelampError(record.getMessage()))

    def finish(self) -> int:
        """Print the last lines, and return the exit code."""
        self.line("note", "Not tried: dialogs, the login item, keep awake, going to an agent")
        ending = f"{count_of(self._failures, 'step')} failed." if self._failures else "Passed."
        print(ending, file=self._stream, flush=True)
        return int(self._failures > 0)


def without_paths(text: str) -> str:
    """Hide absolute paths. Known folders go first, as they may hold the user's name with a space in it."""
    for folder in sorted((tempfile.gettempdir(), sys.prefix, str(Path.home())), key=len, reverse=True):
        text = text.replace(folder, "/…") if len(Path(folder).parts) > 1 else text
    return re.sub(_ABSOLUTE_PATH, "(a path)", text)


def wait_for(look: Callable[[], _Found | None], failure: str) -> _Found:
    """Return what `look` finds, or raise an error that says `failure` if it finds nothing in time."""
    for _ in attempts(_PATIENCE_SECONDS, 0.05):
        if found := look():
            return found
    raise TidelampError(failure)


class _Probes:
    """Runs the tray on the main thread, and the probes on another.

    A probe returns what it saw, or `None` if it does not apply, or raises an error.
    """

    def __init__(self, folders: Folders, printout: _Printout) -> None:
        self._folders, self._printout = folders, printout
        self._tray_ended = threading.Event()
        self._thread = threading.Thread(target=self._take_all, name="self-test", daemon=True)

    def run(self) -> None:
        try:
            run_tray(self._folders, self._begin)
        except Exception as error:  # such as a toolkit that cannot be loaded
            self._printout.failed("Tray", error)
        self._tray_ended.set()
        if self._thread.ident:
            self._thread.join()

    def _begin(self, tray: Tray) -> None:
        self._tray: Any = tray
        self._toolkit = import_module(_TOOLKIT, __name__)
        self._thread.start()

    def _take_all(self) -> None:
        # Each probe has its name, and whether the later ones depend on it.
        for name, probe, is_needed in (
            ("Readings", self._readings, False),
            ("Icon", self._icon, False),
            ("Notification", self._notification, False),
            ("Menu", self._menu, True),
            ("Log pulse", self._log_pulse, True),
            ("Quit", self._quit, True),
        ):
            try:
                seen = probe()
                self._printout.line("ok" if seen else "note", f"{name}: {seen or _NOT_TRIED}")
            except Exception as error:
                self._printout.failed(name, error)
                if is_needed:
                    break
        self._tray.stop()
        if not self._tray_ended.wait(_PATIENCE_SECONDS):
            self._printout.failed("Stopping", TidelampError("the toolkit's loop does not end"))
            os._exit(self._printout.finish())

    def _readings(self) -> str:
        """Give the machine's readings, for the user to compare with the system's own. No sensor may fail."""
        status = self._ask("status")
        if errors := self._ask("ping")["sensor_errors"]:
            raise TidelampError(str(errors))
        data = Report.from_reply(status).data
        readings = {key: data["battery"][key] for key in _BATTERY_KEYS}
        readings["saver"] = data["power"]["saver"].get("on")
        readings |= {name: belief["value"] for name, belief in data["beliefs"].items()}
        return ", ".join(f"{name} {value}" for name, value in readings.items() if value is not None)

    def _icon(self) -> str:
        wait_for(lambda: self._ask("ping")["has_icon"] is not None, "no panel answered")
        if why_no_icon := self._ask("ping")["why_no_icon"]:
            raise TidelampError(why_no_icon)
        return "the system has given it a place"

    def _notification(self) -> str | None:
        if not getattr(self._tray, "centre_module", None):
            return None
        try:
            self._tray.notify(Notification(TEST_NOTICE, key="self-test"))
        except TidelampError:  # they are not allowed, which is the user's choice
            return None
        if not (centre := self._tray.centre):
            raise TidelampError("the system's own notifications do not load, so Tidelamp's take no click")
        tag = self._tray.tag_of("self-test")
        wait_for(lambda: tag in centre.tags(), "the notification centre does not list it")
        self._tray.withdraw("self-test")
        wait_for(lambda: tag not in centre.tags(), "it cannot be withdrawn")
        return "the notification centre listed one, and took it back"

    def _menu(self) -> str:
        def same_rows() -> int:
            menu = Report.from_reply(self._ask("status")).menu
            wanted = [one_line(item.label, LABEL_LIMIT) for item in menu if item.label]
            return len(wanted) if self._toolkit.labels(self._tray) == wanted else 0

        rows = wait_for(same_rows, "its rows are not those of `tidelamp status`")
        return f"{count_of(rows, 'row')} read back from {self._toolkit.SOURCE}"

    def _log_pulse(self) -> str:
        journal = JournalReader(Workspaces(self._folders).active().journal)
        self._toolkit.click(self._tray, "Log pulse")
        wait_for(lambda: len([*journal.pulses()]) == 1, "the click did not put one pulse in the journal")
        return "a click put one pulse in the journal"

    def _quit(self) -> str:
        self._toolkit.click(self._tray, "Quit")
        wait_for(self._tray_ended.is_set, "the click did not end the tray")
        return "a click ended the tray"

    def _ask(self, what: str) -> Message:
        return wait_for(lambda: ask(self._folders, {"do": what}), "the tray does not answer")
