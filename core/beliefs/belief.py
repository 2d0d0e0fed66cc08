"""Step 3 of the belief model: what the evidence about one quantity adds up to."""

from typing import Generic, NamedTuple, TypeVar

from .event import Evidence, Health, Value
from .moment import Moment
from .quantity import FALLING, Course, Quantity, extend, faded

T = TypeVar("T", covariant=True)

_STALE_AFTER_HALF_LIVES = 2
_BEST_HEALTH_FIRST = (Health.LIVE, Health.SILENT, Health.ABSENT)


class Conflict(NamedTuple):
    """What a source says that disagrees with the belief."""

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
        """Return the value, unless it is too old to act on."""
        return None if self.stale else self.value

    @property
    def number(self) -> float | None:
        value = self.current
        return value if isinstance(value, int | float) else None


class _Held(NamedTuple):
    value: float | bool | str
    since: float


class Past(NamedTuple):
    """What a single reading cannot tell about a quantity. It is saved, so that a restart does not lose it."""

    read_at: float = 0  # in steady time
    held: _Held | None = None
    course: Course = Course()


class _Conclusion(NamedTuple):
    """The most trusted evidence, and how far the other sources agreed when the latest evidence came."""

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
        self.past = Past()

    def absorb(self, evidence: Evidence, *, turning_point: bool = False) -> None:
        """Take in new evidence. At a `turning_point` the trend starts afresh."""
        self._latest[evidence.source] = evidence
        self._conclusion = self._conclude(evidence.at.steady)
        if self._conclusion and self._conclusion.lead is evidence and evidence.value is not None:
            self._follow(evidence.value, evidence.at.steady, turning_point)

    def at(self, now: Moment) -> Belief[Value]:
        """Return the belief, with its confidence faded to that moment."""
        quantity, half_life = self._quantity, self._quantity.half_life_seconds
        healths = [evidence.health_at(now, quantity.period_seconds) for evidence in self._latest.values()]
        health = min(healths, key=_BEST_HEALTH_FIRST.index, default=Health.UNKNOWN)
        if self._conclusion is None:
            return Belief(None, 0.0, None, None, None, half_life, health)
        conclusion, lead = self._conclusion, self._conclusion.lead
        stale = self._is_stale(lead, now.steady)
        value = self._value_at(lead, now.steady)
        # A quantity with no regular readings has no course, so its fading is taken as its trend.
        is_fading = quantity.period_seconds is None and not self._agree(value, lead.value)
        return Belief(
            value,
            conclusion.confidence * faded(now.steady - conclusion.drawn_at, half_life),
            None if stale else FALLING if is_fading else self.past.course.trend,
            max(0.0, lead.at.steady - self.past.held.since) if self.past.held else 0.0,
            lead.at.wall,
            half_life,
            health,
            conclusion.sources,
            tuple(
                Conflict(other.source, other.value)
                for other in conclusion.dissent
                if other.value is not None and not self._is_stale(other, now.steady)
            ),
            stale,
        )

    def _conclude(self, now: float) -> _Conclusion | None:
        """Combine the sources. One that agrees raises the confidence, and one that disagrees lowers it."""
        half_life = self._quantity.half_life_seconds
        ranked = [
            (evidence.quality * faded(now - evidence.at.steady, half_life), evidence)
            for evidence in self._latest.values()
            if evidence.value is not None
        ]
        if not ranked:
            return None
        ranked.sort(key=lambda pair: -pair[0])
        confidence, lead = ranked[0]
        sources = [lead.source]
        dissent: list[Evidence] = []
        doubt = 1.0
        for weight, other in ranked[1:]:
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
        """Update how long the value has held, and its trend. Both start afresh after a long gap."""
        held, course, gap = self.past.held, self.past.course, now - self.past.read_at
        unbroken = 0 <= gap <= self._stale_seconds
        if not (unbroken and held and self._agree(held.value, value)):
            held = _Held(value, now)
        if turning_point or not unbroken:
            course, gap = Course(), 0
        if self._quantity.pace and not isinstance(value, str):
            course = extend(course, gap, value, self._quantity.pace)
        self.past = Past(now, held, course)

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
