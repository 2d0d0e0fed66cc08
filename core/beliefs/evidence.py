"""Step 2: an event that may be believed, with its source, time, health and quality."""

import math
from enum import StrEnum
from typing import NamedTuple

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
    source: str
    value: Value | None
    at: Moment
    quality: float
    health: Health = Health.LIVE  # when it was given

    def health_at(self, now: Moment, period_seconds: float | None) -> Health:
        # Measured in waking time, because sleep is not silence. Half a period is grace for a late tick.
        missed = period_seconds and now.awake - self.at.awake > (_SILENT_AFTER_PERIODS + 0.5) * period_seconds
        return Health.SILENT if missed and self.health is Health.LIVE else self.health


def as_evidence(event: Event) -> Evidence | None:
    """`None` for what cannot be evidence: Tidelamp's own thoughts, and values that mean nothing."""
    value = event.value
    if event.source == INTROSPECTION or not 0 <= event.quality <= 1:
        return None
    if value is None or isinstance(value, str) or (isinstance(value, int | float) and math.isfinite(value)):
        health = Health.ABSENT if event.kind is EventKind.ABSENT else Health.LIVE
        return Evidence(event.source, value, event.at, event.quality, health)
    return None
