"""A thread that lives only while there is something to watch."""

import socket
import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from ...system.threads import wait_turns

Wanted = TypeVar("Wanted")


class Follower(Generic[Wanted]):
    """Calls `look` over and over. That may wait, but no longer than until its socket is readable."""

    def __init__(self, name: str, look: Callable[[Wanted, socket.socket], None]) -> None:
        self._name, self._look = name, look
        self._wanted: Wanted | None = None
        self._bell: socket.socket | None = None
        self._turn = threading.Lock()

    def follow(self, wanted: Wanted) -> None:
        """A change ends the thread, and starts another unless `wanted` is empty."""
        if wanted == self._wanted:
            return
        self._wanted = wanted
        if self._bell:
            self._bell.close()
        if wanted:
            self._bell, outdated = socket.socketpair()
            threading.Thread(
                target=self._serve, args=(wanted, outdated), name=self._name, daemon=True
            ).start()

    def _serve(self, wanted: Wanted, outdated: socket.socket) -> None:
        wait_turns()
        with outdated, self._turn:  # so that an outdated thread never has the last word
            while self._wanted is wanted:
                self._look(wanted, outdated)
