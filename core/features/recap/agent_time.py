"""How long agents worked in each project."""

from collections import Counter
from collections.abc import Sequence

from ...formats.times import local_day, start_of_day
from ...store.database import Store
from ..agents.project_days import ProjectDay, replay


def seconds_by_project(days: Sequence[ProjectDay], store: Store, since: float) -> Counter[tuple[str, str]]:
    """By path and name. The daily totals, less what of the first day came before `since`."""
    first_day, midnight, before = local_day(since), start_of_day(since), Counter[str]()
    for activity, began in replay(store, midnight) if midnight < since else ():
        before[activity.project] += round(min(activity.time, since) - min(began, since))
    seconds: Counter[tuple[str, str]] = Counter()
    for day in days:
        early = min(before[day.name], day.agent_seconds) if day.day == first_day else 0
        before[day.name] -= round(early)
        if day.day >= first_day:
            seconds[day.path, day.name] += round(day.agent_seconds - early)
    return +seconds
