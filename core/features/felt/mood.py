"""Mood: one word composed from a week of postures and work. Nothing sets it."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from ...activity.kinds import WorkDone
from ...times import DAY, MINUTE, local_day
from .felt import AWAY, STRAINING, WAITING, WORKING

WINDOW_DAYS = 7
MIN_DAYS = 3
_MIN_SECONDS_A_DAY = 30 * MINUTE


class PostureDays:
    """How many waking seconds went to each posture, on each recent day."""

    def __init__(self) -> None:
        self._days: dict[str, dict[str, float]] = {}

    def add(self, now: float, posture: str | None, seconds: float) -> None:
        if posture is None or posture == AWAY:
            return
        day = self._days.setdefault(local_day(now), {})
        day[posture] = day.get(posture, 0) + seconds
        if len(self._days) > 2 * WINDOW_DAYS:
            del self._days[next(iter(self._days))]

    def mood(self, now: float, work: Mapping[str, WorkDone]) -> str | None:
        first, today = local_day(now - (WINDOW_DAYS - 1) * DAY), local_day(now)
        days = [
            day
            for day, postures in self._days.items()
            if first <= day <= today and sum(postures.values()) >= _MIN_SECONDS_A_DAY
        ]
        if len(days) < MIN_DAYS:
            return None
        seconds: Counter[str] = Counter()
        for day in days:
            seconds.update(self._days[day])
        share = {posture: seconds[posture] / seconds.total() for posture in (STRAINING, WAITING, WORKING)}
        if share[STRAINING] > 0.2:
            return "strained"
        if share[WAITING] > 0.3:
            return "restless"
        if share[WORKING] < 0.3:
            return "calm"
        balance = WorkDone(*map(sum, zip(*(work.get(day, WorkDone()) for day in days), strict=True))).balance
        return "curious" if balance is not None and balance < 0.4 else "flowing"

    def saved(self) -> dict[str, dict[str, float]]:
        return self._days

    def restore(self, saved: Any) -> None:
        self._days = {day: dict(postures) for day, postures in saved.items()}
