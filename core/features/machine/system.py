"""Load and memory, each as a share of what the machine has."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress

from ...beliefs.event import Event
from ...beliefs.moment import Moment
from ...beliefs.quantity import Quantity
from ...beliefs.trend import Pace
from ...engine.sampler import Sensor
from ...formats.times import MINUTE


def read_memory(now: Moment) -> Iterator[Event]:
    yield Event("memory", "system", _memory_from_kernel() or _memory_from_psutil(), now)


def _memory_from_kernel() -> float | None:
    """Linux says it in one file, which spares the tray psutil."""
    with suppress(OSError), open("/proc/meminfo", "rb") as file:
        if found := re.search(rb"(?s)MemTotal: +(\d+).*MemAvailable: +(\d+)", file.read(256)):
            total, available = map(int, found.groups())
            return round(1 - available / total, 3) if 0 < available < total else None
    return None


def _memory_from_psutil() -> float:
    import psutil

    return psutil.virtual_memory().percent / 100


class LoadSensor:
    def __init__(self) -> None:
        self._cores = os.cpu_count() or 1
        self._first = True

    def read(self, now: Moment) -> Iterator[Event]:
        if sys.platform == "win32":
            import psutil

            # psutil's load average there is emulated, starts at zero, and wakes every five seconds.
            load = psutil.cpu_percent(interval=0.1 if self._first else None) / 100
            self._first = False
        else:
            load = os.getloadavg()[0] / self._cores
        yield Event("load", "system", load, now)


PARTS = (
    Quantity(
        "load",
        "Load",
        "{:.0%}",
        180,
        tolerance=0.15,
        pace=Pace(1.2, 0.2, 5 * MINUTE),
        plain_title="Processor",
        meanings={0: "quiet", 0.3: "working", 0.7: "busy", 1.2: "very busy"},
    ),
    Quantity(
        "memory",
        "Memory",
        "{:.0%}",
        180,
        tolerance=0.05,
        pace=Pace(0.15, 0.04, 10 * MINUTE),
        notable_trend=True,
        meanings={0: "plenty free", 0.6: "well used", 0.9: "nearly full"},
    ),
    Sensor("load", LoadSensor().read),
    Sensor("memory", read_memory),
)
