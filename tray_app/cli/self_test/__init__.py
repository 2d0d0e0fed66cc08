"""`tidelamp self-test`: run the real tray with throw-away folders, use its menu, and report."""

import io
import os
import sys
import tempfile
import threading
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from ....core.system.files import write_atomically
from ....core.system.folders import Folders, make_private_folder
from ...backends.base import Tray
from ...service.app import run_tray
from ...service.controls import WELCOMED_FILE
from ...service.visibility import EXPLAINED_FILE
from ..command import Command
from ..parser import Parser
from .printout import Printout
from .steps import PATIENCE_SECONDS, Steps


def configure(parser: Parser) -> None:
    parser.examples("tidelamp self-test", "tidelamp self-test > report.txt")


def run(_: Command) -> int:
    with tempfile.TemporaryDirectory(prefix="tidelamp-", ignore_cleanup_errors=True) as scratch:
        folders = Folders.under(Path(scratch).resolve())
        for marker in (WELCOMED_FILE, EXPLAINED_FILE):  # this is nobody's first run
            write_atomically(make_private_folder(folders.data) / marker, b"")
        printout = Printout(sys.stdout)
        with printout.noting_errors(), redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            _run_tray_and_steps(folders, printout)
    return printout.finish()


def _run_tray_and_steps(folders: Folders, printout: Printout) -> None:
    ended = threading.Event()
    users: list[threading.Thread] = []

    def use(tray: Tray) -> None:
        Steps(folders, tray, ended, printout).take_all()
        tray.stop()
        if not ended.wait(PATIENCE_SECONDS):
            printout.failed("Stopping", "the toolkit's loop does not end")
            os._exit(printout.finish())

    def on_start(tray: Tray) -> None:
        users.append(threading.Thread(target=use, args=(tray,), name="self-test", daemon=True))
        users[0].start()

    try:
        run_tray(folders, on_start)
    except Exception as error:  # such as a toolkit that cannot be loaded
        printout.crashed("Tray", error)
    ended.set()
    for user in users:
        user.join()
