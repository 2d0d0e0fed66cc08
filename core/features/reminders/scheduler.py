"""Decides which reminders have come due. However many times one was missed, it fires once."""

import time
from contextlib import suppress
from typing import Any, NamedTuple

from ...errors import InputError, describe
from ...formats.times import DAY, WRONG_CLOCK_LEAP
from ...store.database import BAD_DATA_ERRORS
from ...system.files import change_stamp
from .schedules import TRIGGER_PREFIX, Schedule, ScheduleFolder

_LONGEST_STEP_BACK = DAY  # a longer one is a clock that is wrong, or was
_LEFT_KEY = ".left"  # no reminder's name begins with a dot
_LEFT_MARKS = 4


class _Watched(NamedTuple):
    stamp: object  # changes when the file, the switch or the time zone does
    schedule: Schedule | None
    due_at: float | None
    problem: str | None = None


class Scheduler:
    def __init__(self) -> None:
        self._watched: dict[str, _Watched] = {}
        self._settled: dict[str, float] = {}  # by name: nothing up to this time is still owed
        self._left: dict[str, list[float]] = {}  # where that stood when the clock leapt; it may come back
        self.problems: list[str] = []
        self.names: frozenset[str] | None = None  # `None` while the folder has not been read

    @property
    def next_due(self) -> float | None:
        return min((each.due_at for each in self._watched.values() if each.due_at is not None), default=None)

    def find(self, name: str) -> Schedule | None:
        watched = self._watched.get(name)
        return watched.schedule if watched else None

    def forget(self, name: str) -> None:
        """Take a later file of that name for a new reminder."""
        self._watched.pop(name, None)

    def take_due(self, folder: ScheduleFolder, now: float) -> dict[Schedule, float | None]:
        """With when each came due; `None` if a trigger file asked for it."""
        try:
            listing = folder.listing()
        except OSError as error:
            self._watched, self.problems = {}, [f"cannot read the reminders in {describe(error)}"]
            self.names = None
            return {}
        names, problem = folder.within_limit(listing)
        self.names = frozenset(names)
        self._watched = {name: self._refreshed(folder, name, now) for name in names}
        self.problems = [*filter(None, (problem, *(each.problem for each in self._watched.values())))]
        self._settled = {name: at for name, at in self._settled.items() if name in self._watched}
        self._left = {name: marks for name, marks in self._left.items() if name in self._watched}
        due: dict[Schedule, float | None] = {}
        for name in (
            file.removeprefix(TRIGGER_PREFIX) for file in listing if file.startswith(TRIGGER_PREFIX)
        ):
            watched = self._watched.get(name)
            if folder.consume_trigger(name) and watched and watched.schedule:
                due[watched.schedule] = None
        for name, watched in self._watched.items():
            if watched.schedule and watched.due_at is not None and watched.due_at <= now:
                due[watched.schedule] = watched.due_at
                self._left.pop(name, None)  # this pays for what came due by the true clock too
                self._watched[name] = watched._replace(due_at=watched.schedule.next_after(now))
            if watched.schedule:
                self._settled[name] = max(self._settled[name], now)
        return due

    def saved(self) -> dict[str, object]:
        return {**self._settled, _LEFT_KEY: self._left}

    def restore(self, saved: dict[str, Any]) -> None:
        with suppress(*BAD_DATA_ERRORS):
            self._left = {name: [*map(float, marks)] for name, marks in saved[_LEFT_KEY].items()}
        # A store that was locked at start-up is read late, when newer reminders are already watched.
        self._settled |= {name: at for name, at in saved.items() if isinstance(at, int | float)}

    def _refreshed(self, folder: ScheduleFolder, name: str, now: float) -> _Watched:
        file_stamp = change_stamp(folder.file(name))
        stamp = (folder.path, file_stamp, folder.is_enabled, time.timezone, time.altzone)
        known = self._watched.get(name)
        leapt = self._follow_leap(name, now)
        if known and known.stamp == stamp and not leapt:
            return known
        try:
            schedule = folder.read(name, now)
        except InputError as error:
            return _Watched(stamp, None, None, str(error))
        marks = [self._settled[name]] if name in self._settled else []
        if file_stamp and _leads_to(written := file_stamp[0] / 1e9, now):  # an edit owes nothing for the past
            marks.append(min(written, now))
        since = self._settled[name] = max(marks, default=now)
        if schedule.is_temporary and schedule.at and now - schedule.at <= WRONG_CLOCK_LEAP:
            return _Watched(stamp, schedule, schedule.at)  # it still has its file, so it was never shown
        return _Watched(stamp, schedule, schedule.next_after(since))

    def _follow_leap(self, name: str, now: float) -> bool:
        """A leap to a new date owes nothing. One back to a date that was left owes what came due since."""
        settled, left = self._settled.get(name, now), self._left.get(name, [])
        if abs(now - settled) <= _LONGEST_STEP_BACK:
            return False
        best = max((mark for mark in (settled, *left) if _leads_to(mark, now)), default=None)
        if best is None:
            self._left[name] = [*left, settled][-_LEFT_MARKS:]
        elif best != settled:
            del self._left[name]
        self._settled[name] = now if best is None else best
        return best != settled


def _leads_to(mark: float, now: float) -> bool:
    return -_LONGEST_STEP_BACK <= now - mark <= WRONG_CLOCK_LEAP
