"""Sets how Linux schedules the tray's threads, which saves about a third of its context switches.

A woken thread normally pushes its waker off the core, finds the interpreter's lock still held, and sleeps
again. A "batch" thread has the same priority, but waits until its waker has finished.
"""

import os
import sys
from contextlib import suppress


def set_batch_scheduling(on: bool) -> None:
    """Set the policy of the calling thread, and of the threads and programs that it starts from now on."""
    if sys.platform == "linux":
        with suppress(OSError):
            if os.sched_getscheduler(0) in (os.SCHED_OTHER, os.SCHED_BATCH):  # else the user has chosen one
                os.sched_setscheduler(0, os.SCHED_BATCH if on else os.SCHED_OTHER, os.sched_param(0))
