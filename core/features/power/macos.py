"""Keeps macOS awake with `caffeinate`. This was written from its manual, and has never run on a Mac."""

import os
import threading

from ...errors import TidelampError
from ...system.children import run_child, start_child
from .holds import Grant, Release, Report

NO_SAVER = "macOS lets only an administrator switch Low Power Mode"
is_lid_shut = watch_services = None


def keep_awake(on_loss: Report) -> Grant:
    # With -i the screen is left alone, and with -w it ends when this process does.
    child = start_child(["/usr/bin/caffeinate", "-i", "-w", str(os.getpid())])
    released = threading.Event()

    def report_its_end() -> None:
        with child:
            child.wait()
        if not released.is_set():
            on_loss("caffeinate ended")

    def release() -> None:
        released.set()
        child.terminate()

    threading.Thread(target=report_its_end, name="caffeinate", daemon=True).start()
    return Grant(release)


def has_saver() -> bool:
    return False


def hold_saver(_: Report) -> Release:
    raise TidelampError(NO_SAVER)


def open_saver_setting() -> None:
    run_child(["/usr/bin/open", "x-apple.systempreferences:com.apple.preference.battery"], seconds=10)
