"""Runs the sensors that are due, so that one which throws or hangs harms nothing but its own beliefs."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from queue import Empty, SimpleQueue
from typing import NamedTuple

from ..beliefs.bus import Bus
from ..beliefs.event import Event, EventKind
from ..beliefs.moment import Moment
from ..beliefs.quantity import SLOW_PERIOD_SECONDS
from ..errors import describe
from ..threads import wait_turns

TICK_SECONDS = 15
_ABSENT_PERIOD_SECONDS = 600  # a device can be plugged in later
_EARLY_SECONDS = 3  # what is nearly due joins this round, which saves a wake-up


class Sensor(NamedTuple):
    name: str
    read: Callable[[Moment], Iterable[Event]]
    period_seconds: float = SLOW_PERIOD_SECONDS
    follows_files: bool = False  # it is also read whenever files or settings may have changed


class _Round:
    def __init__(self, sensors: Iterable[Sensor], now: Moment) -> None:
        self.sensors = deque(sensors)
        self.now = now
        self.finished: SimpleQueue[None] = SimpleQueue()
        self.overdue = False


class Sampler:
    """Sensors are read on a thread kept for that. When it gets stuck, another takes over the rest."""

    def __init__(
        self, sensors: Sequence[Sensor], bus: Bus, patience_seconds: float, on_late: Callable[[], None]
    ) -> None:
        self.sensors = sensors
        self._bus = bus
        self._patience_seconds = patience_seconds
        self._on_late = on_late
        self._due_at: dict[str, float] = {}
        self._busy: set[str] = set()
        self._rounds: SimpleQueue[_Round | None] | None = None
        self.errors: dict[str, str] = {}  # by sensor, for as long as it keeps failing

    def read_soon(self, names: Iterable[str]) -> None:
        """In the next round, due or not."""
        for name in names:
            self._due_at.pop(name, None)

    def read_quick_ones_soon(self) -> None:
        self.read_soon(sensor.name for sensor in self.sensors if sensor.period_seconds <= TICK_SECONDS)

    def sample(self, now: Moment, *, files_changed: bool = False) -> None:
        """Read what is due, waiting only so long for each slow one."""
        if files_changed:
            self.read_soon(sensor.name for sensor in self.sensors if sensor.follows_files)
        due = [
            sensor
            for sensor in self.sensors
            if sensor.name not in self._busy
            and self._due_at.get(sensor.name, 0) <= now.steady + _EARLY_SECONDS
        ]
        while due:
            current = _Round(due, now)
            self._lane().put(current)
            try:
                current.finished.get(timeout=self._patience_seconds)
                return
            except Empty:
                current.overdue = True
                self.close()
                due = list(_popped(current.sensors))

    def close(self) -> None:
        if self._rounds is not None:
            self._rounds.put(None)
            self._rounds = None

    def _lane(self) -> "SimpleQueue[_Round | None]":
        if self._rounds is None:
            self._rounds = SimpleQueue()
            threading.Thread(target=self._serve, args=(self._rounds,), name="sensors", daemon=True).start()
        return self._rounds

    def _serve(self, rounds: "SimpleQueue[_Round | None]") -> None:
        wait_turns()
        while (current := rounds.get()) is not None:
            for sensor in _popped(current.sensors):
                self._read(sensor, current.now)
            current.finished.put(None)
            if current.overdue:
                self._on_late()

    def _read(self, sensor: Sensor, now: Moment) -> None:
        self._busy.add(sensor.name)
        self._due_at[sensor.name] = now.steady + sensor.period_seconds
        try:
            events = list(sensor.read(now))
        except Exception as error:  # drivers fail in ways that no list could name
            self.errors[sensor.name] = describe(error)
        else:
            self.errors.pop(sensor.name, None)
            if events and all(event.kind is EventKind.ABSENT for event in events):
                self._due_at[sensor.name] = now.steady + _ABSENT_PERIOD_SECONDS
            for event in events:
                self._bus.publish(event)
        finally:
            self._busy.discard(sensor.name)


def _popped(sensors: deque[Sensor]) -> Iterable[Sensor]:
    """Safe while another thread takes from the same queue."""
    while True:
        try:
            yield sensors.popleft()
        except IndexError:
            return
