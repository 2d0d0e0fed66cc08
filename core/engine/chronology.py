"""What happened and why. It listens on the bus for notable events and decisions, and keeps each as a row."""

import json
from functools import partial
from typing import NamedTuple

from ..beliefs.bus import Bus
from ..beliefs.notable import NOTABLE, NotableEvent
from ..store.database import Store
from .alerts import Alert
from .authority import Decision
from .storage import Storage

ACTED, WITHHELD, FAILED = "acted", "withheld", "failed"  # with `NOTABLE`, the kinds of row
DECIDED = "decided"  # the topic of decisions on the bus
BURST = 4096  # room for every reminder coming due at once


class ChronologyEntry(NamedTuple):
    """It carries its causes, so pruning older rows never breaks a trace."""

    time: float
    kind: str
    name: str
    text: str
    causes: tuple[str, ...] = ()
    begins: bool = False  # it records that something was granted, such as the start of a hold


class Chronology:
    def __init__(self, bus: Bus, storage: Storage) -> None:
        self._inbox = bus.subscribe(BURST, topics=(NOTABLE, DECIDED))
        self._storage = storage

    def catch_up(self) -> None:
        for event in self._inbox.take()[0]:
            now, told = event.at.wall, event.value
            if isinstance(told, Decision):
                self.add(_entry_for(told, now))
            elif isinstance(told, NotableEvent) and told.text:
                self.add(ChronologyEntry(now, NOTABLE, told.name, told.text, told.causes))

    def add(self, entry: ChronologyEntry) -> None:
        self._storage.write_later(partial(_insert, entry))
        if entry.kind != NOTABLE:
            self._storage.save_soon()


def read_chronology(store: Store, kinds: tuple[str, ...], limit: int) -> list[ChronologyEntry]:
    """The latest entries of those kinds, newest first."""
    rows = store.query(
        f"SELECT time, kind, name, text, causes FROM chronology WHERE kind IN ({', '.join('?' * len(kinds))})"
        " ORDER BY id DESC LIMIT ?",
        (*kinds, limit),
    )
    return [
        ChronologyEntry(*row[:4], causes=tuple(json.loads(row[4])), begins=row[3].startswith("Decided"))
        for row in rows
    ]


def _insert(entry: ChronologyEntry, store: Store) -> None:
    insert = "INSERT INTO chronology (time, kind, name, text, causes) VALUES (?, ?, ?, ?, ?)"
    store.query(insert, (*entry[:4], json.dumps(entry.causes)))


def _entry_for(decision: Decision, now: float) -> ChronologyEntry:
    subject, _, causes = decision.intention
    if decision.stops and isinstance(subject, Alert):
        kind, text, verdict = NOTABLE, f"Withdrew the notification that was to {subject.aim}.", "went"
    elif decision.stops:
        kind, text, verdict = ACTED, f"Ceased to {subject.aim}.", "ended"
    elif decision.granted:
        shown = f": “{decision.notice.title}”" if decision.notice else ""
        kind, text, verdict = ACTED, f"Decided to {subject.aim}{shown}.", "was allowed"
    else:
        kind, text = WITHHELD, f"Did not {subject.aim}."
        verdict = "was postponed" if decision.postponed else "was withheld"
    return ChronologyEntry(
        now, kind, subject.name, text, (f"It {verdict} because {decision.reason}.", *causes)
    )
