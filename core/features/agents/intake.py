"""Moves the spool's entries into the store exactly once, and keeps the daily totals that they add up to.

Each entry gets its project here. The hook only says in which folder something happened, because it has no
time to read the list of projects. A day is the local one at the time of the work, so it keeps its date after
a change of time zone.
"""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from ...activity.kinds import Activity, Kind, Outcome, Work
from ...activity.spool import Spool
from ...agents.events import RATE_LIMIT, EventKind
from ...agents.reports import AgentEvent, Usage
from ...formats.times import HOUR, local_day, seconds_by_day
from ...migrations.spool import as_json_lines
from ...store.database import BAD_DATA_ERRORS, Store
from ...system.folders import Folders
from ..cycle.ledger import append_group
from ..workspaces.moves import Move
from ..workspaces.paths import as_unicode, is_folder, name_of
from ..workspaces.registry import Workspaces
from ..workspaces.workspace import Workspace
from .limits import Limits, load_limits, note_refusal, report_limit, save_limits
from .sessions import WORKING_SECONDS, RunState, Session, Sessions, load_sessions, save_sessions
from .turns import TrackedActivity, apply_event, apply_usage, triad_for

SpoolEntry = Activity | AgentEvent | Usage

REMEMBERED_GIT_IDS = 1000

_ENTRY_TYPES = {"Activity": Activity, "AgentEvent": AgentEvent, "Usage": Usage}
_LAST_DATE = 4_102_444_800  # The year 2100. An entry dated later is dated now.
_LONGEST_SILENT_WORK = 2 * HOUR  # In a longer silence the machine has more likely slept.
_DRAINED_KEY, _GIT_IDS_KEY, _MOVES_KEY = "spool_drained", "git_ids", "moves_followed"
_COLUMNS = "time, kind, name, project, agent, session, outcome, work, amount"  # An activity's first fields.


class ProjectDay(NamedTuple):
    """A row of `project_days`. Runs that work at the same time each add their `agent_seconds`."""

    day: str
    path: str
    name: str
    agent: str  # Empty for commits.
    agent_seconds: float = 0
    tool_calls: int = 0
    edits: int = 0
    reads: int = 0
    failures: int = 0
    commits: int = 0


def drain(folders: Folders, store: Store, now: float, cycle_hex: str) -> None:
    """Take in all that waits. A store that cannot be written raises `StoreError`, and the spool stays.

    A sealed file's name is saved in the same transaction as its contents. So neither a second process nor
    a crash before the file is removed can take it in twice.
    """
    spool, workspaces = Spool(folders.data), Workspaces(folders)
    follow_moves(workspaces, store)
    if not spool.has_waiting():
        return
    with store.transaction():  # If the store cannot be written, the spool is not cut into many small files.
        spool.seal()
    for name in spool.sealed_names():  # Each has a transaction, so that a backlog does not hold the store.
        with store.transaction():
            sealed = spool.sealed_names()
            drained = [each for each in store.load_state(_DRAINED_KEY) or () if each in sealed]
            if name not in drained:
                entries = _parse(spool.read(name), now)
                take_in(store, with_projects(workspaces, store, entries), now, cycle_hex)
                store.save_state(_DRAINED_KEY, [*drained, name])
        spool.remove(name)


def take_in(store: Store, entries: Iterable[SpoolEntry], now: float, cycle_hex: str) -> None:
    """Apply the entries to the sessions and limits, and store and count the activities that result."""
    with store.transaction():
        sessions, limits = load_sessions(store), load_limits(store)
        for entry in entries:
            for activity, triad in _apply(store, sessions, limits, entry):
                store.query(f"INSERT INTO activity ({_COLUMNS}) VALUES (?,?,?,?,?,?,?,?,?)", activity[:9])
                count_activity(store, activity.repository, activity)
                if triad:
                    append_group(store, activity.time, activity.agent, cycle_hex, triad)
        save_sessions(store, sessions, now)
        save_limits(store, limits)


def with_projects(
    workspaces: Workspaces, store: Store, entries: Iterable[SpoolEntry]
) -> Iterator[SpoolEntry]:
    """Yield the entries with their project's path and name. Outside any project they stay as they are."""
    projects: dict[tuple[str, str], Workspace | None] = {}
    for entry in entries:
        if isinstance(entry, Usage) or not entry.repository:
            yield entry
            continue
        place = entry.folder or entry.repository, entry.repository
        if place not in projects:
            here, main = (workspaces.path_now(Path(each), entry.time) for each in place)
            # A work tree may have been deleted since, and then only its repository tells whose it was.
            is_there = here.is_relative_to(main) or is_folder(here)
            projects[place] = workspaces.project_of(here if is_there else main)
            follow_moves(workspaces, store)
        if project := projects[place]:
            if isinstance(entry, AgentEvent):
                workspaces.remember(project, for_pulse=False)
            entry = entry._replace(project=name_of(project.path), repository=as_unicode(project.path))
        yield entry


def _parse(lines: list[bytes], now: float) -> Iterator[SpoolEntry]:
    """Yield the entries. A line that is damaged, or that a later Tidelamp wrote, is skipped."""
    for line in as_json_lines(lines):
        with suppress(*BAD_DATA_ERRORS, RecursionError):
            fields = msgspec.json.decode(line)
            kind = _ENTRY_TYPES[fields["type"]]
            given = kind._field_defaults | fields
            entry = msgspec.convert([given[name] for name in kind._fields], kind, strict=False)
            if isinstance(entry, Activity) and not 0 <= entry.amount < 2**31:
                continue  # The store might refuse it, and with it the whole spool.
            yield entry if 0 <= entry.time < _LAST_DATE else entry._replace(time=now)


def _apply(store: Store, sessions: Sessions, limits: Limits, entry: SpoolEntry) -> list[TrackedActivity]:
    if isinstance(entry, AgentEvent):
        if session := sessions.get((entry.agent, entry.session)):
            _count_working_time(store, session, entry)
        if entry.what is EventKind.TURN_FAILED and entry.error == RATE_LIMIT:
            note_refusal(limits, entry.agent, entry.account, entry.time)
        return apply_event(sessions, entry)
    if isinstance(entry, Usage):
        is_fresh = apply_usage(sessions, entry)
        for report in (each for each in entry.limits if each.minutes):
            report_limit(limits, entry, report, is_fresh=is_fresh)
        return []
    if entry.kind in (Kind.COMMIT, Kind.CONFLICT) and entry.session:
        # The git hook and the watch both see a commit, and a restarted watch sees it again.
        seen: list[str] = store.load_state(_GIT_IDS_KEY) or []
        if entry.session in seen:
            return []
        store.save_state(_GIT_IDS_KEY, [*seen, entry.session][-REMEMBERED_GIT_IDS:])
    return [TrackedActivity(entry, triad_for(entry.outcome) if entry.kind is Kind.TOOL else ())]


def _count_working_time(store: Store, session: Session, event: AgentEvent) -> None:
    """Count the work since the last event. A long silence counts only if the same turn goes on after it."""
    begins_anew = event.what in (EventKind.PROMPTED, EventKind.SESSION_BEGAN, EventKind.SESSION_ENDED)
    # With no process to watch, only the end of a call shows that the agent was there all the while.
    was_there = session.pid or event.what in (EventKind.CALL_SUCCEEDED, EventKind.CALL_FAILED)
    longest = _LONGEST_SILENT_WORK if was_there and not begins_anew else WORKING_SECONDS
    was_working = session.state is RunState.WORKING and event.time - session.last_event < longest
    if was_working and event.what not in (EventKind.VISITED, EventKind.DISMISSED):
        place = session if session.repository else event
        name = place.project or event.project
        count_time(store, place.repository, name, event.agent, session.last_event, event.time)


def count_activity(store: Store, path: str, activity: Activity) -> None:
    """Add an activity to the totals of its project and of all. A call that did not succeed did no work."""
    work = activity.work if activity.outcome == Outcome.OK else Work.NEITHER
    made, read = work == Work.GENERATIVE, work == Work.CONSUMPTIVE
    is_call, is_commit = activity.kind == Kind.TOOL, activity.kind == Kind.COMMIT
    day, failed = local_day(activity.time), is_call and activity.outcome == Outcome.FAILED
    counts = {"tool_calls": is_call, "failures": failed, "commits": is_commit}
    if is_call or is_commit:
        totals = ProjectDay(day, path, activity.project, activity.agent, **counts)
        add_to_project(store, totals._replace(edits=is_call and made, reads=is_call and read))
    if is_call or is_commit or made or read:
        row = {"day": day, "generative": made, "consumptive": read, **counts}
        store.query(_adding("work_days", row, key=("day",)), [*row.values()])


def count_time(store: Store, path: str, name: str, agent: str, start: float, end: float) -> None:
    for day, seconds in seconds_by_day(start, end):
        add_to_project(store, ProjectDay(day, path, name, agent, seconds))


def add_to_project(store: Store, day: ProjectDay) -> None:
    store.query(_ADD_TO_PROJECT, day)


def _adding(table: str, columns: Collection[str], key: tuple[str, ...]) -> str:
    """Return the SQL that inserts a row, or adds its numbers to the row that has the same `key`."""
    sums = ", ".join(f"{name} = {name} + excluded.{name}" for name in columns if name not in key)
    insert = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
    return f"{insert} ON CONFLICT ({', '.join(key)}) DO UPDATE SET {sums}"


_ADD_TO_PROJECT = _adding("project_days", ProjectDay._fields, key=("day", "path", "name", "agent"))


def project_days(store: Store, first_day: str) -> list[ProjectDay]:
    """Return the totals from that day on, oldest first. They lack what is still in the spool."""
    rows = store.query("SELECT * FROM project_days WHERE day >= ? ORDER BY 1, 2, 3, 4", (first_day,))
    return [ProjectDay(*row) for row in rows]


def activities_after(store: Store, row_id: int, limit: int = -1) -> list[tuple[int, Activity]]:
    """Return the activities after a row, oldest first and each with its id. Of too many, the latest."""
    newest_first = f"SELECT id, {_COLUMNS} FROM activity WHERE id > ? ORDER BY id DESC LIMIT ?"
    rows = reversed(store.query(newest_first, (row_id, limit)))
    return [(number, msgspec.convert(columns, Activity)) for number, *columns in rows]


def replay(store: Store, since: float = 0) -> Iterator[tuple[Activity, float]]:
    """Yield each stored activity, with the start of the agent's work that it ends, or else its own time."""
    working_at: dict[tuple[str, str], float] = {}
    for row in store.stream(f"SELECT {_COLUMNS} FROM activity WHERE time >= ? ORDER BY id", (since,)):
        each = Activity(*row)
        before = working_at.pop((each.agent, each.session), None)
        longest = _LONGEST_SILENT_WORK if each.kind == Kind.TOOL else WORKING_SECONDS
        yield each, before if before and each.time - before < longest else each.time
        goes_on = each.name == RunState.WORKING if each.kind == Kind.STATE else before
        if goes_on:
            working_at[each.agent, each.session] = each.time


def follow_moves(workspaces: Workspaces, store: Store) -> None:
    """File what is stored under a moved project's old path under its new one, once for each move."""
    if not (moves := workspaces.moves()) or moves[-1].time in (store.load_state(_MOVES_KEY) or ()):
        return
    with store.transaction():
        followed = store.load_state(_MOVES_KEY) or ()
        for move in (each for each in moves if each.time not in followed):
            _follow_move(store, move)
        store.save_state(_MOVES_KEY, [move.time for move in moves])


def _follow_move(store: Store, move: Move) -> None:
    """Give a moved project its earlier days, which keep their names. One with no path is found by name."""
    for day in project_days(store, ""):
        if Path(day.path).is_relative_to(move.old) or (not day.path and day.name == move.old.name):
            key = day.day, day.path, day.name, day.agent
            store.query("DELETE FROM project_days WHERE (day, path, name, agent) = (?, ?, ?, ?)", key)
            moved = move.applied_to(Path(day.path)) if day.path else move.new
            add_to_project(store, day._replace(path=as_unicode(moved)))
    for (path,) in store.query("SELECT DISTINCT workspace FROM coherence_samples"):
        paths = as_unicode(move.applied_to(Path(path))), path
        store.query("UPDATE OR IGNORE coherence_samples SET workspace = ? WHERE workspace = ?", paths)
