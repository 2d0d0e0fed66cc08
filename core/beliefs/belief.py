"""Step 3: what the evidence about one quantity adds up to."""

from typing import Any, Generic, NamedTuple, TypeVar

from .evidence import Evidence, Health, Value
from .moment import Moment
from .quantity import Quantity, faded
from .trend import FALLING, Course, extend

T = TypeVar("T", covariant=True)

_STALE_AFTER_HALF_LIVES = 2
_BEST_HEALTH_FIRST = (Health.LIVE, Health.SILENT, Health.ABSENT)


class Conflict(NamedTuple):
    source: str
    value: Value


class Belief(NamedTuple, Generic[T]):
    value: T | None
    confidence: float
    trend: str | None
    persistence_seconds: float | None  # how long the value has held
    observed_at: float | None
    half_life_seconds: float
    health: Health
    sources: tuple[str, ...] = ()  # those that support the value, the most trusted first
    conflicts: tuple[Conflict, ...] = ()
    stale: bool = False

    @property
    def current(self) -> T | None:
        """The value, unless it is too old to act on."""
        return None if self.stale else self.value

    @property
    def number(self) -> float | None:
        value = self.current
        return value if isinstance(value, int | float) else None


class _Conclusion(NamedTuple):
    lead: Evidence
    confidence: float
    drawn_at: float
    sources: tuple[str, ...]
    dissent: tuple[Evidence, ...]


class BeliefTrack:
    """Holds each source's latest evidence about one quantity. Only new evidence can raise confidence."""

    def __init__(self, quantity: Quantity) -> None:
        self._quantity = quantity
        self._stale_seconds = _STALE_AFTER_HALF_LIVES * quantity.half_life_seconds
        self._latest: dict[str, Evidence] = {}
        self._conclusion: _Conclusion | None = None
        self._course = Course()
        self._held: tuple[Value, float] | None = None  # a value, and since when
        self._followed_at = 0.0

    def absorb(self, evidence: Evidence, *, turning_point: bool = False) -> None:
        self._latest[evidence.source] = evidence
        self._conclusion = self._conclude(evidence.at.steady)
        if self._conclusion and self._conclusion.lead is evidence and evidence.value is not None:
            self._follow(evidence.value, evidence.at.steady, turning_point)

    def at(self, now: Moment) -> Belief[Value]:
        quantity, half_life = self._quantity, self._quantity.half_life_seconds
        healths = [evidence.health_at(now, quantity.period_seconds) for evidence in self._latest.values()]
        health = min(healths, key=_BEST_HEALTH_FIRST.index, default=Health.UNKNOWN)
        if self._conclusion is None:
            return Belief(None, 0.0, None, None, None, half_life, health)
        lead, confidence, drawn_at, sources, dissent = self._conclusion
        stale = self._is_stale(lead, now.steady)
        value = self._value_at(lead, now.steady)
        # With no regular readings, nothing else would show that it is fading.
        is_fading = quantity.period_seconds is None and not self._agree(value, lead.value)
        return Belief(
            value,
            confidence * faded(now.steady - drawn_at, half_life),
            None if stale else FALLING if is_fading else self._course.trend,
            max(0.0, lead.at.steady - self._held[1]) if self._held else 0.0,
            lead.at.wall,
            half_life,
            health,
            sources,
            tuple(
                Conflict(other.source, other.value)
                for other in dissent
                if other.value is not None and not self._is_stale(other, now.steady)
            ),
            stale,
        )

    def saved(self) -> list[Any]:
        """What a fresh reading after a restart cannot tell: the course so far, and how long it has held."""
        return [self._followed_at, self._held, self._course]

    def restore(self, saved: list[Any]) -> None:
        followed_at, held, course = saved
        self._course, self._held = Course(*course), (held[0], held[1]) if held else None
        self._followed_at = followed_at

    def _conclude(self, now: float) -> _Conclusion | None:
        half_life = self._quantity.half_life_seconds
        weighed = [
            (evidence.quality * faded(now - evidence.at.steady, half_life), evidence)
            for evidence in self._latest.values()
            if evidence.value is not None
        ]
        if not weighed:
            return None
        weighed.sort(key=lambda pair: -pair[0])
        confidence, lead = weighed[0]
        sources = [lead.source]
        dissent: list[Evidence] = []
        doubt = 1.0
        for weight, other in weighed[1:]:
            if self._is_stale(other, now):
                continue
            if self._agree(self._value_at(lead, now), self._value_at(other, now)):
                confidence += weight * (1 - confidence)
                sources.append(other.source)
            else:
                doubt *= 1 - weight
                dissent.append(other)
        return _Conclusion(lead, confidence * doubt, now, tuple(sources), tuple(dissent))

    def _follow(self, value: Value, now: float, turning_point: bool) -> None:
        gap = now - self._followed_at
        unbroken = 0 <= gap <= self._stale_seconds
        if not (unbroken and self._held and self._agree(self._held[0], value)):
            self._held = (value, now)
        if turning_point or not unbroken:
            self._course, gap = Course(), 0
        if self._quantity.pace and not isinstance(value, str):
            self._course = extend(self._course, gap, value, self._quantity.pace)
        self._followed_at = now

    def _value_at(self, evidence: Evidence, now: float) -> Value | None:
        if self._quantity.fades and isinstance(evidence.value, int | float):
            return evidence.value * faded(now - evidence.at.steady, self._quantity.half_life_seconds)
        return evidence.value

    def _is_stale(self, evidence: Evidence, now: float) -> bool:
        return now - evidence.at.steady >= self._stale_seconds

    def _agree(self, first: Value | None, second: Value | None) -> bool:
        if isinstance(first, int | float) and isinstance(second, int | float):
            return abs(first - second) <= self._quantity.tolerance
        return first == second
