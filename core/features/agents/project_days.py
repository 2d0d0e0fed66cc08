"""Each project's daily totals, kept for good. `schema.PROJECT_DAYS` tells the table's shape."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...activity.kinds import Activity, Kind, Outcome, Work
from ...formats.times import local_day, seconds_by_day
from ...migrations.store import fill_project_days
from ...store.database import Store
from ...store.schema import MIGRATIONS
from ..workspaces.known import Move
from ..workspaces.stored_paths import as_unicode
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


_ADD = f"""INSERT INTO project_days VALUES ({", ".join("?" * len(ProjectDay._fields))})
    ON CONFLICT (day, path, name, agent)
    DO UPDATE SET {", ".join(f"{total} = {total} + excluded.{total}" for total in ProjectDay._fields[4:])}"""


def work_counts(activity: Activity) -> tuple[bool, ...]:
    """Whether it made, read, was a call, a failed call, a commit. A call that did not succeed did no work."""
    done = activity.work if activity.outcome == Outcome.OK else Work.NEITHER
    is_call = activity.kind == Kind.TOOL
    failed = is_call and activity.outcome == Outcome.FAILED
    return done == Work.GENERATIVE, done == Work.CONSUMPTIVE, is_call, failed, activity.kind == Kind.COMMIT


def count_activity(store: Store, path: str, activity: Activity) -> None:
    made, read, is_call, failed, is_commit = work_counts(activity)
    if is_call or is_commit:
        key = local_day(activity.time), path, activity.project, activity.agent
        store.query(_ADD, (*key, 0, is_call, is_call and made, is_call and read, failed, is_commit))


def count_time(store: Store, path: str, name: str, agent: str, start: float, end: float) -> None:
    for day, seconds in seconds_by_day(start, end):
        store.query(_ADD, (day, path, name, agent, seconds, 0, 0, 0, 0, 0))


def move_totals(store: Store, move: Move) -> None:
    """Add the totals under the old path to the new one's. Each day keeps the name that it had then."""
    for day in project_days(store, ""):
        # The first release stored only names.
        if Path(day.path).is_relative_to(move.old) or (not day.path and day.name == move.old.name):
            moved = move.applied_to(Path(day.path)) if day.path else move.new
            store.query("DELETE FROM project_days WHERE (day, path, name, agent) = (?, ?, ?, ?)", day[:4])
            store.query(_ADD, day._replace(path=as_unicode(moved)))


def project_days(store: Store, first_day: str) -> list[ProjectDay]:
    """Oldest first. Drain the spool before."""
    ensure_table(store)
    rows = store.query("SELECT * FROM project_days WHERE day >= ? ORDER BY 1, 2, 3, 4", (first_day,))
    return [ProjectDay(*row) for row in rows]


def ensure_table(store: Store) -> None:
    """Make the table if it was dropped. This goes with its last caller."""
    with store.transaction() as connection:
        if not store.query("SELECT 1 FROM sqlite_master WHERE name = 'project_days'"):
            connection.execute(str(MIGRATIONS[1][0]))
            fill_project_days(connection)


def replay(store: Store, since: float = 0) -> Iterator[tuple[Activity, float]]:
    """Each stored activity, with the start of the agent's work that it ends, or else its own time."""
    working_at: dict[tuple[str, str], float] = {}
    rows = f"SELECT {', '.join(Activity._fields)} FROM activity WHERE time >= ? ORDER BY id"
    for each in map(Activity._make, store.stream(rows, (since,))):
        before = working_at.pop((each.agent, each.session), None)
        yield each, before if before and each.time - before < WORKING_SECONDS else each.time
        if each.name == RunState.WORKING if each.kind == Kind.STATE else before:
            working_at[each.agent, each.session] = each.time
