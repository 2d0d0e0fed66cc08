"""Mood: one word composed from a week of postures and work. Nothing sets it."""

from collections import Counter
from collections.abc import Mapping

from ...activity.kinds import WorkDone
from ...formats.times import DAY, MINUTE, local_day
from .felt import AWAY, STRAINING, WAITING, WORKING

WINDOW_DAYS = 7
MIN_DAYS = 3
_MIN_SECONDS_A_DAY = 30 * MINUTE

PostureDays = dict[str, dict[str, float]]  # how many waking seconds went to each posture, on each recent day


def add_posture(days: PostureDays, now: float, posture: str | None, seconds: float) -> None:
    if posture is None or posture == AWAY:
        return
    day = days.setdefault(local_day(now), {})
    day[posture] = day.get(posture, 0) + seconds
    if len(days) > 2 * WINDOW_DAYS:
        del days[next(iter(days))]


def mood_of(days: PostureDays, now: float, work: Mapping[str, WorkDone]) -> str | None:
    first, today = local_day(now - (WINDOW_DAYS - 1) * DAY), local_day(now)
    week = [day for day in days if first <= day <= today and sum(days[day].values()) >= _MIN_SECONDS_A_DAY]
    if len(week) < MIN_DAYS:
        return None
    seconds: Counter[str] = Counter()
    for day in week:
        seconds.update(days[day])
    if seconds[STRAINING] / seconds.total() > 0.2:
        return "strained"
    if seconds[WAITING] / seconds.total() > 0.3:
        return "restless"
    if seconds[WORKING] / seconds.total() < 0.3:
        return "calm"
    balance = WorkDone(*map(sum, zip(*(work.get(day, WorkDone()) for day in week), strict=True))).balance
    return "curious" if balance is not None and balance < 0.4 else "flowing"
