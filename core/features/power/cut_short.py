"""For `why`: a hold whose end a killed tray could not record."""

from collections.abc import Iterable, Iterator

from ...engine.chronology import ACTED, FAILED, ChronologyEntry
from ...engine.report import Json
from .state import AWAKE, SAVER

_CUT_SHORT = "It ended with Tidelamp, which was killed or lost power before it could record that."


def with_unrecorded_ends(
    newest_first: Iterable[ChronologyEntry], power: Json, held_at: float
) -> Iterator[ChronologyEntry]:
    """`power` is that key of the tray's status at the time `held_at`, and is empty without a tray."""
    accounted_for = {name for name, hold in power.items() if hold.get("wanted") and not hold["obstacle"]}
    for entry in newest_first:
        if entry.name in (AWAKE, SAVER) and entry.kind in (ACTED, FAILED):
            if not entry.text.startswith("Decided"):
                accounted_for.add(entry.name)
            elif entry.name in accounted_for:
                accounted_for.remove(entry.name)
            elif entry.time < held_at:
                entry = entry._replace(causes=(*entry.causes, _CUT_SHORT))
        yield entry
