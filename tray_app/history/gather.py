"""Brings the store and the journals up to date before the page, an export or the recap reads them."""

import re

from ...core.errors import InputError, TidelampError, describe
from ...core.features.agents.intake import drain
from ...core.features.cycle.chain import cycle_hex
from ...core.features.journal.pulses import flush_queue
from ...core.features.recap.gathering import Recap, gather_recap
from ...core.features.workspaces.workspace import Workspace
from ...core.formats.times import DAY, WEEKDAYS, index_of_name, start_of_day
from ...core.formats.typed_times import Direction, parse_time
from ...core.store.database import Store, StoreError
from ...core.system.folders import Folders
from ..service.client import ask

_PATIENCE_SECONDS = 2


def gather(folders: Folders, store: Store, now: float) -> list[str]:
    """Take in what a running tray holds and what was spooled without one. Return any problems."""
    problems = [store.notice] if store.notice else []
    flush_queue(folders)
    try:
        ask(folders, {"do": "flush"})
        drain(folders, store, now, cycle_hex(_last_cycle(store)))
    except (TidelampError, OSError) as error:
        problems.append(f"the latest events are left out: {describe(error)}")
    return problems


def _last_cycle(store: Store) -> int:
    rows = store.query("SELECT cycle FROM cycles ORDER BY id DESC LIMIT 1")
    return rows[0][0] if rows else 0


def current_recap(
    folders: Folders,
    now: float,
    since: str | None,
    only: Workspace | None,
    here: Workspace | None = None,
    until: str | None = None,
    with_inner: bool = False,
) -> Recap:
    """Return the recap for the command or for an agent. If the store cannot be read, it lacks the hours."""
    start, end = (None if each is None else parse_time(each, now, Direction.PAST) for each in (since, until))
    # A day that is named without a time of day is included, as in "until friday".
    if end and end == start_of_day(end) and not re.search(r":|\d ?am|night", f"{until}".lower()):
        end = start_of_day(end + 1.5 * DAY)  # the next midnight, however long the day is
    if start is not None and end is not None and end <= start:
        if index_of_name(f"{since}".lower(), WEEKDAYS) is None:
            raise InputError("--until must come after --since; swap them, or name a later end")
        start = parse_time(f"{since}", end - 1, Direction.PAST)  # "monday" is the one before "friday"
    period = start, None if end is None or end >= now else end
    try:
        with Store(folders.database, patience_seconds=_PATIENCE_SECONDS) as store:
            problems = gather(folders, store, now)
            recap = gather_recap(folders, store, now, period, only, here, with_inner=with_inner)
    except StoreError as error:
        problems = [f"agents' hours are left out: {describe(error)}"]
        recap = gather_recap(folders, None, now, period, only, here, with_inner=with_inner)
    return recap._replace(problems=problems + recap.problems)
