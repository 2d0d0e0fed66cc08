"""Reads runs' traces when they change, on one thread that sleeps until a process ends or a file is written.

Without pidfd or inotify it looks at intervals, which are short only while that run is under way.
"""

import ctypes
import os
import selectors
import socket
import sys
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress

from ....threads import wait_turns
from ....times import MINUTE
from .file_events import FileEvents
from .reading import Life, Trace, TraceSource, read_trace

_PIDFD_OPEN = 434  # the system call, on every usual processor
_ACTIVE_SECONDS, _RESTING_SECONDS = 1.5, MINUTE
_SETTLE_SECONDS = 0.1  # lets a write finish, and takes a burst of them as one


class Watcher:
    def __init__(self, on_news: Callable[[], None]) -> None:
        self.traces: Mapping[TraceSource, Trace] = {}  # replaced whole, so any thread may read it
        self._on_news = on_news
        self._wanted: Mapping[TraceSource, bool] = {}
        self._lock = threading.Lock()
        self._bell: socket.socket | None = None  # there is one while the thread runs

    def follow(self, wanted: Mapping[TraceSource, bool]) -> None:
        """Each source, and whether its run is under way."""
        if wanted == self._wanted:
            return
        with self._lock:
            self._wanted = wanted
            if self._bell is None:
                self._bell, heard = socket.socketpair()
                self._bell.setblocking(False)
                threading.Thread(target=self._serve, args=(heard,), name="agents", daemon=True).start()
            with suppress(BlockingIOError):
                self._bell.send(b".")

    def _serve(self, bell: socket.socket) -> None:
        wait_turns()
        with bell, selectors.DefaultSelector() as selector, FileEvents() as files:
            selector.register(bell, selectors.EVENT_READ)
            if files.descriptor is not None:
                selector.register(files.descriptor, selectors.EVENT_READ)
            processes: dict[TraceSource, int] = {}
            due: set[TraceSource] = set()
            while True:
                wanted = self._wanted_or_end()
                # Watching begins before reading, so that nothing falls between the two.
                _watch_processes(selector, processes, wanted)
                watched = files.watch({source.file for source in wanted if source.file})
                blind = {
                    source: _ACTIVE_SECONDS if active else _RESTING_SECONDS
                    for source, active in wanted.items()
                    if (source.pid and source not in processes)
                    or (active and source.file and source.file not in watched)
                }
                if not wanted:
                    return
                self._read(wanted, due)
                due = set(blind)
                for key, _ in selector.select(min(blind.values(), default=None)):
                    if key.fileobj is bell:
                        bell.recv(4096)
                        continue
                    time.sleep(_SETTLE_SECONDS)
                    changed = files.changed()
                    due |= {source for source in wanted if source == key.data or source.file in changed}

    def _wanted_or_end(self) -> Mapping[TraceSource, bool]:
        with self._lock:
            if not self._wanted and self._bell:
                self._bell.close()
                self._bell, self.traces = None, {}
            return self._wanted

    def _read(self, wanted: Mapping[TraceSource, bool], due: set[TraceSource]) -> None:
        before, traces = self.traces, dict[TraceSource, Trace]()
        for source in wanted:
            known = before.get(source)
            trace = known if known and source not in due else read_trace(source)
            if known and trace.life is Life.ENDED:
                trace = known if known.life is Life.ENDED else trace._replace(status_at=time.time())
            traces[source] = trace
        self.traces = traces
        if not traces.items() <= before.items():
            self._on_news()


def _watch_processes(
    selector: selectors.BaseSelector, processes: dict[TraceSource, int], wanted: Mapping[TraceSource, bool]
) -> None:
    for source in processes.keys() - wanted.keys():
        selector.unregister(processes[source])
        os.close(processes.pop(source))
    for source in wanted.keys() - processes.keys():
        if source.pid and sys.platform == "linux":
            # Not `os.pidfd_open`, which conda's Pythons lack. It fails if the process has ended.
            descriptor: int = ctypes.CDLL(None).syscall(_PIDFD_OPEN, source.pid, 0)
            if descriptor >= 0:
                processes[source] = descriptor
                selector.register(descriptor, selectors.EVENT_READ, source)
