"""Makes sure that a command's drafts and scratch folders do not outlive it, since they may hold notes."""

import re
import shutil
import signal
import tempfile
import threading
from collections.abc import Generator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from .files import PROCESS_IDS, draft_name

_DRAFT = re.compile(r"\.tidelamp-([0-9a-f]{6})[0-9a-f]{6}\.tmp")
_ENDING_SIGNALS = [
    getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
]


@contextmanager
def unwinding_on_signals() -> Generator[None]:
    """Let the block clean up before a signal ends the process. One that is ignored or handled stays so."""
    is_main = threading.current_thread() is threading.main_thread()
    taken = [number for number in _ENDING_SIGNALS if is_main and signal.getsignal(number) == signal.SIG_DFL]
    received: list[int] = []

    def unwind(number: int, _frame: object) -> None:
        received.append(number)
        if len(received) == 1:  # a logout sends two, and the second must not cut the cleaning short
            raise SystemExit(128 + number)

    try:
        for number in taken:
            signal.signal(number, unwind)
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])


@contextmanager
def scratch_folder() -> Generator[Path]:
    """Yield a private temporary folder, and remove it afterwards."""
    folder = Path(tempfile.gettempdir(), draft_name())
    remove_abandoned_drafts(folder.parent)
    with unwinding_on_signals():
        folder.mkdir(mode=0o700)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def remove_abandoned_drafts(folder: Path) -> None:
    """Remove the drafts and scratch folders of processes that were killed outright."""
    drafts = [(path, found) for path in folder.glob(".tidelamp-*") if (found := _DRAFT.fullmatch(path.name))]
    running = {pid % PROCESS_IDS for pid in psutil.pids()}
    for path, found in drafts:
        if int(found[1], 16) not in running:
            shutil.rmtree(path, ignore_errors=True)  # it leaves a file or a link alone
            with suppress(OSError):
                path.unlink()
