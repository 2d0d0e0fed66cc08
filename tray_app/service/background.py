"""Threads for work that may block, so that a dialog or a slow disk never delays a click or a reading."""

import logging
import threading
import time
from collections.abc import Callable, Collection
from functools import partial

from ...core.errors import TidelampError, describe
from ...core.formats.text import one_line
from ...core.system.threads import wait_turns

log = logging.getLogger("tidelamp")


class Background:
    def __init__(self, post: Callable[[Callable[[], object]], None]) -> None:
        self._post = post
        self._threads: dict[threading.Thread, str] = {}

    def start(
        self,
        name: str,
        work: Callable[[], str | None],
        failed: Callable[[str], None],
        done: Callable[[str | None], None] | None = None,
        *,
        in_turn: bool = False,
    ) -> None:
        """`failed` is posted with the cause, or `done` with the work's message.

        Work that is `in_turn` waits for all that was started under its name before.
        """
        earlier = [thread for thread, other in self._threads.copy().items() if in_turn and other == name]

        def run() -> None:
            wait_turns(False)  # a dialog or a browser must not inherit that from the worker
            for other in earlier:
                other.join()
            try:
                message = work()
                outcome = done and partial(done, message)
            except Exception as error:
                outcome = partial(
                    failed, one_line(describe(error)) if isinstance(error, OSError) else explain(error)
                )
            del self._threads[thread]
            if outcome:
                self._post(outcome)

        thread = threading.Thread(target=run, name=name, daemon=True)
        self._threads[thread] = name
        thread.start()

    def running(self) -> list[str]:
        return list(self._threads.values())

    def finish(self, names: Collection[str], seconds: float) -> None:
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
