"""Holds on macOS. Written from its manual, and never run."""

import os

from ...errors import TidelampError
from ...programs.children import finish_child, run_child, start_child
from .system_hold import OnLoss, Release

NO_SAVER = "macOS lets only an administrator switch Low Power Mode"


def keep_awake() -> Release:
    # -i leaves the screen alone, and -w ends it with this process.
    child = start_child(["/usr/bin/caffeinate", "-i", "-w", str(os.getpid())])

    def release() -> None:
        child.terminate()
        finish_child(child, seconds=5)

    return release


def has_saver() -> bool:
    return False


def hold_saver(_: OnLoss) -> Release:
    raise TidelampError(NO_SAVER)


def open_saver_setting() -> None:
    run_child(["/usr/bin/open", "x-apple.systempreferences:com.apple.preference.battery"], seconds=10)
