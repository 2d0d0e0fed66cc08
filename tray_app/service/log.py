"""What the tray writes about itself: its log file, and its status in a terminal while it has no icon."""

import logging
import os
import sys
from contextlib import suppress
from functools import partial
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler
from pathlib import Path

from ...core.errors import TidelampError, describe
from ...core.formats.text import one_line
from ...core.system.data_folder import make_private_folder
from ...core.system.files import PRIVATE
from ...core.system.folders import Folders

MAX_BYTES = 200_000

log = logging.getLogger("tidelamp")


class LogFile(RotatingFileHandler):
    """A small log and the one before it, which only this user can read."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, maxBytes=MAX_BYTES, backupCount=1, delay=True)
        self.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))

    def _open(self) -> TextIOWrapper:
        private = partial(os.open, mode=PRIVATE)
        return open(self.baseFilename, "a", encoding="utf-8", errors="replace", opener=private)

    def emit(self, record: logging.LogRecord) -> None:
        """Write a line and close the file. It may be deleted at any time, which Windows refuses if open."""
        super().emit(record)
        with suppress(OSError):
            self.close()

    def handleError(self, record: logging.LogRecord) -> None:
        """Stay silent. The menu reports a full disk, and `doctor` a log that cannot be written."""


def start_log(folders: Folders) -> None:
    with suppress(OSError):
        make_private_folder(folders.logs)
    logging.getLogger().addHandler(LogFile(folders.log_file))
    log.setLevel(logging.INFO)


def explain(error: Exception) -> str:
    """Return one line about `error` for the user. A bug is also written to the log, with its traceback."""
    if isinstance(error, TidelampError):
        return one_line(describe(error))
    log.error("unexpected failure", exc_info=error)
    return one_line(f"Tidelamp hit a bug ({describe(error)}); `tidelamp doctor` names the log with details")


class Terminal:
    """Shows the live status while no panel does. It ignores write errors, as the terminal may be closed."""

    def __init__(self) -> None:
        self._why_no_icon: str | None = None
        self._line = ""

    def note_icon(self, why_no_icon: str | None) -> None:
        before, self._why_no_icon = self._why_no_icon, why_no_icon
        if why_no_icon and why_no_icon != before:
            self.say(f"No tray icon: {why_no_icon}")
            self.say("Tidelamp keeps running, and attaches when a panel appears. Ctrl+C quits.")
        elif before and not why_no_icon:
            self.say("A panel appeared; the icon is in it now.")

    def show(self, summary: str) -> None:
        line = summary.replace("\n", " | ")
        if self._why_no_icon is None or line == self._line:
            return
        self._line = line
        with suppress(OSError):
            if _can_redraw():
                width = os.get_terminal_size().columns or 80
                print(f"\r\x1b[K{line[: width - 1]}", end="", flush=True)
            else:
                print(line, flush=True)

    def end_line(self) -> None:
        with suppress(OSError):
            if self._line and _can_redraw():
                print(flush=True)
        self._line = ""

    def say(self, message: str) -> None:
        self.end_line()
        with suppress(OSError):
            print(one_line(message), file=sys.stderr)


def _can_redraw() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM", "dumb") != "dumb"
