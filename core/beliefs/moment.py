"""Three ways to say "now", because laptops sleep and their clocks get set."""

import sys
import threading
import time
from contextlib import suppress
from typing import NamedTuple

from ..formats.times import DAY, MINUTE, WRONG_CLOCK_LEAP

_LONGEST_WAKING_GAP = 90  # seconds; far over the sampling period, so the process cannot have been running
_NOTICEABLE_SLEEP = 5
_NOTICEABLE_STEP = MINUTE


def is_clock_leap(earlier: float, later: float) -> bool:
    """Tell whether two calendar times, read in this order, are too far apart for both to be right.

    This is the one rule for wrong clocks: a leap is over a day back, or over 300 days ahead.
    The time that a leap seems to cover makes nothing older and nothing due, so it deletes and fires nothing.
    """
    return not -DAY <= later - earlier <= WRONG_CLOCK_LEAP


class Moment(NamedTuple):
    wall: float  # the calendar's time; it can step either way
    steady: float  # starts as `wall`, includes sleep, and never steps back
    awake: float  # seconds for which Tidelamp has been running; it stands still in sleep
    boot: str = ""  # names this start of the machine, where the system does
    uptime: float = 0  # seconds since then, with sleep; unlike `steady`, all processes share it

    def after(self, seconds: float, *, asleep: bool = False) -> "Moment":
        awake = self.awake + (0 if asleep else seconds)
        return Moment(self.wall + seconds, self.steady + seconds, awake, self.boot, self.uptime + seconds)

    def measured_since(self, earlier: "Moment") -> float | None:
        """Real seconds, if they can be known. Without `boot`, both must come from one `Timekeeper`."""
        seconds = self.uptime - earlier.uptime if self.boot else self.steady - earlier.steady
        # A virtual machine's steady clock can leap with its calendar.
        return seconds if self.boot == earlier.boot and 0 <= seconds < WRONG_CLOCK_LEAP else None

    def clock_was_set_since(self, earlier: "Moment") -> bool:
        seconds = self.measured_since(earlier)
        return seconds is None or abs(self.wall - earlier.wall - seconds) > _NOTICEABLE_STEP

    def slept_since(self, earlier: "Moment") -> bool:
        return (self.steady - earlier.steady) - (self.awake - earlier.awake) > _NOTICEABLE_SLEEP


class Clocks(NamedTuple):
    """The operating system's clocks, read together."""

    wall: float
    monotonic: float
    boot: float | None  # includes sleep

    @classmethod
    def read(cls) -> "Clocks":
        if sys.platform == "win32":
            return cls(time.time(), time.monotonic(), time.monotonic())
        name = "CLOCK_MONOTONIC" if sys.platform == "darwin" else "CLOCK_BOOTTIME"
        boot_clock: int | None = getattr(time, name, None)
        return cls(time.time(), time.monotonic(), time.clock_gettime(boot_clock) if boot_clock else None)


def next_moment(last: Moment, before: Clocks, now: Clocks) -> Moment:
    running = now.monotonic - before.monotonic
    if now.boot is not None and before.boot is not None:
        elapsed = max(0, running, now.boot - before.boot)
    else:
        elapsed = max(0, running, now.wall - before.wall)
    # Windows' monotonic clock runs on in sleep, and so does every clock for a stopped process.
    waking = running if 0 <= running <= _LONGEST_WAKING_GAP else 0
    return Moment(now.wall, last.steady + elapsed, last.awake + waking)


class Timekeeper:
    def __init__(self) -> None:
        self._clocks = Clocks.read()
        self._moment = Moment(self._clocks.wall, self._clocks.wall, 0)
        self._boot = _boot_name()
        self._lock = threading.Lock()

    def now(self) -> Moment:
        with self._lock:
            before, self._clocks = self._clocks, Clocks.read()
            self._moment = next_moment(self._moment, before, self._clocks)
            return self._moment._replace(boot=self._boot, uptime=self._clocks.boot or 0)


def _boot_name() -> str:
    if sys.platform == "linux":
        with suppress(OSError), open("/proc/sys/kernel/random/boot_id", "rb") as file:
            return file.read().decode().strip()
    return ""
