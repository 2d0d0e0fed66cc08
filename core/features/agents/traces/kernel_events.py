"""Being woken when a process ends or a file is written, by Linux's pidfd and inotify."""

import os
import sys
from collections.abc import Generator, Iterable
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from typing import Any

from ....system.stalls import mount_responds

_CHANGES = 0x2 | 0x80 | 0x200  # IN_MODIFY, IN_MOVED_TO, IN_DELETE
_PIDFD_OPEN = 434  # the system call, on every usual processor


@contextmanager
def kernel_events(pids: Iterable[int], files: Iterable[str]) -> Generator[dict[int | str, int]]:
    """A descriptor to wait on for each that can be watched, which on other systems is none."""
    descriptors: dict[int | str, int] = {}
    with ExitStack() as stack:
        if sys.platform == "linux":
            for pid in pids:
                if (descriptor := _open_process(pid)) >= 0:
                    stack.callback(os.close, descriptor)
                    descriptors[pid] = descriptor
            # Their folders are watched, since a file may be replaced or not exist yet.
            files = [file for file in files if mount_responds(file) and os.path.isdir(os.path.dirname(file))]
            if files and (inotify := _libc().inotify_init1(os.O_CLOEXEC)) >= 0:
                stack.callback(os.close, inotify)
                for file in files:
                    if _libc().inotify_add_watch(inotify, os.fsencode(os.path.dirname(file)), _CHANGES) >= 0:
                        descriptors[file] = inotify
        yield descriptors


def _open_process(pid: int) -> int:
    """Negative if it has ended."""
    if not (pidfd_open := getattr(os, "pidfd_open", None)):  # conda's Pythons lack it
        return _libc().syscall(_PIDFD_OPEN, pid, 0)
    with suppress(OSError):
        return pidfd_open(pid)
    return -1


@cache
def _libc() -> Any:
    import ctypes  # late, so that a tray with no agent's file to watch does without it

    return ctypes.CDLL(None)
