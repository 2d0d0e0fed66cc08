"""Step 2 of the belief model: which events and readings may be believed."""

import math
from collections.abc import Callable
from enum import StrEnum
from typing import Generic, NamedTuple, TypeVar

from .event import INTROSPECTION, Event, EventKind
from .moment import Moment

Value = float | str
_SILENT_AFTER_PERIODS = 3


class Health(StrEnum):
    UNKNOWN = "unknown"  # never heard
    LIVE = "live"  # answering, even if it has nothing to say
    SILENT = "silent"
    ABSENT = "absent"


class Evidence(NamedTuple):
    """A value with its source, its time, its quality and the health of that source."""

    source: str
    value: Value | None
    at: Moment
    quality: float
    health: Health = Health.LIVE  # when it was given

    def health_at(self, now: Moment, period_seconds: float | None) -> Health:
        """Return the source's health now. It is silent once it has missed three periods of waking time."""
        # The extra half period allows for a late tick.
        missed = period_seconds and now.awake - self.at.awake > (_SILENT_AFTER_PERIODS + 0.5) * period_seconds
        return Health.SILENT if missed and self.health is Health.LIVE else self.health


def as_evidence(event: Event) -> Evidence | None:
    """Return the event as evidence, or `None` if it is about Tidelamp itself or has no usable value."""
    value = event.value
    if event.source == INTROSPECTION or not 0 <= event.quality <= 1:
        return None
    if value is None or isinstance(value, str) or (isinstance(value, int | float) and math.isfinite(value)):
        health = Health.ABSENT if event.kind is EventKind.ABSENT else Health.LIVE
        return Evidence(event.source, value, event.at, event.quality, health)
    return None


T = TypeVar("T")


class JumpFilter(Generic[T]):
    """Keeps wild readings out. One that jumps away from the last is believed only once it has lasted.

    `is_jump` is given the earlier value (`None` at first), the later one, and the seconds between them.
    """

    def __init__(self, is_jump: Callable[[T | None, T, float], bool], lasts_seconds: float) -> None:
        self.believed: T | None = None
        self.believed_at: Moment | None = None
        self._is_jump = is_jump
        self._lasts_seconds = lasts_seconds
        self._doubted: tuple[T, float] | None = None  # the latest such value, and when the doubt began

    def is_unsure(self) -> bool:
        """Tell whether the latest reading was a jump that has not lasted long enough yet."""
        return self._doubted is not None

    def accepts(self, value: T, now: Moment) -> bool:
        """Take in a reading, and tell whether it may be believed."""
        seconds = now.steady - self.believed_at.steady if self.believed_at else 0
        if self._is_jump(self.believed, value, seconds):
            previous, since = self._doubted or (value, now.awake)
            waited = now.awake - since
            if waited < self._lasts_seconds or self._is_jump(previous, value, waited):
                self._doubted = (value, since)
                return False
        self.believed, self.believed_at, self._doubted = value, now, None
        return True
