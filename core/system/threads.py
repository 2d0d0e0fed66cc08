"""Fewer wake-ups when two threads hand work to each other.

On Linux a woken thread pushes its waker off the core, finds the interpreter's lock still held, and
sleeps again. A "batch" thread has the same priority, but waits its turn.
"""

import os
import sys
from contextlib import suppress


def wait_turns(wanted: bool = True) -> None:
    """For the calling thread, and for the threads and programs that it starts from now on."""
    if sys.platform == "linux":
        with suppress(OSError):
            if os.sched_getscheduler(0) in (os.SCHED_OTHER, os.SCHED_BATCH):  # else the user has chosen
                os.sched_setscheduler(0, os.SCHED_BATCH if wanted else os.SCHED_OTHER, os.sched_param(0))
