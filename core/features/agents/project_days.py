"""Each project's daily totals, kept for good. `schema.PROJECT_DAYS` tells the table's shape."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ...activity.kinds import Activity, Kind, Outcome, Work
from ...local_days import seconds_by_day
from ...store.database import Store
from ...store.schema import PROJECT_DAYS
from ...times import local_day
from .sessions import WORKING_SECONDS, RunState


class ProjectDay(NamedTuple):
    day: str
    path: str
    name: str
    agent: str  # empty for commits
    agent_seconds: float
    tool_calls: int
    edits: int
    reads: int
    failures: int
    commits: int


_TOTALS = ProjectDay._fields[4:]
_ADD = f"""INSERT INTO project_days VALUES ({", ".join("?" * len(ProjectDay._fields))})
    ON CONFLICT (day, path, name, agent)
    DO UPDATE SET {", ".join(f"{total} = {total} + excluded.{total}" for total in _TOTALS)}"""
_TOTAL_OF_WORK = {Work.GENERATIVE: "edits", Work.CONSUMPTIVE: "reads"}


class Tally:
    """Sums in memory, so that a backlog costs one write for each project and day."""

    def __init__(self) -> None:
        self._totals = defaultdict[tuple[str, str, str, str], defaultdict[str, float]](
            lambda: defaultdict(int)
        )

    def count(self, path: str, activity: Activity) -> None:
        if activity.kind not in (Kind.TOOL, Kind.COMMIT):
            return
        totals = self._totals[local_day(activity.time), path, activity.project, activity.agent]
        if activity.kind == Kind.COMMIT:
            totals["commits"] += 1
            return
        totals["tool_calls"] += 1
        if activity.outcome == Outcome.FAILED:
            totals["failures"] += 1
        elif activity.outcome == Outcome.OK and activity.work in _TOTAL_OF_WORK:
            totals[_TOTAL_OF_WORK[activity.work]] += 1

    def worked(self, path: str, name: str, agent: str, start: float, end: float) -> None:
        for day, seconds in seconds_by_day(start, end):
            self._totals[day, path, name, agent]["agent_seconds"] += seconds

    def save(self, store: Store) -> None:
        rows = [(*key, *(totals[name] for name in _TOTALS)) for key, totals in self._totals.items()]
        with store.transaction() as connection:
            connection.executemany(_ADD, rows)


def project_days(store: Store, first_day: str) -> list[ProjectDay]:
    """Oldest first. Drain the spool before."""
    ensure_table(store)
    rows = store.query("SELECT * FROM project_days WHERE day >= ? ORDER BY 1, 2, 3, 4", (first_day,))
    return [ProjectDay(*row) for row in rows]


def ensure_table(store: Store) -> None:
    """A new table is filled from the activities that are still stored, which have names but no paths."""
    exists = "SELECT 1 FROM sqlite_master WHERE name = 'project_days'"
    if store.query(exists):
        return
    with store.transaction() as connection:
        if store.query(exists):  # another process got here first
            return
        connection.execute(PROJECT_DAYS)
        tally = Tally()
        for each, began in replay(store):
            tally.count("", each)
            tally.worked("", each.project, each.agent, began, each.time)
        tally.save(store)


def replay(store: Store, since: float = 0) -> Iterator[tuple[Activity, float]]:
    """Each stored activity, with the start of the agent's work that it ends, or else its own time."""
    working_at: dict[tuple[str, str], float] = {}
    rows = f"SELECT {', '.join(Activity._fields)} FROM activity WHERE time >= ? ORDER BY id"
    for each in map(Activity._make, store.stream(rows, (since,))):
        before = working_at.pop((each.agent, each.session), None)
        yield each, before if before and each.time - before < WORKING_SECONDS else each.time
        if each.name == RunState.WORKING if each.kind == Kind.STATE else before:
            working_at[each.agent, each.session] = each.time
