"""Three ways to say "now", because laptops sleep and their clocks get set."""

import time
from typing import NamedTuple

_LONGEST_WAKING_GAP = 90  # seconds; far over the sampling period, so the process cannot have been running
_NOTICEABLE_SLEEP = 5


class Moment(NamedTuple):
    wall: float  # the calendar's time; it can step either way
    steady: float  # starts as `wall`, includes sleep, and never steps back
    awake: float  # seconds for which Tidelamp has been running; it stands still in sleep

    def after(self, seconds: float, *, asleep: bool = False) -> "Moment":
        return Moment(self.wall + seconds, self.steady + seconds, self.awake + (0 if asleep else seconds))

    def slept_since(self, earlier: "Moment") -> bool:
        return (self.steady - earlier.steady) - (self.awake - earlier.awake) > _NOTICEABLE_SLEEP


class Clocks(NamedTuple):
    """The operating system's clocks, read together."""

    wall: float
    monotonic: float
    boot: float | None  # includes sleep; only Linux has one

    @classmethod
    def read(cls) -> "Clocks":
        boot_clock: int | None = getattr(time, "CLOCK_BOOTTIME", None)
        return cls(time.time(), time.monotonic(), time.clock_gettime(boot_clock) if boot_clock else None)


def next_moment(last: Moment, before: Clocks, now: Clocks) -> Moment:
    running = now.monotonic - before.monotonic
    if now.boot is not None and before.boot is not None:
        elapsed = max(running, now.boot - before.boot)
    else:
        elapsed = max(running, now.wall - before.wall)
    # Windows' monotonic clock runs on in sleep, and so does every clock for a stopped process.
    waking = running if running <= _LONGEST_WAKING_GAP else 0
    return Moment(now.wall, last.steady + elapsed, last.awake + waking)


class Timekeeper:
    def __init__(self) -> None:
        self._clocks = Clocks.read()
        self._moment = Moment(self._clocks.wall, self._clocks.wall, 0)

    def now(self) -> Moment:
        before, self._clocks = self._clocks, Clocks.read()
        self._moment = next_moment(self._moment, before, self._clocks)
        return self._moment
