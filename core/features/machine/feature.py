"""The machine's sensors, and the Beliefs submenu."""

from collections.abc import Iterator

from ...beliefs.evidence import Health
from ...engine.checks import Check, Verdict
from ...engine.feature import Feature, Json, parts_in
from ...engine.menu import Item, MenuRow
from ...engine.snapshot import Snapshot
from ..submenus import BELIEFS
from . import view

_SENSORS = (
    "heat",
    "system",
    "lid",
    "light",
    "presence",
)


class Machine(Feature):
    parts = tuple(parts_in(__package__, *_SENSORS))

    def rows(self, snapshot: Snapshot) -> Iterator[MenuRow]:
        yield MenuRow(Item(BELIEFS, "Beliefs"), view.details)

    def json(self, snapshot: Snapshot) -> Json:
        beliefs = {name: view.as_json(belief) for name, belief in snapshot.beliefs.items()}
        return {"beliefs": beliefs, "lost_events": snapshot.lost_events}

    def checks(self, status: Json) -> Iterator[Check]:
        for name, quantity in self.context.latest().quantities.items():
            subject, belief = f"Sensor for {quantity.title.lower()}", status["beliefs"].get(name, {})
            health = belief.get("health")
            if health == Health.LIVE and belief["value"] is None:
                yield Check(subject, Verdict.NOTE, "it answers, but has no reading")
            elif health == Health.LIVE:
                yield Check(subject, Verdict.OK, "live")
            elif health == Health.SILENT:
                yield Check(subject, Verdict.PROBLEM, "silent; check the device, or restart Tidelamp")
            else:
                none = (
                    "absent: this machine or desktop has none"
                    if health == Health.ABSENT
                    else "not heard from yet"
                )
                yield Check(subject, Verdict.NOTE, quantity.when_missing or none)


FEATURE = Machine
