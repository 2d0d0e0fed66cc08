"""The coherence formula. A reading is a snapshot: it is never smoothed, and it never decides anything."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from ...formats.times import CLOCK_SKEW, DAY, HOUR, iso_utc
from ...store.settings import Settings
from .settings import Thresholds, Weights, thresholds_of, weights_of

RECENCY_HOURS = 168
NEVER_HOURS = 9999.0
RHYTHM_DAYS = 30
FULL_RHYTHM_PULSES = 9 * RHYTHM_DAYS  # log10(1 + 9) is 1, so further pulses change nothing


class Reading(NamedTuple):
    strength: float
    label: str
    recency: float
    energy_24h: float
    rhythm: float
    chrono_utc: float
    hours_since_last_pulse: float
    sampled_at: float

    def in_words(self) -> str:
        return f"{self.label} {self.strength:.2f}"

    def to_json(self) -> dict[str, Any]:
        return {
            "strength": round(self.strength, 3),
            "label": self.label,
            "components": {
                "recency": round(self.recency, 3),
                "energy_24h": round(self.energy_24h, 3),
                "rhythm": round(self.rhythm, 3),
                "chrono_utc": round(self.chrono_utc, 3),
                "hours_since_last_pulse": round(self.hours_since_last_pulse, 1),
            },
            "sampled_at": iso_utc(self.sampled_at),
        }


def compute_reading(
    now: float,
    pulse_times: Sequence[float],
    last_sampled_at: float | None,
    energy_24h: float,
    settings: Settings,
) -> Reading:
    """The reading at `now`. The last deliberate sample counts for recency, but not for rhythm."""
    pulses = [when for when in pulse_times if not is_future(when, now)]
    samples = [] if last_sampled_at is None or is_future(last_sampled_at, now) else [last_sampled_at]
    hours = max(0.0, now - max(pulses + samples)) / HOUR if pulses or samples else NEVER_HOURS
    recent_pulses = sum(now - when <= RHYTHM_DAYS * DAY for when in pulses)
    components = (recency_after(hours), energy_24h, rhythm_of(recent_pulses), chrono_at(now))
    strength = strength_of(components, weights_of(settings))
    return Reading(strength, label_of(strength, thresholds_of(settings)), *components, hours, now)


def is_future(when: float, now: float) -> bool:
    return when > now + CLOCK_SKEW


def recency_after(hours: float) -> float:
    return max(0.0, 1 - hours / RECENCY_HOURS)


def rhythm_of(recent_pulses: int) -> float:
    return min(1.0, math.log10(1 + recent_pulses / RHYTHM_DAYS))


def chrono_at(now: float) -> float:
    return 1 - abs(now % DAY // HOUR - 12) / 12


def strength_of(components: Sequence[float], weights: Weights) -> float:
    """Rounded as it is shown, so that 0.500 is never labelled as if it were below 0.5."""
    return min(1.0, round(sum(value * weight for value, weight in zip(components, weights, strict=True)), 3))


def label_of(strength: float, thresholds: Thresholds) -> str:
    if strength < thresholds.stirring:
        return "DORMANT"
    if strength < thresholds.coherent:
        return "STIRRING"
    return "COHERENT" if strength < thresholds.resonant else "RESONANT"
