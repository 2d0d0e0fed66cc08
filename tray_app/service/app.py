"""Starts the tray: one instance, the main thread for the icon, and one worker for everything else."""

import gc
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import TYPE_CHECKING

from ...core.engine.menu import Action
from ...core.engine.view import View
from ...core.errors import TidelampError
from ...core.system.folders import Folders
from ...core.system.session import has_display, session_identity
from ..backends.base import Tray
from ..backends.choose import make_tray
from . import server
from .client import ask, instance_lock, stop_tray
from .first_icon import first_icon

if TYPE_CHECKING:
    from .worker import Job, Worker

_HEAD_START_SECONDS = 0.3  # for the panel to take the icon, before the rest is loaded
_START_SECONDS = 5
_SHUTDOWN_SECONDS = 10
_CANNOT_RESTART = "0.1.0"  # later versions restart themselves after an upgrade


class _Relay:
    """Starts the worker once the icon is up, and passes on to it what the tray reports."""

    def __init__(self) -> None:
        self.inbox: SimpleQueue[Job | server.Request | None] = SimpleQueue()
        self.worker: Worker | None = None
        self._thread: threading.Thread | None = None
        self._may_load, self._has_ticked = threading.Event(), threading.Event()

    def start(self, folders: Folders, tray: Tray) -> None:
        def run() -> None:
            self._may_load.wait(_HEAD_START_SECONDS)
            try:
                self.worker = _worker_class()(folders, tray, self.inbox)
                self.worker.run(self._has_ticked.set)
            finally:
                tray.stop()

        def start_once() -> None:
            if self._thread is None:
                self._thread = threading.Thread(target=run, name="worker", daemon=True)
                self._thread.start()

        def whole_view() -> View:
            """Whoever asks for the menu waits, and never sees half of it."""
            start_once()
            self._may_load.set()
            return self.worker.view() if self._has_ticked.wait(_START_SECONDS) and self.worker else first

        tray.show(first := View(first_icon(folders), "", ()))
        tray.show_later(first, whole_view)  # some backends build it at once
        start_once()

    def clicked(self, action: Action) -> None:
        self.inbox.put(lambda worker: worker.click(action))

    def menu_opened(self) -> None:
        self.inbox.put(lambda worker: worker.menu_opened())

    def attached(self) -> None:
        self._may_load.set()
        self.inbox.put(lambda worker: worker.attached())

    def detached(self, reason: str) -> None:
        self._may_load.set()
        self.inbox.put(lambda worker: worker.detached(reason))

    def logging_out(self) -> None:
        self.inbox.put(None)
        if self._thread:
            self._thread.join(_SHUTDOWN_SECONDS)


def run_tray(trial: Folders | None = None, on_start: Callable[[Tray], None] = lambda _: None) -> int:
    """A `trial` keeps to those folders, and leaves the login item alone."""
    folders, relay = trial or Folders.for_user(), _Relay()
    tray, lock = make_tray(relay), instance_lock(folders)
    if not (lock.try_acquire() or (_replace_stranded_tray(folders) and lock.try_acquire())):
        _worker_class()  # an older tray runs this to try an upgrade, so all of it must load
        print("Tidelamp is already running; `tidelamp quit` stops it.", file=sys.stderr)
        return 0
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        number = getattr(signal, name, None)
        if number and (name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN):  # as under nohup
            signal.signal(number, lambda _number, _frame: tray.stop())
    if trial is None:
        relay.inbox.put(_repair_login_item)
    server.serve(folders, relay.inbox.put)
    relay.start(folders, tray)
    on_start(tray)
    try:
        tray.run()
    finally:
        server.withdraw(folders)
        relay.logging_out()
        if relay.worker:
            relay.worker.upgrade.close()
        lock.release()
    if relay.worker is None:
        return 1
    relay.worker.upgrade.hand_over()
    return 0


def _repair_login_item(_: "Worker") -> None:
    from ..desktop.autostart.choose import login_item

    with suppress(TidelampError, OSError):  # `doctor` says what is wrong with it
        login_item().repair()


def _worker_class() -> "type[Worker]":
    from ...core.features.catalogue import all_features
    from .worker import Worker

    all_features()
    gc.freeze()  # what was imported lives for ever, so collections need not walk it
    gc.enable()
    return Worker


def _replace_stranded_tray(folders: Folders) -> bool:
    """One that outlived its login would keep the icon out of every later one; or it outlived its files."""
    if (other := ask(folders, {"do": "ping"})) is None:
        return False
    is_elsewhere = sys.platform == "linux" and has_display() and other["session"] != session_identity()
    has_no_login = is_elsewhere and other["has_icon"] is False
    return (has_no_login or other["version"] == _CANNOT_RESTART) and stop_tray(folders)
