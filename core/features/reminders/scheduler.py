"""Works out which reminders have come due. However many times one was missed, it fires once."""

import time
from typing import NamedTuple

from ...beliefs.moment import is_clock_leap
from ...errors import InputError, describe
from ...system.files import change_stamp
from .schedules import TRIGGER_PREFIX, Schedule, ScheduleFolder


class _Watched(NamedTuple):
    stamp: object  # changes with the file, the time zone or the switch, so a withheld one-off fires again
    schedule: Schedule | None
    due_at: float | None
    problem: str | None = None


class Scheduler:
    """Watches the folder of reminders, and reads a file again only when it has changed."""

    def __init__(self) -> None:
        self._watched: dict[str, _Watched] = {}
        self._checked_at = 0.0  # everything that came due up to this time has fired; 0 before the first look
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
        """Return the reminders to fire, each with when it came due, or `None` if a trigger file asked."""
        try:
            listing = folder.listing()
        except OSError as error:
            self._watched, self.problems = {}, [f"cannot read the reminders in {describe(error)}"]
            self.names = None
            return {}
        if self._checked_at and is_clock_leap(self._checked_at, now):  # what it leapt over does not fire
            self._checked_at, self._watched = now, {}
        names, problem = folder.within_limit(listing)
        self._watched = {name: self._refreshed(folder, name, now) for name in names}
        self._checked_at, self.names = max(self._checked_at, now), frozenset(names)
        self.problems = [*filter(None, (problem, *(each.problem for each in self._watched.values())))]
        due: dict[Schedule, float | None] = {}
        for name in [
            file.removeprefix(TRIGGER_PREFIX) for file in listing if file.startswith(TRIGGER_PREFIX)
        ]:
            if folder.consume_trigger(name) and (schedule := self.find(name)):
                due[schedule] = None
        for name, watched in self._watched.items():
            if watched.schedule and watched.due_at is not None and watched.due_at <= now:
                due[watched.schedule] = watched.due_at
                self._watched[name] = watched._replace(due_at=watched.schedule.next_after(now))
        return due

    def saved(self) -> dict[str, float]:
        return {"checked_at": self._checked_at}

    def restore(self, saved: dict[str, object]) -> None:
        """Go on from the last run's last look. Up to 0.2.0 that time was stored once for each reminder."""
        times = (each for each in saved.values() if isinstance(each, int | float))
        self._checked_at = self._checked_at or max(times, default=0)  # a locked store is read late

    def _refreshed(self, folder: ScheduleFolder, name: str, now: float) -> _Watched:
        """Return the reminder of that name, with the time at which it is next due."""
        file_stamp = change_stamp(folder.file(name))
        stamp = (folder.path, file_stamp, folder.is_enabled, time.timezone, time.altzone)
        if (known := self._watched.get(name)) and known.stamp == stamp:
            return known
        try:
            schedule = folder.read(name, now)
        except InputError as error:
            return _Watched(stamp, None, None, str(error))
        if schedule.is_temporary and schedule.at and not is_clock_leap(schedule.at, now):
            return _Watched(stamp, schedule, schedule.at)  # it still has its file, so it was never shown
        # A new or edited reminder does not fire for times before its file was written.
        written = file_stamp[0] / 1e9 if file_stamp else now
        since = max(self._checked_at, 0 if is_clock_leap(written, now) else min(written, now))
        return _Watched(stamp, schedule, schedule.next_after(since or now))
