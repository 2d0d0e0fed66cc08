"""Threads for work that may block, so that a dialog or a slow disk never delays a click or a reading."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable

from ...core.errors import TidelampError, describe
from ...core.text import one_line
from ...core.threads import wait_turns

log = logging.getLogger("tidelamp")


class Background:
    def __init__(self) -> None:
        self._threads: dict[threading.Thread, str] = {}

    def start(
        self, name: str, work: Callable[[], str | None], done: Callable[[str | None, str | None], None]
    ) -> None:
        """`done` gets the work's message and its failure, on the work's thread."""

        def run() -> None:
            wait_turns(False)  # a dialog or a browser must not inherit that from the worker
            message = failure = None
            try:
                message = work()
            except OSError as error:
                failure = one_line(describe(error))
            except Exception as error:
                failure = explain(error)
            del self._threads[thread]
            done(message, failure)

        thread = threading.Thread(target=run, name=name, daemon=True)
        self._threads[thread] = name
        thread.start()

    def running(self) -> Counter[str]:
        return Counter(list(self._threads.values()))

    def finish(self, names: tuple[str, ...], seconds: float) -> None:
        deadline = time.monotonic() + seconds
        for thread, name in self._threads.copy().items():
            if name in names:
                thread.join(max(0, deadline - time.monotonic()))


def explain(error: Exception) -> str:
    """One line for the user. A bug also goes to the log."""
    if isinstance(error, TidelampError):
        return one_line(describe(error))
    log.error("unexpected failure", exc_info=error)
    return one_line(f"Tidelamp hit a bug ({describe(error)}); `tidelamp doctor` names the log with details")
