"""Runs a thread only for as long as there is something to watch."""

import socket
from collections.abc import Callable
from threading import Lock, Thread
from typing import Generic, TypeVar

Wanted = TypeVar("Wanted")


class Follower(Generic[Wanted]):
    """Calls `look` over and over. `look` may wait, but must return once its socket is readable."""

    def __init__(self, name: str, look: Callable[[Wanted, socket.socket], None]) -> None:
        self._name, self._look = name, look
        self._wanted: Wanted | None = None
        self._stopper: socket.socket | None = None
        self._lock = Lock()

    def follow(self, wanted: Wanted) -> None:
        """Watch `wanted` from now on. A change ends the thread, and starts another unless it is empty."""
        if wanted == self._wanted:
            return
        self._wanted = wanted
        if self._stopper:
            self._stopper.close()
        if wanted:
            self._stopper, outdated = socket.socketpair()
            Thread(target=lambda: self._serve(wanted, outdated), name=self._name, daemon=True).start()

    def _serve(self, wanted: Wanted, outdated: socket.socket) -> None:
        with outdated, self._lock:  # The lock keeps an outdated thread from writing after its successor.
            while self._wanted is wanted:
                self._look(wanted, outdated)
