"""A pause of notifications. It lasts its minutes, whatever the calendar does meanwhile."""

from contextlib import suppress
from typing import NamedTuple

from ...beliefs.moment import Moment
from ...formats.times import DAY, HOUR
from ...store.database import BAD_DATA_ERRORS, Store

PAUSE_KEY = "paused_until"
LONGEST_SECONDS = 7 * DAY

_COUNT_KEY = "pause_count"
_SLACK_SECONDS = 2


class Pause(NamedTuple):
    """Counted down on a clock that nobody sets. The calendar is asked only where that count has a hole."""

    until: float = 0.0  # by the calendar, as it stood when the pause began
    left: float = 0.0  # seconds; after a hole, at most so many
    exact: bool = False
    counted: Moment | None = None

    @classmethod
    def begun(cls, seconds: float, now: Moment) -> "Pause":
        return cls(now.wall + seconds, seconds, True, now if now.boot else None) if seconds > 0 else cls()

    def at(self, now: Moment) -> "Pause":
        if self.left <= 0:
            return Pause()
        passed = now.measured_since(self.counted) if self.counted else None
        exact = self.exact and passed is not None
        if passed is None:
            passed = now.uptime if self.counted and self.counted.boot != now.boot else 0
        left = self.left - passed
        if not exact and 0 < self.until - now.wall <= left + _SLACK_SECONDS:
            left, exact = self.until - now.wall, True
        return Pause(self.until, left, exact, now) if left > 0 else Pause()

    @property
    def ends(self) -> float | None:
        """By the calendar as it stood at the last count; `None` if nothing is held back."""
        if self.counted is None or not (self.exact or self.counted.wall < self.until):
            return None
        end = self.counted.wall + self.left
        return self.until if abs(end - self.until) <= _SLACK_SECONDS else end // 1


def save_pause(store: Store, pause: Pause) -> None:
    with store.transaction():
        store.save_state(PAUSE_KEY, pause.until)
        store.save_state(_COUNT_KEY, pause)


def load_pause(store: Store, now: float) -> Pause:
    with suppress(*BAD_DATA_ERRORS):
        until = float(store.load_state(PAUSE_KEY))
        with suppress(*BAD_DATA_ERRORS):
            counted_until, left, exact, (_, _, _, boot, uptime) = store.load_state(_COUNT_KEY)
            if counted_until == until:
                counted = Moment(0, 0, 0, boot, float(uptime)) if boot else None
                return Pause(until, float(left), exact, counted)
        # Tidelamp 0.1 stores only the end. One that is too far off came from a wrong clock.
        return Pause(until, until - now if until - now <= LONGEST_SECONDS else HOUR)
    return Pause()
