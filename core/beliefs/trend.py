"""Which way a quantity is going, judged at that quantity's own pace."""

import math
from typing import NamedTuple

from ..formats.times import HOUR

RISING, FALLING, STEADY = "rising", "falling", "steady"


class Pace(NamedTuple):
    per_hour: float  # a slower change is steady
    noise: float  # a smaller change in all is no change
    memory_seconds: float  # older readings fade with this time constant


class Course(NamedTuple):
    """Running sums of an exponentially weighted line fit, with time measured back from the last reading."""

    trend: str | None = None
    span_seconds: float = 0
    weight: float = 0
    sum_t: float = 0
    sum_v: float = 0
    sum_tt: float = 0
    sum_tv: float = 0


def extend(course: Course, seconds: float, value: float, pace: Pace) -> Course:
    """The course after a reading of `value`, taken `seconds` after the one before."""
    trend, span, weight, t, v, tt, tv = course
    fade = math.exp(-seconds / pace.memory_seconds)
    tt = fade * (tt - 2 * seconds * t + seconds * seconds * weight)
    tv = fade * (tv - seconds * v)
    t = fade * (t - seconds * weight)
    v = fade * v + value
    span = span + seconds if weight else 0
    weight = fade * weight + 1
    spread = weight * tt - t * t
    if spread > 1e-6:
        trend = _judge(trend, (weight * tv - t * v) / spread, span, pace)
    return Course(trend, span, weight, t, v, tt, tv)


def _judge(before: str | None, per_second: float, span_seconds: float, pace: Pace) -> str | None:
    direction = RISING if per_second > 0 else FALLING
    ease = 0.5 if direction == before else 1  # hysteresis
    change = abs(per_second) * min(span_seconds, 3 * pace.memory_seconds)
    if abs(per_second) * HOUR >= pace.per_hour * ease and change >= pace.noise * ease:
        return direction
    return STEADY if before or span_seconds >= pace.memory_seconds else None
