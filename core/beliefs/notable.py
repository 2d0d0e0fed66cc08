"""Step 4: edges worth attention, each reported once."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from .belief import Belief
from .evidence import Health, Value
from .quantities import QUANTITIES
from .trend import FALLING, RISING

Beliefs = Mapping[str, Belief[Value]]

# Load, draw and the like turn all day long, which deserves nobody's attention.
_WATCHED_TRENDS = ("charge", "heat", "memory")


class NotableEvent(NamedTuple):
    name: str
    text: str  # a plain sentence
    details: tuple[str, ...] = ()
    causes: tuple[str, ...] = ()  # sentences that lead back to the reading


def at_or_below(value: float | None, threshold: float, margin: float, before: bool | None) -> bool | None:
    """A threshold with hysteresis: once crossed, it holds until `value` is `margin` clear of it."""
    return None if value is None else value <= threshold + (margin if before else 0)


def at_or_above(value: float | None, threshold: float, margin: float, before: bool | None) -> bool | None:
    return None if value is None else value >= threshold - (margin if before else 0)


class BeliefEdges:
    """Notices a source going silent or coming back, and a trend turning."""

    def __init__(self) -> None:
        self._silent: set[str] = set()
        self._directions: dict[str, str] = {}

    def notice(self, beliefs: Beliefs) -> list[NotableEvent]:
        events: list[NotableEvent] = []
        for name, belief in beliefs.items():
            if (belief.health is Health.SILENT) != (name in self._silent):
                self._silent ^= {name}
                turn = {Health.SILENT: "went silent", Health.LIVE: "came back"}.get(belief.health, "is gone")
                text = f"The source of {QUANTITIES[name].title.lower()} {turn}."
                events.append(NotableEvent(f"{name} silent", text))
        for name in _WATCHED_TRENDS:
            trend = beliefs[name].trend
            if trend in (RISING, FALLING) and trend and trend != self._directions.get(name):
                self._directions[name] = trend
                events.append(NotableEvent(f"{name} trend", f"{QUANTITIES[name].title} is now {trend}."))
        return events

    def saved(self) -> dict[str, str]:
        return self._directions

    def restore(self, saved: Any) -> None:
        self._directions = dict(saved)
