"""`tidelamp self-test` runs the real tray with throw-away folders, uses its menu, and prints a report.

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
from collections.abc import Callable, Generator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import Protocol, TextIO, TypeVar

from ....core.engine.view import LOG_PULSE, Action, Report
from ....core.errors import TidelampError, describe
from ....core.features.journal.reader import read_pulses
from ....core.features.workspaces.registry import Workspaces
from ....core.formats.text import count_of, one_line
from ....core.system.data_folder import make_private_folder
from ....core.system.folders import Folders
from ....core.system.locks import attempts
from ....core.system.session import desktop_names
from ....core.version import VERSION
from ...backends.base import LABEL_LIMIT, Tray
from ...service.app import run_tray
from ...service.client import Message, ask
from ...service.controls import EXPLAINED_FILE, QUIT, WELCOMED_FILE
from ..command import Command
from ..parser import Parser

_PATIENCE_SECONDS = 30
_TOOLKITS = {"win32": "windows", "darwin": "macos"}  # the module with each system's `ToolkitMenu`
_ABSOLUTE_PATH = r"(?<![\w.])(?:[A-Za-z]:[\\/]|\\\\|/)[^\s'\"`]+"

_Found = TypeVar("_Found")


class ToolkitMenu(Protocol):
    """The top-level menu as the system holds it. It raises `TidelampError` for what it cannot do."""

    source: str

    def labels(self) -> list[str]: ...

    def click(self, label: str) -> None: ...


def configure(parser: Parser) -> None:
    parser.examples("tidelamp self-test", "tidelamp self-test > report.txt")


def run(_: Command) -> int:
    with tempfile.TemporaryDirectory(prefix="tidelamp-", ignore_cleanup_errors=True) as scratch:
        folders = Folders.under(Path(scratch).resolve())
        for marker in (WELCOMED_FILE, EXPLAINED_FILE):  # so that no welcome or dialog appears
            (make_private_folder(folders.data) / marker).touch()
        printout = Printout(sys.stdout)
        with printout.noting_errors(), redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            _SelfTest(folders, printout).run()
    return printout.finish()


class Printout(logging.Handler):
    """Prints the report with no paths in it, so that it can be pasted in public.

    Each line is printed at once, because a toolkit can crash Python.
    """

    def __init__(self, stream: TextIO) -> None:
        super().__init__(logging.ERROR)
        self._stream = stream
        self._failures = 0
        kind = "framework" if getattr(sys, "_framework", "") else ""
        kind = "bundled" if getattr(sys, "frozen", False) else kind
        system = f"{platform.system()} {platform.release()} {platform.machine()}"
        parts = (f"Tidelamp {VERSION}", system, *sorted(desktop_names()))
        self._print(", ".join((*parts, f"Python {platform.python_version()} {kind}")))

    def passed(self, step: str, text: str) -> None:
        self._print(f"{step}: {text}", "ok".ljust(8))

    def failed(self, step: str, text: str) -> None:
        self._failures += 1
        self._print(f"{step}: {text}", "FAILED".ljust(8))

    def crashed(self, step: str, error: BaseException) -> None:
        frames = traceback.extract_tb(error.__traceback__)[-3:]
        places = ", ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames)
        self.failed(step, f"{type(error).__name__}: {describe(error)} (at {places})")

    def finish(self) -> int:
        """Print the last lines, and return the exit code."""
        untried = "notifications (`tidelamp doctor --notify` sends one), dialogs, the login item"
        self._print(f"Not tried: {untried}", "note".ljust(8))
        self._print(f"{count_of(self._failures, 'step')} failed." if self._failures else "Passed.")
        return int(self._failures > 0)

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and record.exc_info[1]:
            self.crashed("Log", record.exc_info[1])
        else:
            self.failed("Log", record.getMessage())

    @contextmanager
    def noting_errors(self) -> Generator[None]:
        """Report as failures the errors that the tray or pystray logs, and those that end a thread."""
        root, earlier = logging.getLogger(), threading.excepthook
        root.addHandler(self)
        threading.excepthook = lambda ending: self.crashed("Thread", ending.exc_value or SystemExit())
        try:
            yield
        finally:
            threading.excepthook = earlier
            root.removeHandler(self)

    def _print(self, line: str, mark: str = "") -> None:
        print(mark + without_paths(one_line(line)), file=self._stream, flush=True)


def without_paths(text: str) -> str:
    """Hide absolute paths. Known folders go first, as they may hold the user's name with a space in it."""
    for folder in sorted((tempfile.gettempdir(), sys.prefix, str(Path.home())), key=len, reverse=True):
        text = text.replace(folder, "/…") if len(Path(folder).parts) > 1 else text
    return re.sub(_ABSOLUTE_PATH, "(a path)", text)


class _SelfTest:
    """Runs the tray on the main thread, and takes the steps on another. Each step returns what it saw."""

    _menu: ToolkitMenu

    def __init__(self, folders: Folders, printout: Printout) -> None:
        self._folders = folders
        self._printout = printout
        self._tray_ended = threading.Event()
        self._thread: threading.Thread | None = None

    def run(self) -> None:
        try:
            run_tray(self._folders, self._begin)
        except Exception as error:  # such as a toolkit that cannot be loaded
            self._printout.crashed("Tray", error)
        self._tray_ended.set()
        if self._thread:
            self._thread.join()

    def _begin(self, tray: Tray) -> None:
        self._menu = import_module(f".{_TOOLKITS.get(sys.platform, 'linux')}", __name__).ToolkitMenu(tray)
        self._thread = threading.Thread(target=self._take_all, args=(tray,), name="self-test", daemon=True)
        self._thread.start()

    def _take_all(self, tray: Tray) -> None:
        if self._take("Tray", self._start):
            self._take("Icon", self._find_icon)  # a hidden icon can still have a menu
            if self._take("Menu", self._read_menu) and self._take("Log pulse", self._log_pulse):
                self._take("Quit", self._quit)
        tray.stop()
        if not self._tray_ended.wait(_PATIENCE_SECONDS):
            self._printout.failed("Stopping", "the toolkit's loop does not end")
            os._exit(self._printout.finish())

    def _take(self, name: str, step: Callable[[], str]) -> bool:
        """Take one step, print its result, and return whether it passed."""
        try:
            self._printout.passed(name, step())
            return True
        except TidelampError as error:
            self._printout.failed(name, str(error))
        except Exception as error:
            self._printout.crashed(name, error)
        return False

    def _start(self) -> str:
        battery = self._report().data["battery"]
        if battery["percent"] is None:
            return "it runs, and reads no battery"
        return f"it runs, and reads {battery['percent']:.0f}%, {battery['state']}, from {battery['source']}"

    def _find_icon(self) -> str:
        self._wait(lambda: self._ask("ping")["has_icon"] is not None, "no panel answered")
        if why_no_icon := self._ask("ping")["why_no_icon"]:
            raise TidelampError(why_no_icon)
        return "the system has given it a place"

    def _read_menu(self) -> str:
        def same_rows() -> int:
            wanted = [one_line(item.label, LABEL_LIMIT) for item in self._report().menu if item.label]
            return len(wanted) if self._menu.labels() == wanted else 0

        source = self._menu.source
        rows = self._wait(same_rows, f"the rows in {source} are not those of `tidelamp status`")
        return f"{count_of(rows, 'row')} read back from {source}"

    def _log_pulse(self) -> str:
        workspace = Workspaces(self._folders).active()
        self._click(LOG_PULSE)
        pulses = self._wait(lambda: read_pulses(workspace), "the click put nothing in the journal")
        if len(pulses) != 1:
            raise TidelampError(f"one click logged {len(pulses)} pulses")
        return "a click put one pulse in the journal"

    def _quit(self) -> str:
        self._click(QUIT.action)
        if not self._tray_ended.wait(_PATIENCE_SECONDS):
            raise TidelampError("the click did not end the tray")
        return "a click ended the tray"

    def _click(self, action: Action | None) -> None:
        [row] = (item for item in self._report().menu if item.action == action)
        self._menu.click(one_line(row.label, LABEL_LIMIT))

    def _report(self) -> Report:
        return Report.from_reply(self._ask("status"))

    def _ask(self, what: str) -> Message:
        return self._wait(lambda: ask(self._folders, {"do": what}), "the tray does not answer")

    def _wait(self, look: Callable[[], _Found | None], failure: str) -> _Found:
        for _ in attempts(_PATIENCE_SECONDS, 0.1):
            if found := look():
                return found
            if self._tray_ended.is_set():
                raise TidelampError("the tray ended too soon")
        raise TidelampError(failure)
