"""Brings the store and the journals up to date before they are read."""

from ...core.errors import TidelampError, describe
from ...core.features.agents.intake import drain
from ...core.features.cycle.colours import cycle_hex
from ...core.features.journal.landing import land_waiting_pulses
from ...core.store.database import Store
from ...core.system.folders import Folders
from ..service.client import ask


def gather(folders: Folders, store: Store, now: float) -> list[str]:
    """Take in what a running tray holds and what was spooled without one. Returns any problems."""
    problems = [store.notice] if store.notice else []
    land_waiting_pulses(folders)
    try:
        ask(folders, {"do": "flush"})
        drain(folders, store, now, cycle_hex(_last_cycle(store)))
    except (TidelampError, OSError) as error:
        problems.append(f"the latest events are left out: {describe(error)}")
    return problems


def _last_cycle(store: Store) -> int:
    rows = store.query("SELECT cycle FROM cycles ORDER BY id DESC LIMIT 1")
    return rows[0][0] if rows else 0
