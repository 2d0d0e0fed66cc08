"""Tells the time in three ways, because laptops sleep and their clocks get set."""

import sys
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..formats.times import DAY, MINUTE, WRONG_CLOCK_LEAP

LONGEST_TRUSTED_GAP = 4 * DAY
_LONGEST_WAKING_GAP = 90  # seconds; far over the sampling period, so the process cannot have been running
_NOTICEABLE_SLEEP = 5
_NOTICEABLE_STEP = MINUTE


def is_clock_leap(earlier: float, later: float) -> bool:
    """Tell whether two calendar times, read in this order, are too far apart for both to be right.

    This is the one rule for wrong clocks: a leap is over a day back, or over 300 days ahead.
    The time that a leap seems to cover makes nothing older and nothing due, so it deletes and fires nothing.
    """
    return not -DAY <= later - earlier <= WRONG_CLOCK_LEAP


def surely_older_than(seconds: float, times: Iterable[float], now: float) -> float:
    """Return the time before which records are `seconds` old, even if the clock has leapt.

    `times` are the dates of the records. Deleting needs more caution than `is_clock_leap` has: a gap of days
    between two records may be a holiday or a leap, and nothing tells those apart, so it makes nothing older.
    """
    reached = now
    for when in sorted((when for when in times if when <= now), reverse=True):
        if (gap := reached - when) <= LONGEST_TRUSTED_GAP:
            if gap >= seconds:
                break
            seconds -= gap
        reached = when
    return reached - seconds


class Moment(NamedTuple):
    wall: float  # the calendar's time; it can step either way
    steady: float  # starts as `wall`, includes sleep, and never steps back
    awake: float  # seconds for which Tidelamp has been running; it stands still in sleep
    boot: str = ""  # names this start of the machine, where the system does
    uptime: float = 0  # seconds since then, with sleep; unlike `steady`, all processes share it

    def after(self, seconds: float, *, asleep: bool = False) -> "Moment":
        """Return the moment that comes so many seconds later."""
        awake = self.awake + (0 if asleep else seconds)
        return Moment(self.wall + seconds, self.steady + seconds, awake, self.boot, self.uptime + seconds)

    def measured_since(self, earlier: "Moment") -> float | None:
        """Return the real seconds since `earlier`, or `None` if they cannot be known, as after a reboot.

        Where the system does not name its boots, both moments must come from one `Timekeeper`.
        """
        seconds = self.uptime - earlier.uptime if self.boot else self.steady - earlier.steady
        # A virtual machine's steady clock can leap with its calendar.
        return seconds if self.boot == earlier.boot and 0 <= seconds < WRONG_CLOCK_LEAP else None

    def clock_was_set_since(self, earlier: "Moment") -> bool:
        """Tell whether the calendar has moved by more or less than the time that has really passed."""
        seconds = self.measured_since(earlier)
        return seconds is None or abs(self.wall - earlier.wall - seconds) > _NOTICEABLE_STEP

    def slept_since(self, earlier: "Moment") -> bool:
        return (self.steady - earlier.steady) - (self.awake - earlier.awake) > _NOTICEABLE_SLEEP


class Clocks(NamedTuple):
    """The operating system's clocks, read together."""

    wall: float
    monotonic: float
    boot: float  # like `monotonic`, but it includes sleep

    @classmethod
    def read(cls) -> "Clocks":
        if sys.platform == "win32":
            return cls(time.time(), time.monotonic(), time.monotonic())
        boot_clock = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)  # on macOS that one includes sleep
        return cls(time.time(), time.monotonic(), time.clock_gettime(boot_clock))


def next_moment(last: Moment, before: Clocks, now: Clocks) -> Moment:
    """Return the moment that follows `last`, given the clocks as they stood then and stand now."""
    running = now.monotonic - before.monotonic
    elapsed = max(0, running, now.boot - before.boot)
    # Windows' monotonic clock runs on in sleep, and so does every clock for a stopped process.
    waking = running if 0 <= running <= _LONGEST_WAKING_GAP else 0
    return Moment(now.wall, last.steady + elapsed, last.awake + waking)


class Timekeeper:
    """Gives the present moment, to any thread."""

    def __init__(self) -> None:
        self._clocks = Clocks.read()
        self._moment = Moment(self._clocks.wall, self._clocks.wall, 0)
        self._boot = _boot_name()
        self._lock = threading.Lock()

    def now(self) -> Moment:
        with self._lock:
            before, self._clocks = self._clocks, Clocks.read()
            self._moment = next_moment(self._moment, before, self._clocks)
            return self._moment._replace(boot=self._boot, uptime=self._clocks.boot)


def _boot_name() -> str:
    """Return Linux's name for this start of the machine, or an empty one elsewhere."""
    with suppress(OSError):
        return Path("/proc/sys/kernel/random/boot_id").read_text("ascii").strip()
    return ""
