"""Step 4: edges worth attention, each reported once. They are all that feeds the situation."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from .belief import Belief, BeliefTrack
from .event import Event, EventKind
from .evidence import Health, Value, as_evidence
from .moment import Moment
from .quantity import Quantity
from .trend import FALLING, RISING

Beliefs = Mapping[str, Belief[Value]]

NOTABLE = "notable"  # their topic on the bus


class NotableEvent(NamedTuple):
    name: str  # its phrase in the situation
    text: str  # a plain sentence; empty keeps it out of the chronology
    details: tuple[str, ...] = ()
    causes: tuple[str, ...] = ()  # sentences that lead back to the reading
    holds: bool | None = True
    lasting: bool = False  # it is a change in what holds, not something that happened once


def at_or_below(value: float | None, threshold: float, margin: float, before: bool | None) -> bool | None:
    """A threshold with hysteresis: once crossed, it holds until `value` is `margin` clear of it."""
    return None if value is None else value <= threshold + (margin if before else 0)


def at_or_above(value: float | None, threshold: float, margin: float, before: bool | None) -> bool | None:
    return None if value is None else value >= threshold - (margin if before else 0)


class BeliefSet:
    """A belief for each quantity. It notices a source going silent or coming back, and a trend turning."""

    def __init__(self, quantities: Iterable[Quantity]) -> None:
        self.quantities = {quantity.name: quantity for quantity in quantities}
        self._tracks = {name: BeliefTrack(quantity) for name, quantity in self.quantities.items()}
        self._silent: set[str] = set()
        self._directions: dict[str, str] = {}

    def absorb(self, events: Iterable[Event]) -> bool:
        """Whether any of them was evidence."""
        absorbed = False
        for event in events:
            if event.topic in self._tracks and (evidence := as_evidence(event)):
                self._tracks[event.topic].absorb(evidence, turning_point=event.kind is EventKind.EDGE)
                absorbed = True
        return absorbed

    def at(self, now: Moment) -> Beliefs:
        return {name: track.at(now) for name, track in self._tracks.items()}

    def edges(self, beliefs: Beliefs) -> list[NotableEvent]:
        events: list[NotableEvent] = []
        for name, belief in beliefs.items():
            quantity, silent, trend = self.quantities[name], belief.health is Health.SILENT, belief.trend
            if silent != (name in self._silent):
                self._silent ^= {name}
                turn = {Health.SILENT: "went silent", Health.LIVE: "came back"}.get(belief.health, "is gone")
                text = f"The source of {quantity.title.lower()} {turn}."
                events.append(NotableEvent(f"{name} silent", text, holds=silent, lasting=True))
            if quantity.notable_trend and trend in (RISING, FALLING) and trend != self._directions.get(name):
                self._directions[name] = trend
                text = f"{quantity.title} is now {trend}."
                events.append(NotableEvent(f"{name} trend", text, (trend,), lasting=True))
        return events

    def saved(self) -> dict[str, object]:
        return {"edges": self._directions, "tracks": {name: t.saved() for name, t in self._tracks.items()}}

    def restore(self, saved: Any) -> None:
        for name in self._tracks.keys() & saved["tracks"].keys():
            self._tracks[name].restore(saved["tracks"][name])
        self._directions = dict(saved["edges"])
