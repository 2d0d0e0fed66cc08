"""Load and memory, each as a share of what the machine has."""

from collections.abc import Iterator

from ...beliefs.event import Event
from ...beliefs.moment import Moment
from ...beliefs.quantity import Quantity
from ...beliefs.trend import Pace
from ...engine.sampler import Sensor
from ...times import MINUTE


def read_memory(now: Moment) -> Iterator[Event]:
    import psutil

    yield Event("memory", "system", psutil.virtual_memory().percent / 100, now)


class LoadSensor:
    def __init__(self) -> None:
        self._cores = 0
        self._first = True

    def read(self, now: Moment) -> Iterator[Event]:
        import psutil

        if psutil.WINDOWS:
            # psutil's load average there is emulated, starts at zero, and wakes every five seconds.
            load = psutil.cpu_percent(interval=0.1 if self._first else None) / 100
            self._first = False
        else:
            self._cores = self._cores or psutil.cpu_count() or 1
            load = psutil.getloadavg()[0] / self._cores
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
