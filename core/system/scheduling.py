"""Keeps the resident process light: how Linux schedules its threads, and what memory it gives back."""

import ctypes
import gc
import os
import sys
from contextlib import suppress

_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8  # from glibc's malloc.h


def set_batch_scheduling(on: bool) -> None:
    """Set the policy of the calling thread, and of the threads and programs that it starts from now on.

    A woken thread normally pushes its waker off the core, finds the interpreter's lock still held, and sleeps
    again. A "batch" thread waits until its waker has finished, which saves a third of the context switches.
    """
    if sys.platform == "linux":
        with suppress(OSError):
            if os.sched_getscheduler(0) in (os.SCHED_OTHER, os.SCHED_BATCH):  # else the user has chosen one
                os.sched_setscheduler(0, os.SCHED_BATCH if on else os.SCHED_OTHER, os.sched_param(0))


def keep_heap_small() -> None:
    """Have glibc keep one heap for all threads, and map large blocks apart so that they can be given back.

    A heap for each thread gains nothing while they take turns at the interpreter, and costs over a megabyte.
    """
    if sys.platform == "linux":
        with suppress(AttributeError):  # musl has no such call, and needs none
            for option, value in (_M_ARENA_MAX, 1), (_M_MMAP_THRESHOLD, 64 * 1024):
                ctypes.CDLL(None).mallopt(option, value)


def release_memory() -> None:
    """Give unused memory back to the system.

    Only a full collection empties Python's free lists, which grow by megabytes. glibc then still keeps the
    holes in its heap, such as the megabyte that is left each time Python moves its table of interned strings.
    """
    gc.collect()
    if not gc.get_freeze_count():
        gc.freeze()  # what the start loaded stays for good, and later collections need not go through it
    if sys.platform == "linux":
        with suppress(AttributeError):  # musl has no such call, and needs none
            ctypes.CDLL(None).malloc_trim(0)
