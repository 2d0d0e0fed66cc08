"""Prints the self-test's report, with no paths in it, so that it can be pasted in public.

Each line is printed at once, because a toolkit can crash Python.
"""

import logging
import platform
import re
import sys
import tempfile
import threading
import traceback
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from ....core.errors import describe
from ....core.formats.text import count_of, one_line
from ....core.system.session import desktop_names
from ....core.version import VERSION

_ABSOLUTE_PATH = r"(?<![\w.])(?:[A-Za-z]:[\\/]|\\\\|/)[^\s'\"`]+"


class Printout(logging.Handler):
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
