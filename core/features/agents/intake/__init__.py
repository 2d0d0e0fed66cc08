"""Moves the spool into the store, exactly once, and reads the activities back."""

from collections.abc import Iterable, Iterator

from ....activity import line_names
from ....activity.kinds import Activity, Commit, Kind
from ....activity.spool_files import SpoolFiles
from ....formats.times import HOUR, MINUTE, local_day
from ....store.database import Store
from ....system.folders import Folders
from ...cycle.ledger import append_group
from ...workspaces.workspaces import Workspaces
from ..limits import Limits, load_limits
from ..project_days import count_activity, count_time, ensure_table, work_counts
from ..runs import Runs, load_runs
from ..sessions import WORKING_SECONDS, RunState, Session
from ..spool_entries import (
    AgentEvent,
    BackgroundList,
    LimitReport,
    RunDetails,
    SpoolEntry,
    Usage,
    parse_activity,
    parse_entry,
)
from .applying import apply_background, apply_details, apply_event, apply_usage
from .placing import follow_moves, with_projects
from .turns import TrackedActivity, triad_for

REMEMBERED_GIT_IDS = 1000

_FIRST_DATE, _LAST_DATE = 1_735_689_600, 4_102_444_800  # 2025 and 2100; no true clock is outside them
_LONGEST_SILENT_WORK = 2 * HOUR  # past it the machine has more likely slept
_SEEN_TWICE = (Kind.COMMIT, Kind.CONFLICT)
_DRAINED_KEY = "spool_drained"
_GIT_IDS_KEY = "git_ids"
_COLUMNS = ", ".join(Activity._fields)
_INSERT_ACTIVITY = f"INSERT INTO activity ({_COLUMNS}) VALUES ({', '.join('?' * len(Activity._fields))})"
_COUNT_WORK = """
    INSERT INTO work_days (day, generative, consumptive, tool_calls, failures, commits)
    VALUES (?, ?, ?, ?, ?, ?)
    ON CONFLICT (day) DO UPDATE SET
        generative = generative + excluded.generative, consumptive = consumptive + excluded.consumptive,
        tool_calls = tool_calls + excluded.tool_calls, failures = failures + excluded.failures,
        commits = commits + excluded.commits"""


def drain(folders: Folders, store: Store, now: float, cycle_hex: str) -> None:
    """Take in all that waits. A store that cannot be written raises `StoreError`, and the spool stays.

    A sealed file's name is saved in the same transaction as its contents. So neither a second
    drainer nor a crash before the file is removed can take it in twice.
    """
    spool, workspaces = SpoolFiles(str(folders.data)), Workspaces(folders)
    follow_moves(workspaces, store)
    caught_up = not spool.names()
    while not caught_up:
        with store.transaction():
            sealed = spool.sealed_names()
            drained = [name for name in store.load_state(_DRAINED_KEY) or () if name in sealed]
            if caught_up := len(drained) == len(sealed):
                spool.seal()
                sealed = spool.sealed_names()
            waiting = [name for name in sealed if name not in drained]
            for name in waiting if caught_up else waiting[:1]:  # a backlog must not hold the store for long
                entries = _entries(store, spool.read(name), now)
                take_in(store, with_projects(workspaces, store, entries), now, cycle_hex)
                drained.append(name)
                store.save_state(_DRAINED_KEY, drained)
        for name in drained:
            spool.remove(name)


def activities_after(store: Store, row_id: int, limit: int = -1) -> list[tuple[int, Activity]]:
    """Oldest first. Of more than `limit`, the latest."""
    newest_first = f"SELECT id, {_COLUMNS} FROM activity WHERE id > ? ORDER BY id DESC LIMIT ?"
    return [(row[0], parse_activity(*row[1:])) for row in store.query(newest_first, (row_id, limit))[::-1]]


def _entries(store: Store, lines: list[list[str]], now: float) -> Iterator[SpoolEntry]:
    """One from the future is dated `now`, unless it is `now` that is wrong."""
    entries = list(filter(None, map(parse_entry, lines)))
    latest = now + MINUTE
    if any(entry.time > latest for entry in entries) and _clock_is_behind(store, now):
        latest = _LAST_DATE
    return (entry._replace(time=now) if entry.time > latest else entry for entry in entries)


def _clock_is_behind(store: Store, now: float) -> bool:
    """Whether most of what is stored has yet to happen."""
    ahead = "SELECT avg(time > ?) FROM (SELECT time FROM activity UNION ALL SELECT time FROM cycles)"
    return now < _FIRST_DATE or (store.query(ahead, (now + MINUTE,))[0][0] or 0) > 0.5


def take_in(store: Store, entries: Iterable[SpoolEntry], now: float, cycle_hex: str) -> None:
    with store.transaction() as connection:
        ensure_table(store)
        runs, limits = load_runs(store), load_limits(store)
        for entry in entries:
            path = entry.repository if isinstance(entry, Commit) else ""
            if isinstance(entry, AgentEvent) and (session := runs.sessions.get(entry[1:3])):
                path = session.repository
                _count_working_time(store, session, entry)
            for activity, triad in _apply(store, runs, limits, entry):
                connection.execute(_INSERT_ACTIVITY, activity)
                count_activity(store, path, activity)
                if any(counts := work_counts(activity)):
                    connection.execute(_COUNT_WORK, (local_day(activity.time), *counts))
                if triad:
                    append_group(store, activity.time, activity.agent, cycle_hex, triad)
        runs.save(store, now)
        limits.save(store)


def _count_working_time(store: Store, session: Session, event: AgentEvent) -> None:
    """The stretch that `event` ends. A long silence counts only if the same turn goes on after it."""
    start, project = session.last_event, session.project or event.project
    begins_anew = event.what in (line_names.PROMPTED, line_names.SESSION_BEGAN, line_names.SESSION_ENDED)
    longest = _LONGEST_SILENT_WORK if session.pid and not begins_anew else WORKING_SECONDS
    was_working = session.state is RunState.WORKING and event.time - start < longest
    if was_working and event.what != line_names.VISITED:
        count_time(store, session.repository, project, event.agent, start, event.time)


def _apply(store: Store, runs: Runs, limits: Limits, entry: SpoolEntry) -> list[TrackedActivity]:
    match entry:
        case AgentEvent():
            if entry.what == line_names.TURN_ENDED and entry.call == line_names.RATE_LIMIT:
                limits.refuse(entry.agent)
            return apply_event(runs, entry)
        case Usage():
            return apply_usage(runs, entry)
        case BackgroundList():
            return apply_background(runs, entry)
        case RunDetails():
            apply_details(runs, entry)
        case LimitReport():
            limits.report(entry)
        case Activity() if entry.kind not in _SEEN_TWICE or _is_first_sighting(store, entry.session):
            return [TrackedActivity(entry, triad_for(entry.outcome) if entry.kind is Kind.TOOL else ())]
        case _:
            pass
    return []


def _is_first_sighting(store: Store, git_id: str) -> bool:
    """The git hook and the watch both see a commit, and a restarted watch sees it again."""
    if not git_id:
        return True
    seen: list[str] = store.load_state(_GIT_IDS_KEY) or []
    if git_id in seen:
        return False
    store.save_state(_GIT_IDS_KEY, [*seen, git_id][-REMEMBERED_GIT_IDS:])
    return True
