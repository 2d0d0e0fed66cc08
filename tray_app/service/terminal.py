"""The live status in the terminal, for as long as there is no panel to show it."""

import os
import sys
from contextlib import suppress

from ...core.formats.text import one_line


class Terminal:
    def __init__(self) -> None:
        self._reason: str | None = None
        self._line = ""

    def detached(self, reason: str) -> None:
        if reason != self._reason:
            self._reason = reason
            self.say(f"No tray icon: {reason}")
            self.say("Tidelamp keeps running, and attaches when a panel appears. Ctrl+C quits.")

    def attached(self) -> None:
        if self._reason is not None:
            self._reason = None
            self.say("A panel appeared; the icon is in it now.")

    def show(self, summary: str) -> None:
        line = summary.replace("\n", " | ")
        if self._reason is None or line == self._line:
            return
        self._line = line
        with suppress(OSError):  # the terminal may be long gone
            if _redraws():
                width = os.get_terminal_size().columns or 80
                print(f"\r\x1b[K{line[: width - 1]}", end="", flush=True)
            else:
                print(line, flush=True)

    def end_line(self) -> None:
        with suppress(OSError):
            if self._line and _redraws():
                print(flush=True)
        self._line = ""

    def say(self, message: str) -> None:
        self.end_line()
        with suppress(OSError):
            print(one_line(message), file=sys.stderr)


def _redraws() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM", "dumb") != "dumb"
