"""Reads the sensors that are due. One that fails or hangs harms nothing but its own beliefs."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue

import msgspec

from ..beliefs.event import Bus, Event, EventKind
from ..beliefs.moment import Moment
from ..beliefs.quantity import SLOW_PERIOD_SECONDS
from ..errors import describe
from ..system.files import change_stamp

LOOK_SECONDS = 15
_ABSENT_PERIOD_SECONDS = 600  # a device can be plugged in later
UNSURE_SECONDS = 2
_EARLY_SECONDS = 3  # what is nearly due joins this round, which saves a wake-up


class Sensor(msgspec.Struct, frozen=True, eq=False):
    """A source of events, and when to read it."""

    name: str
    read: Callable[[Moment], Iterable[Event]]
    period_seconds: float = SLOW_PERIOD_SECONDS
    follows_files: bool = False  # it is also read whenever files or settings may have changed
    # A value that is cheap to get, and changes when the sensor has news. It is looked at between ticks.
    change_key: Callable[[], object] | None = None
    is_unsure: Callable[[], bool] = lambda: False  # while it doubts its last reading, it is soon read again


def file_watch(name: str, path: Callable[[], Path]) -> Sensor:
    """Return a sensor that brings a tick when that file or folder changes. The settings may move it."""
    return Sensor(name, lambda _: (), LOOK_SECONDS, change_key=lambda: change_stamp(path()))


class _Round:
    """The sensors that one tick hands to the sensors' thread."""

    def __init__(self, sensors: Iterable[Sensor], now: Moment) -> None:
        self.sensors = deque(sensors)
        self.now = now
        self.finished: SimpleQueue[None] = SimpleQueue()
        self.overdue = False


class Sampler:
    """Reads sensors on a thread of its own. When that thread gets stuck, a new one reads the rest.

    Between ticks the same thread looks at the quick sensors, which are those with a `change_key`. Only for
    a change does it read one and wake the worker, which keeps a quiet minute cheap.
    """

    def __init__(
        self, sensors: Sequence[Sensor], bus: Bus, patience_seconds: float, on_news: Callable[[], None]
    ) -> None:
        self.sensors = sensors
        self._quick = [sensor for sensor in sensors if sensor.change_key]
        self._bus = bus
        self._patience_seconds = patience_seconds
        self._on_news = on_news
        self._due_at: dict[str, float] = {}
        self._busy: set[str] = set()
        self._rounds: SimpleQueue[_Round | None] | None = None
        self._change_keys: dict[str, object] = {}
        self._looked_at = time.monotonic()
        self.clock: Callable[[], Moment] | None = None  # with one, it looks between ticks
        self.errors: dict[str, str] = {}  # by sensor, for as long as it keeps failing

    def read_soon(self, names: Iterable[str]) -> None:
        """Have those sensors read in the next round, whether they are due or not."""
        for name in names:
            self._due_at.pop(name, None)

    def read_quick_ones_soon(self) -> None:
        self.read_soon(sensor.name for sensor in self._quick)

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
            if self._rounds is None:
                self._rounds = rounds = SimpleQueue[_Round | None]()
                threading.Thread(target=self._serve, args=(rounds,), name="sensors", daemon=True).start()
            self._rounds.put(current)
            try:
                current.finished.get(timeout=self._patience_seconds)
                return
            except Empty:
                current.overdue = True
                self.close()
                due = list(_popped(current.sensors))

    def seconds_until_due(self, now: Moment) -> float:
        """Return when the slow sensors need a tick. It errs late, so that a tick for news can serve them."""
        slow = (each.name for each in self.sensors if not each.change_key and each.name not in self._busy)
        due_at = min((self._due_at.get(name, 0) for name in slow), default=now.steady + SLOW_PERIOD_SECONDS)
        return max(1, due_at - now.steady + _EARLY_SECONDS - 1)

    def close(self) -> None:
        """Let the sensors' thread end once it is free."""
        if self._rounds is not None:
            self._rounds.put(None)
            self._rounds = None

    def _serve(self, rounds: SimpleQueue[_Round | None]) -> None:
        while (current := self._next_round(rounds)) is not None:
            stands_for_look = self.clock and all(sensor in current.sensors for sensor in self._quick)
            if stands_for_look:  # which saves a wake-up
                self._looked_at = time.monotonic()
            for sensor in _popped(current.sensors):
                if stands_for_look and sensor.change_key:
                    self._has_changed(sensor)  # so that the next look does not take this news for its own
                self._read(sensor, current.now)
            current.finished.put(None)
            if current.overdue:
                self._on_news()

    def _next_round(self, rounds: SimpleQueue[_Round | None]) -> _Round | None:
        """Wait for the next round, and look at the quick sensors meanwhile. `None` ends the thread."""
        while clock := self.clock:
            is_unsure = any(sensor.is_unsure() for sensor in self._quick)
            wait = UNSURE_SECONDS if is_unsure else self._looked_at + LOOK_SECONDS - time.monotonic()
            try:
                return rounds.get(timeout=max(0, wait))
            except Empty:
                self._looked_at = time.monotonic()
            free = (sensor for sensor in self._quick if sensor.name not in self._busy)
            if with_news := [sensor for sensor in free if self._has_changed(sensor) or sensor.is_unsure()]:
                self._bring_tick(with_news, clock())
        return rounds.get()

    def _bring_tick(self, with_news: Iterable[Sensor], now: Moment) -> None:
        """Read those sensors and wake the worker. Slow ones join that tick, which saves them their own."""
        for sensor in with_news:
            self._read(sensor, now)
        soon = now.steady + SLOW_PERIOD_SECONDS - LOOK_SECONDS
        due_soon = {name for name, at in self._due_at.copy().items() if at < soon}
        self.read_soon(due_soon - {sensor.name for sensor in self._quick})
        self._on_news()

    def _has_changed(self, sensor: Sensor) -> bool:
        """Note a quick sensor's key, and tell whether it differs from the last. A failure counts as a key."""
        self._busy.add(sensor.name)
        try:
            key = sensor.change_key and sensor.change_key()
        except Exception:  # the reading that follows reports it
            key = None
        self._busy.discard(sensor.name)
        before, self._change_keys[sensor.name] = self._change_keys.get(sensor.name), key
        return key != before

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
            if sensor.is_unsure():
                self._due_at[sensor.name] = now.steady + UNSURE_SECONDS
            for event in events:
                self._bus.publish(event)
        finally:
            self._busy.discard(sensor.name)


def _popped(sensors: deque[Sensor]) -> Iterable[Sensor]:
    """Take sensors from the queue until it is empty. Another thread may be doing the same."""
    with suppress(IndexError):
        while True:
            yield sensors.popleft()
