"""Every belief, in words and in JSON."""

from ...beliefs.belief import Belief
from ...beliefs.evidence import Health, Value
from ...beliefs.quantity import Quantity
from ...beliefs.trend import STEADY
from ...engine.feature import Json
from ...engine.menu import Item, joined, plain_rows
from ...engine.snapshot import Snapshot
from ...engine.view import figures
from ...formats.text import count_of
from ...formats.times import ago_in_words, iso_or_none

_FRESH_SECONDS = 120
_SURENESS = ((0.95, "sure"), (0.7, "fairly sure"), (0.4, "not sure"), (0, "doubtful"))
_WITHOUT_VALUE = {
    Health.UNKNOWN: "not heard from yet",
    Health.LIVE: "nothing to report",
    Health.SILENT: "its source is silent",
}


def details(snapshot: Snapshot) -> list[Item]:
    rows: list[Item] = []
    absent: list[str] = []
    for name, belief in snapshot.beliefs.items():
        quantity = snapshot.quantities[name]
        title = quantity.plain_title or quantity.title
        if belief.health is Health.ABSENT:
            absent.append(quantity.title.lower())
        else:
            rows.append(Item(name, f"{title}: {_belief_line(belief, quantity, snapshot.now)}"))
    lost = snapshot.lost_events
    return rows + plain_rows(
        absent=f"No sensor here for {', '.join(absent)}" if absent else None,
        lost=f"{count_of(lost, 'reading')} lost in a burst" if lost else None,
    )


def as_json(belief: Belief[Value]) -> Json:
    return figures(belief._asdict()) | {
        "observed_at": iso_or_none(belief.observed_at),
        "sources": list(belief.sources),
        "conflicts": [figures(conflict._asdict()) for conflict in belief.conflicts],
    }


def _belief_line(belief: Belief[Value], quantity: Quantity, now: float) -> str:
    """What it means and how sure that is, and then the model's figures."""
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
