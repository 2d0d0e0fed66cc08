"""Decides which reminders have come due. However many times one was missed, it fires once."""

import time
from typing import NamedTuple

from ..errors import InputError, describe
from ..files import change_stamp
from ..times import DAY
from .schedules import TRIGGER_PREFIX, Schedule, ScheduleFolder, names_in


class DueReminder(NamedTuple):
    schedule: Schedule
    due_at: float | None  # `None`: a trigger file asked for it


class _Watched(NamedTuple):
    stamp: object  # changes when the file or the time zone does
    schedule: Schedule | None
    due_at: float | None
    problem: str | None = None


class Scheduler:
    def __init__(self) -> None:
        self._watched: dict[str, _Watched] = {}
        self._settled: dict[str, float] = {}  # by name: nothing up to this time is still owed
        self._folder_problem: str | None = None

    @property
    def next_due(self) -> float | None:
        return min((each.due_at for each in self._watched.values() if each.due_at is not None), default=None)

    @property
    def problems(self) -> list[str]:
        return [*filter(None, (self._folder_problem, *(each.problem for each in self._watched.values())))]

    def take_due(self, folder: ScheduleFolder, now: float) -> list[DueReminder]:
        try:
            listing, self._folder_problem = folder.listing(), None
        except OSError as error:
            listing, self._folder_problem = [], f"cannot read the reminders in {describe(error)}"
        self._watched = {name: self._refreshed(folder, name, now) for name in names_in(listing)}
        if self._folder_problem is None:
            self._settled = {name: at for name, at in self._settled.items() if name in self._watched}
        due: dict[str, DueReminder] = {}
        for name in (
            file.removeprefix(TRIGGER_PREFIX) for file in listing if file.startswith(TRIGGER_PREFIX)
        ):
            watched = self._watched.get(name)
            if folder.consume_trigger(name) and watched and watched.schedule:
                due[name] = DueReminder(watched.schedule, None)
        for name, watched in self._watched.items():
            if watched.schedule and watched.due_at is not None and watched.due_at <= now:
                due[name] = DueReminder(watched.schedule, watched.due_at)
                self._settled[name] = now
                self._watched[name] = watched._replace(due_at=watched.schedule.next_after(now))
        return list(due.values())

    def saved(self) -> dict[str, float]:
        return self._settled

    def restore(self, saved: dict[str, object]) -> None:
        self._settled = {name: at for name, at in saved.items() if isinstance(at, int | float)}

    def _refreshed(self, folder: ScheduleFolder, name: str, now: float) -> _Watched:
        file_stamp = change_stamp(folder.file(name))
        stamp = (folder.path, file_stamp, time.timezone, time.altzone)
        known = self._watched.get(name)
        # After a small step back nothing may fire twice; after a large one the clock was simply wrong.
        clock_was_wrong = self._settled.get(name, now) > now + DAY
        if known and known.stamp == stamp and not clock_was_wrong:
            return known
        try:
            schedule = folder.read(name, now)
        except InputError as error:
            return _Watched(stamp, None, None, str(error))
        if known or clock_was_wrong:  # an edit or another time zone owes nothing for the past
            since = now if clock_was_wrong else max(now, self._settled.get(name, now))
        else:
            since = max(self._settled.get(name, 0), min(file_stamp[0] / 1e9, now) if file_stamp else now)
        self._settled[name] = since
        return _Watched(stamp, schedule, schedule.next_after(since))
