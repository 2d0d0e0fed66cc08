"""Every belief, in words and in JSON."""

from ...beliefs.belief import Belief
from ...beliefs.evidence import Health, Value
from ...beliefs.quantity import Quantity
from ...engine.feature import Json
from ...engine.menu import Item, joined, plain_rows
from ...engine.snapshot import Snapshot
from ...engine.view import figures
from ...text import count_of
from ...times import ago_in_words, iso_or_none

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
        if belief.health is Health.ABSENT:
            absent.append(quantity.title.lower())
        else:
            rows.append(Item(name, f"{quantity.title}: {_belief_line(belief, quantity, snapshot.now)}"))
    lost = snapshot.lost_events
    return rows + plain_rows(
        absent=f"No source here for {', '.join(absent)}" if absent else None,
        lost=f"{count_of(lost, 'reading')} lost in a burst" if lost else None,
    )


def as_json(belief: Belief[Value]) -> Json:
    return figures(belief._asdict()) | {
        "observed_at": iso_or_none(belief.observed_at),
        "sources": list(belief.sources),
        "conflicts": [figures(conflict._asdict()) for conflict in belief.conflicts],
    }


def _belief_line(belief: Belief[Value], quantity: Quantity, now: float) -> str:
    if belief.value is None or belief.observed_at is None:
        return _WITHOUT_VALUE[belief.health]
    return joined(
        quantity.in_words(belief.value),
        f"confidence {belief.confidence:.2f}",
        belief.trend,
        ago_in_words(now - belief.observed_at),
        "stale" if belief.stale else None,
        _WITHOUT_VALUE[Health.SILENT] if belief.health is Health.SILENT else None,
        *(f"conflict: {other.source} says {quantity.in_words(other.value)}" for other in belief.conflicts),
    )
