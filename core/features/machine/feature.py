"""Declares the machine's sensors, and shows every belief in the menu, in JSON and in `doctor`."""

from collections.abc import Iterator

from ...beliefs.belief import Belief
from ...beliefs.event import Health, Value
from ...beliefs.quantity import STEADY, Quantity
from ...engine.feature import Check, Feature, Json, Verdict
from ...engine.snapshot import Snapshot
from ...engine.view import Item, MenuRow, figures, joined, plain_rows
from ...formats.text import count_of
from ...formats.times import ago_in_words, iso_or_none
from ..submenus import BELIEFS
from . import presence, sensors

_FRESH_SECONDS = 120
_SURENESS = ((0.95, "sure"), (0.7, "fairly sure"), (0.4, "not sure"), (0, "doubtful"))
_WITHOUT_VALUE = {
    Health.UNKNOWN: "not heard from yet",
    Health.LIVE: "nothing to report",
    Health.SILENT: "its source is silent",
    Health.ABSENT: "absent: this machine or desktop has none",
}


class Machine(Feature):
    parts = (*sensors.PARTS, *presence.PARTS)

    def rows(self, snapshot: Snapshot) -> Iterator[MenuRow]:
        yield MenuRow(Item(BELIEFS, "Beliefs"), _belief_rows)

    def json(self, snapshot: Snapshot) -> Json:
        beliefs = {name: _as_json(belief) for name, belief in snapshot.beliefs.items()}
        return {"beliefs": beliefs, "lost_events": snapshot.lost_events}

    def checks(self, status: Json) -> Iterator[Check]:
        for name, quantity in self.context.latest().quantities.items():
            subject, belief = f"Sensor for {quantity.title.lower()}", status["beliefs"][name]
            if belief["health"] == Health.SILENT:
                yield Check(subject, Verdict.PROBLEM, "silent; check the device, or restart Tidelamp")
            elif belief["health"] != Health.LIVE:
                yield Check(subject, Verdict.NOTE, quantity.when_missing or _WITHOUT_VALUE[belief["health"]])
            elif belief["value"] is None:
                yield Check(subject, Verdict.NOTE, "it answers, but has no reading")
            else:
                yield Check(subject, Verdict.OK, "live")


def _as_json(belief: Belief[Value]) -> Json:
    return figures(belief._asdict()) | {
        "observed_at": iso_or_none(belief.observed_at),
        "sources": list(belief.sources),
        "conflicts": [figures(conflict._asdict()) for conflict in belief.conflicts],
    }


def _belief_rows(snapshot: Snapshot) -> list[Item]:
    """Return a row for each belief, and one row for all the sensors that the machine lacks."""
    rows: list[Item] = []
    absent: list[str] = []
    for name, belief in snapshot.beliefs.items():
        quantity = snapshot.quantities[name]
        title = quantity.plain_title or quantity.title
        if belief.health is Health.ABSENT:
            absent.append(quantity.title.lower())
        else:
            rows.append(Item(name, f"{title}: {_in_words(belief, quantity, snapshot.now)}"))
    return rows + plain_rows(
        absent=f"No sensor here for {', '.join(absent)}" if absent else None,
        lost=f"{count_of(snapshot.lost_events, 'reading')} lost in a burst" if snapshot.lost_events else None,
    )


def _in_words(belief: Belief[Value], quantity: Quantity, now: float) -> str:
    """Say what a belief means and how sure it is, followed by the model's figures."""
    if belief.value is None or belief.observed_at is None:
        return _WITHOUT_VALUE[belief.health]
    figure, meaning = quantity.in_words(belief.value), quantity.meaning(belief.value)
    trend = belief.trend if belief.trend != STEADY and not quantity.fades else None
    sureness = next(words for least, words in _SURENESS if belief.confidence >= least)
    term = f"{quantity.title.lower()} " if quantity.plain_title else ""
    age = now - belief.observed_at
    return joined(
        ", ".join(filter(None, (meaning or figure, trend, "out of date" if belief.stale else sureness))),
        *(f"conflict: {other.source} says {quantity.in_words(other.value)}" for other in belief.conflicts),
        _WITHOUT_VALUE[Health.SILENT] if belief.health is Health.SILENT else None,
        meaning and term + figure,
        f"confidence {belief.confidence:.2f}",
        ago_in_words(age) if age >= _FRESH_SECONDS else None,
    )


FEATURE = Machine
