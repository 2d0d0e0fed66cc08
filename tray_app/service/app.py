"""Starts the tray: one instance, the main thread for the icon, and one worker for everything else."""

import gc
import signal
import threading
from queue import SimpleQueue

from ...core.engine.menu import Action
from ...core.folders import Folders
from ...core.version import VERSION
from ..desktop.session import has_display, session_identity
from ..hosts.choose import make_tray
from . import server
from .background import log
from .client import ask, instance_lock, stop_tray
from .log_file import start_log
from .terminal import Terminal
from .worker import Job, Worker

_SHUTDOWN_SECONDS = 10


class _Relay:
    """Passes what the tray reports on to the worker."""

    def __init__(self) -> None:
        self.inbox: SimpleQueue[Job | server.Request | None] = SimpleQueue()
        self._thread: threading.Thread | None = None

    def start(self, worker: Worker) -> None:
        self._thread = threading.Thread(target=worker.run, name="worker", daemon=True)
        self._thread.start()

    def clicked(self, action: Action) -> None:
        self.inbox.put(lambda worker: worker.click(action))

    def attached(self) -> None:
        self.inbox.put(Worker.attached)

    def detached(self, reason: str) -> None:
        self.inbox.put(lambda worker: worker.detached(reason))

    def logging_out(self) -> None:
        self.inbox.put(None)
        if self._thread:
            self._thread.join(_SHUTDOWN_SECONDS)


def run_tray() -> int:
    folders = Folders.for_user()
    relay = _Relay()
    tray = make_tray(relay)  # before the lock, so that an older tray's trial of this one loads it too
    lock = instance_lock(folders)
    if not (lock.try_acquire() or (_replace_stranded_tray(folders) and lock.try_acquire())):
        Terminal().say("Tidelamp is already running; `tidelamp quit` stops it.")
        return 0
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        number = getattr(signal, name, None)
        if number and (name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN):  # as under nohup
            signal.signal(number, lambda _number, _frame: tray.stop())
    start_log(folders)
    log.info("Tidelamp %s started", VERSION)
    server.serve(folders, relay.inbox.put)

    worker = Worker(folders, tray, relay.inbox)
    worker.first_tick()
    gc.freeze()  # what was imported lives for ever, so collections need not walk it
    relay.start(worker)
    try:
        tray.run()
    finally:
        worker.upgrade.close()
        server.withdraw(folders)
        relay.logging_out()
        log.info("Tidelamp stopped")
        lock.release()
    worker.upgrade.hand_over()
    return 0


def _replace_stranded_tray(folders: Folders) -> bool:
    """One that outlived its login would otherwise keep the icon out of every later one."""
    other = ask(folders, {"do": "ping"}) if has_display() else None
    stranded = other is not None and other["has_icon"] is False and other["session"] != session_identity()
    return stranded and stop_tray(folders)
