"""Load and memory, each as a share of what the machine has."""

from collections.abc import Iterator

from ...beliefs.event import Event
from ...beliefs.moment import Moment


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
