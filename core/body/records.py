"""What must last, held until the next write. The queues are bounded, for a store that stays unwritable."""

import json
from collections import deque
from typing import NamedTuple

from ..features.battery.history import record_samples
from ..features.battery.sample import Sample
from ..features.cycle.awareness import FinishedCycle
from ..features.cycle.drive import TIMER
from ..features.cycle.ledger import append_group
from ..situation.authority import Decision
from ..situation.signals import Signal
from ..store.database import Store

_CAPACITY = 2000

NOTABLE, ACTED, WITHHELD, FAILED = "notable", "acted", "withheld", "failed"


class Entry(NamedTuple):
    """A row of the chronology. It carries its causes, so pruning older rows never breaks a trace."""

    time: float
    kind: str
    name: str
    text: str
    causes: tuple[str, ...] = ()


class Records:
    def __init__(self) -> None:
        self.samples: deque[Sample] = deque(maxlen=_CAPACITY)
        self.cycles: deque[tuple[int, int, int, str]] = deque(maxlen=_CAPACITY)
        self.finished_cycles: deque[tuple[float, FinishedCycle]] = deque(maxlen=_CAPACITY)
        self.coherence: deque[tuple[int, str, float, str]] = deque(maxlen=_CAPACITY)
        self.chronology: deque[Entry] = deque(maxlen=_CAPACITY)
        self.signals: deque[Signal] = deque(maxlen=_CAPACITY)

    @property
    def pressing(self) -> bool:
        """Whether a crash now would repeat a notification or set the clock back.

        Cycles that the battery drove can wait: the next start counts them again from the saved charge.
        """
        return bool(self.signals) or any(driver == TIMER for *_, driver in self.cycles) or self._decided()

    def _decided(self) -> bool:
        return any(entry.kind != NOTABLE for entry in self.chronology)

    def write(self, store: Store) -> None:
        """All but the signals, which go with the situation's checkpoint."""
        with store.transaction() as connection:
            record_samples(store, self.samples)
            connection.executemany(
                "INSERT INTO cycles (time, lap, cycle, driver) VALUES (?, ?, ?, ?)", self.cycles
            )
            for time, finished in self.finished_cycles:
                append_group(store, time, "cycle", finished.cycle.hex, finished.trits)
            connection.executemany(
                "INSERT OR IGNORE INTO coherence_samples VALUES (?, ?, ?, ?)", self.coherence
            )
            connection.executemany(
                "INSERT INTO chronology (time, kind, name, text, causes) VALUES (?, ?, ?, ?, ?)",
                [(*entry[:4], json.dumps(entry.causes)) for entry in self.chronology],
            )


def read_chronology(store: Store, kinds: tuple[str, ...], limit: int) -> list[Entry]:
    """The latest entries of those kinds, newest first."""
    rows = store.query(
        f"SELECT time, kind, name, text, causes FROM chronology WHERE kind IN ({', '.join('?' * len(kinds))})"
        " ORDER BY id DESC LIMIT ?",
        (*kinds, limit),
    )
    return [
        Entry(time, kind, name, text, tuple(json.loads(causes))) for time, kind, name, text, causes in rows
    ]


def entry_for(decision: Decision, now: float) -> Entry:
    plan, causes = decision.intention.plan, decision.intention.causes
    if not decision.granted:
        verdict = f"It was {'postponed' if decision.postponed else 'withheld'} because {decision.reason}."
        return Entry(now, WITHHELD, plan.action, f"Did not {plan.aim}.", (verdict, *causes))
    shown = f": “{decision.notice.title}”" if decision.notice else ""
    verdict = f"It was allowed because {decision.reason}."
    return Entry(now, ACTED, plan.action, f"Decided to {plan.aim}{shown}.", (verdict, *causes))
