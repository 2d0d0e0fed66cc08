"""A pause of notifications, which lasts its minutes whatever is done to the clock meanwhile."""

from dataclasses import dataclass

import msgspec

from ...beliefs.moment import Moment, is_clock_leap
from ...formats.times import DAY, HOUR
from ...store.database import Store

PAUSE_KEY = "paused_until"
LONGEST_SECONDS = 7 * DAY
_SLACK_SECONDS = 2  # the clocks drift a little, which must not move the end that is shown


@dataclass(frozen=True)
class Pause:
    """Counts down in real time. After a reboot, when that cannot be measured, it goes by the calendar."""

    until: float | None = None  # the end, by the calendar as it stood at `counted`; `None` if not paused
    counted: Moment | None = None  # missing from a pause that an earlier release stored

    @classmethod
    def begun(cls, seconds: float, now: Moment) -> "Pause":
        return cls(now.wall + seconds, now) if seconds > 0 else cls()

    def at(self, now: Moment) -> "Pause":
        """Return the pause as it stands at that moment."""
        if self.until is None:
            return self
        counted = self.counted or now
        passed = now.measured_since(counted)
        if passed is None:
            passed = 0 if is_clock_leap(counted.wall, now.wall) else max(0, now.wall - counted.wall)
        left = self.until - counted.wall - passed
        if left > LONGEST_SECONDS + _SLACK_SECONDS:  # only a wrong clock can have stored such an end
            left = HOUR
        until = self.until if abs(now.wall + left - self.until) <= _SLACK_SECONDS else now.wall + left
        return Pause(until, now) if left > 0 else Pause()


def save_pause(store: Store, pause: Pause) -> None:
    store.save_state(PAUSE_KEY, msgspec.to_builtins(pause))
