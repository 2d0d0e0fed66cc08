"""An agent, or something that it left behind, keeps a core busy after its turn. It is never stopped."""

from ...beliefs.notable import NotableEvent
from ...engine.alerts import Alert, Details, Notice
from ...engine.menu import Action
from ...engine.snapshot import Snapshot
from ...store.settings import Setting
from .state import DrainState
from .watch import Runaway
from .wording import runaway_in_words

_FOUND = "a runaway was found"
_MOST_LINES = 3

SWITCH = Setting(
    "alerts.runaway",
    True,
    "An agent, or something it left behind, keeps a core busy for ten minutes after its turn.",
    "An agent stays busy after its turn",
    "Alerts",
)


def runaway_found(runaway: Runaway) -> NotableEvent:
    method = "Its processes' own counts of processor time were read about once a minute since then."
    return NotableEvent(_FOUND, runaway_in_words(runaway), (str(runaway.owner.pid),), (method,))


def _notice(snapshot: Snapshot, details: Details) -> Notice:
    """It replaces the last one, so it names the others too."""
    runaways = sorted(snapshot.of(DrainState).runaways, key=lambda each: str(each.owner.pid) not in details)
    body = "\n".join([*map(runaway_in_words, runaways[:_MOST_LINES]), "Tidelamp stops nothing by itself."])
    step = (Action("go", runaways[0].run_id), "Go there") if runaways[0].run_id else (None, "")
    return Notice("Still busy after an agent's turn", body, *step)


def _stands(snapshot: Snapshot, details: Details) -> bool:
    return any(str(each.owner.pid) in details for each in snapshot.of(DrainState).runaways)


PARTS = (
    SWITCH,
    Alert(
        "warn_runaway", "warn of a runaway", notice=_notice, switch=SWITCH, occasion=_FOUND, stands=_stands
    ),
)
