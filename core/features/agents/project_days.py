"""Each project's daily totals, kept for good. `schema.PROJECT_DAYS` tells the table's shape."""

from datetime import date, datetime, timedelta
from typing import NamedTuple

from ...activity.kinds import Kind
from ...store.database import Store
from ...store.schema import PROJECT_DAYS
from ...times import local_day
from .sessions import WORKING_SECONDS, RunState


class ProjectDay(NamedTuple):
    day: str
    path: str
    name: str
    agent_seconds: float
    tool_calls: int
    commits: int


class Tally:
    """Sums in memory, so that a backlog costs one write for each project and day."""

    def __init__(self) -> None:
        self._totals: dict[tuple[str, str, str], list[float]] = {}

    def count(self, path: str, name: str, time: float, kind: str) -> None:
        if kind in (Kind.TOOL, Kind.COMMIT):
            self._of(time, path, name)[1 if kind == Kind.TOOL else 2] += 1

    def worked(self, path: str, name: str, start: float, end: float) -> None:
        while start < end:
            tomorrow = date.fromtimestamp(start) + timedelta(days=1)
            midnight = datetime.combine(tomorrow, datetime.min.time()).timestamp()
            until = midnight if start < midnight < end else end
            self._of(start, path, name)[0] += until - start
            start = until

    def save(self, store: Store) -> None:
        with store.transaction() as connection:
            connection.executemany(
                """INSERT INTO project_days VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (day, path, name)
                DO UPDATE SET agent_seconds = agent_seconds + excluded.agent_seconds,
                    tool_calls = tool_calls + excluded.tool_calls, commits = commits + excluded.commits""",
                [(*key, *totals) for key, totals in self._totals.items()],
            )

    def _of(self, time: float, path: str, name: str) -> list[float]:
        return self._totals.setdefault((local_day(time), path, name), [0, 0, 0])


def project_days(store: Store, first_day: str) -> list[ProjectDay]:
    """Oldest first. Drain the spool before."""
    ensure_table(store)
    rows = store.query("SELECT * FROM project_days WHERE day >= ? ORDER BY day, path, name", (first_day,))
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
        tally, working_at = Tally(), dict[tuple[str, str], float]()
        rows = store.stream("SELECT time, kind, name, project, agent, session FROM activity ORDER BY id")
        for time, kind, name, project, agent, session in rows:
            tally.count("", project, time, kind)
            before = working_at.pop((agent, session), None)
            if before and time - before < WORKING_SECONDS:
                tally.worked("", project, before, time)
            if name == RunState.WORKING if kind == Kind.STATE else before:
                working_at[agent, session] = time
        tally.save(store)
