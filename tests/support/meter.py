"""What a process costs, with all of its threads and children, also those that have ended."""

import ctypes
import os
import platform
import struct
from pathlib import Path

import psutil

_PERF_EVENT_OPEN = {"x86_64": 298, "aarch64": 241}
_SOFTWARE, _TASK_CLOCK, _CONTEXT_SWITCHES, _INHERIT = 1, 1, 3, 2


class Meter:
    """Attach it before the process starts a thread. It uses the kernel's perf counters, which need root."""

    def __init__(self, pid):
        self._process = psutil.Process(pid)
        self._counters = [_open_counter(pid, kind) for kind in (_TASK_CLOCK, _CONTEXT_SWITCHES)]

    def totals(self):
        """CPU milliseconds, context switches, and KiB sent to the disk."""
        nanoseconds, switches = (int.from_bytes(os.read(counter, 8), "little") for counter in self._counters)
        return nanoseconds / 1e6, switches, self._process.io_counters().write_bytes / 1024

    def resident_mib(self):
        return self._process.memory_info().rss / 2**20

    def has_mapped(self, library):
        return library in Path(f"/proc/{self._process.pid}/maps").read_text()


def _open_counter(pid, kind):
    attributes = struct.pack("IIQQQQQ16x", _SOFTWARE, 64, kind, 0, 0, 0, _INHERIT)
    libc = ctypes.CDLL(None, use_errno=True)
    counter = libc.syscall(_PERF_EVENT_OPEN[platform.machine()], attributes, pid, -1, -1, 0)
    if counter < 0:
        raise OSError(ctypes.get_errno(), "cannot open a perf counter; run this as root")
    return counter
