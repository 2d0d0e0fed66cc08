"""The page's data about work: projects, pulses, commits, agents and coherence."""

import heapq
import time
from collections.abc import Iterable, Iterator
from itertools import accumulate, count
from typing import Any

from ...core.activity.kinds import Kind, Outcome, Work
from ...core.features.agents.catalogue import agent_title
from ...core.features.agents.intake.placing import follow_moves
from ...core.features.agents.project_days import ProjectDay, ensure_table
from ...core.features.history.journals import FiledPulse, Journals
from ...core.features.history.retention import SNAPSHOT_SECONDS
from ...core.features.history.work_totals import COUNTS, work_totals
from ...core.features.journal.pulse_words import subject_before
from ...core.features.recap.project_work import ProjectWork
from ...core.features.recap.projects import Projects, every_project
from ...core.features.workspaces.workspaces import Workspaces
from ...core.formats.times import DAY, HOUR, MINUTE, local_day, start_of_day
from ...core.store.database import Store
from ...core.system.folders import Folders
from .battery_data import detail_from
from .packing import Json, packed, packed_series

# Bounds that keep the page small and quick, whatever the journals and the repositories hold.
MAX_PULSES = 20_000
MAX_NOTE_BYTES = 1_500_000
COMMIT_DAYS = 366
MAX_COMMITS = 10_000  # of each project

_OK_CALL = f"kind = '{Kind.TOOL}' AND outcome = '{Outcome.OK}'"
_WORK_BY_HOUR = f"""
    SELECT (CAST(time AS INTEGER) + ?1) / {HOUR} * {HOUR} - ?1, project, sum(kind = '{Kind.TOOL}'),
        sum({_OK_CALL} AND work = '{Work.GENERATIVE}'), sum({_OK_CALL} AND work = '{Work.CONSUMPTIVE}'),
        sum(kind = '{Kind.TOOL}' AND outcome = '{Outcome.FAILED}'), sum(kind = '{Kind.COMMIT}')
    FROM activity WHERE kind IN ('{Kind.TOOL}', '{Kind.COMMIT}') AND time <= ?2 GROUP BY 1, 2 ORDER BY 1"""


def work_data(folders: Folders, store: Store, now: int, latest: int) -> tuple[Json, list[str]]:
    """With what is missing from it, and why."""
    workspaces = Workspaces(folders)
    projects = Projects(workspaces, every_project(workspaces))
    follow_moves(workspaces, store)  # one may have been found just now
    journals = Journals(folders)
    journals.recall_removed(store)
    pulses, pulse_count = _newest(journals.pulses())
    pulse_places = [projects.at(filed.workspace) for filed in pulses]
    snapshots = [(when, projects.at(path), *rest) for when, path, *rest in _snapshots(store, latest)]
    removed = range(projects.workspace_count, len(projects.all))
    days, hours = _agents_work(store, now, latest)
    placed = [(projects.of_work(day.path, day.name), day) for day in days]

    since = start_of_day(now - COMMIT_DAYS * DAY)
    projects.read_git(folders, {place for place, day in placed if day.day >= local_day(since)}, since, now)
    git_from = {place: _cut_commits(each, since) for place, each in enumerate(projects.all) if each.checkout}

    commit_rows = [
        (int(c.time), place, c.subject) for place, each in enumerate(projects.all) for c in each.commits
    ]
    pulse_rows = [
        _pulse_row(filed, place, projects.all[place])
        for filed, place in zip(pulses, pulse_places, strict=True)
    ]
    data = {
        "projects": [
            _about(project, name, git_from.get(place)) | {"isRemoved": place in removed}
            for place, (project, name) in enumerate(zip(projects.all, projects.distinct_names(), strict=True))
        ],
        "pulses": packed_series(("project", "strength", "label", "note", "after"), pulse_rows),
        "pulsesLeftOut": pulse_count - len(pulses),
        "commits": packed_series(("project", "subject"), sorted(commit_rows, key=lambda row: row[0])),
        "snapshots": packed_series(("project", "strength", "label"), snapshots),
        "workDays": packed(
            ("period", "project", "name", "agent", "seconds", *COUNTS), sorted(_day_rows(placed, git_from))
        ),
        "workHours": packed_series(("name", *COUNTS), hours),
    }
    return data, [*journals.problems, *(problem for each in projects.all for problem in each.problems)]


def _agents_work(store: Store, now: int, latest: int) -> tuple[list[ProjectDay], list[Any]]:
    """By day and by hour. Recent projects come first, to get colours of their own, and bare names last."""
    ensure_table(store)
    store.query("BEGIN")  # the tables must agree, though the tray goes on writing
    days = [day for day in work_totals(store) if day.day <= local_day(latest)]
    hours = store.query(_WORK_BY_HOUR, (time.localtime(now).tm_gmtoff, latest))
    store.query("COMMIT")
    return sorted(days, key=lambda day: (bool(day.path), day.day), reverse=True), hours


def _day_rows(placed: list[tuple[int, ProjectDay]], git_from: dict[int, str]) -> Iterator[tuple[Any, ...]]:
    """Commits that the lamp counted stand in only where git was not asked, or gave no answer."""
    for place, day in placed:
        first = git_from.get(place) if day.name or day.path else min(git_from.values(), default=None)
        commits = 0 if first and first <= day.day else day.commits
        if day.agent_seconds or day.tool_calls or commits:
            counts = (day.tool_calls, day.edits, day.reads, day.failures, commits)
            yield day.day, place, day.name, agent_title(day.agent), round(day.agent_seconds), *counts


def _about(project: ProjectWork, name: str, git_from: str | None) -> Json:
    return {
        "name": name,
        "path": project.path and str(project.path),
        "branch": project.changes and (project.changes.branch or "no branch"),
        "uncommitted": project.changes and len(project.changes.files),
        "gitFrom": git_from,
    }


def _cut_commits(project: ProjectWork, since: float) -> str:
    """Returns the first day whose commits are all there."""
    if len(project.commits) > MAX_COMMITS:
        since = start_of_day(start_of_day(project.commits[-MAX_COMMITS - 1].time) + 1.5 * DAY)
        project.commits = [commit for commit in project.commits if commit.time >= since]
    return local_day(since)


def _pulse_row(filed: FiledPulse, place: int, project: ProjectWork) -> tuple[object, ...]:
    pulse = filed.pulse
    after = subject_before(pulse, project.commits)
    return int(pulse.time), place, pulse.strength, pulse.label, pulse.note, after


def _newest(pulses: Iterable[FiledPulse]) -> tuple[list[FiledPulse], int]:
    """Those that fit, oldest first, and how many there are in all."""
    numbers = count()
    newest = heapq.nlargest(MAX_PULSES, ((filed.pulse.time, next(numbers), filed) for filed in pulses))
    sizes = accumulate(len(filed.pulse.note.encode(errors="replace")) for _, _, filed in newest)
    fitting = [filed for (_, _, filed), size in zip(newest, sizes, strict=True) if size <= MAX_NOTE_BYTES]
    return fitting[::-1], next(numbers)


def _snapshots(store: Store, latest: int) -> list[Any]:
    """The first of each stretch, as it was taken: snapshots are never averaged."""
    return store.query(
        """SELECT min(time), workspace, round(strength, 3), label FROM coherence_samples WHERE time <= ?
        GROUP BY workspace, time - time % (CASE WHEN time < ? THEN ? ELSE ? END) ORDER BY 1""",
        (latest, detail_from(store, "coherence_samples", latest), SNAPSHOT_SECONDS, 15 * MINUTE),
    )
