"""Something that Tidelamp holds a belief about, with its timing and tolerances."""

from collections.abc import Mapping
from typing import NamedTuple

from ..formats.times import HOUR
from .trend import Pace

SLOW_PERIOD_SECONDS = 60
_CLOCK_SKEW_SECONDS = 300
_LATELY = {0: "none lately", 0.125: "a while ago", 0.5: "recent"}


class Quantity(NamedTuple):
    name: str  # the topic of its events, and its key in `beliefs`
    title: str
    shape: str  # how a value is written for people, as a format string
    half_life_seconds: float
    period_seconds: float | None = SLOW_PERIOD_SECONDS  # `None`: its source speaks only when it has news
    tolerance: float = 0  # two values this close agree
    pace: Pace | None = None  # words have no trend
    fades: bool = False  # a decaying field: the value itself halves with each half-life
    notable_trend: bool = False  # most turn all day long, which deserves nobody's attention
    when_missing: str = ""  # what `doctor` says while it has no source
    plain_title: str = ""  # where `title` is a term of the model
    meanings: Mapping[float, str] = {}  # plain words for a value, each from its key upward

    def meaning(self, value: float | str) -> str | None:
        if isinstance(value, str) or not self.meanings:
            return None
        reached = (start for start in self.meanings if start <= value)
        return self.meanings[max(reached, default=min(self.meanings))]

    def in_words(self, value: float | str) -> str:
        return self.shape.format(value)

    def level_after(self, seconds: float) -> float:
        """The value of a decaying field, `seconds` after the last thing that fed it."""
        wrongly_dated = seconds < -_CLOCK_SKEW_SECONDS  # it would stay at 1 until the calendar caught up
        return 0.0 if wrongly_dated else faded(seconds, self.half_life_seconds)


def decaying_field(name: str, title: str, half_life_seconds: float) -> Quantity:
    pace = Pace(0.1 * HOUR / half_life_seconds, 0.1, half_life_seconds)
    return Quantity(
        name, title, "{:.1f}", half_life_seconds, tolerance=0.15, pace=pace, fades=True, meanings=_LATELY
    )


def faded(seconds: float, half_life_seconds: float) -> float:
    """What is left of 1 after `seconds`."""
    return 0.5 ** (max(0.0, seconds) / half_life_seconds)
