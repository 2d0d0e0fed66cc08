"""Agents' work on every day there has been, by project as far as that is known."""

from collections import Counter, defaultdict

from ...store.database import Store
from ..agents.project_days import ProjectDay, project_days

COUNTS = ("tool_calls", "edits", "reads", "failures", "commits")

# There `generative` also counts commits and changes of files.
_DAYS_OF_ALL_PROJECTS = """SELECT day, tool_calls, generative - commits, consumptive, failures, commits
    FROM work_days ORDER BY day"""


def work_totals(store: Store) -> list[ProjectDay]:
    """Work that the first release thinned away has totals but no project: its name and path are empty."""
    known = project_days(store, "")
    by_day = defaultdict[str, Counter[str]](Counter)
    for row in known:
        by_day[row.day].update({name: getattr(row, name) for name in COUNTS})
    days = {
        day: Counter[str](dict(zip(COUNTS, rest, strict=True)))
        for day, *rest in store.query(_DAYS_OF_ALL_PROJECTS)
    }
    # After a change of time zone the two tables may put one call on different days. It counts once.
    lacking = sum(days.values(), Counter[str]()) - sum(by_day.values(), Counter[str]())
    unplaced: list[ProjectDay] = []
    for day, counts in days.items():
        rest = (counts - by_day[day]) & lacking
        lacking -= rest
        calls, edits, reads, failures, commits = (rest[name] for name in COUNTS)
        if calls or commits:
            failures = min(failures, calls)
            reads = min(reads, calls - failures)
            edits = min(edits, calls - failures - reads)
            unplaced.append(ProjectDay(day, "", "", "", 0, calls, edits, reads, failures, commits))
    return sorted([*known, *unplaced])
