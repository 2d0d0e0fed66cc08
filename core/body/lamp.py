"""The body with its sensors, its memory, its settings and its reminders: Tidelamp without a screen."""

import time
from collections.abc import Callable, Collection, Sequence

from ..activity.spool import has_waiting
from ..beliefs.bus import Bus
from ..beliefs.moment import Moment
from ..beliefs.notable import NotableEvent
from ..beliefs.quantities import BATTERY, SLOW_PERIOD_SECONDS
from ..engine.sampler import Sampler, Sensor
from ..features.reminders.scheduler import DueReminder, Scheduler
from ..features.reminders.schedules import ScheduleFolder
from ..folders import Folders
from ..sensors import workspace
from ..situation.plans import REMINDER_DUE
from ..store.settings_file import WatchedSettings
from ..times import MINUTE, local_clock
from .body import Body, Step
from .memory import Memory

_SAVE_SECONDS = 10 * MINUTE  # each write costs wake-ups and flash wear
_RETRY_SECONDS = 5


class Lamp:
    """With `wake` it is the resident one, which acts and saves. Without, it only looks on.

    `wake` is called from other threads, with the names of any sensors to read, when there is news.
    A slow sensor or a locked store is waited for `patience_seconds`.
    """

    def __init__(
        self,
        folders: Folders,
        sensors: Sequence[Sensor],
        wake: Callable[[Collection[str]], None] | None = None,
        *,
        patience_seconds: float,
    ) -> None:
        self._folders = folders
        self._resident = wake is not None
        self.workspaces = workspace.WorkspaceSensor(folders, wake and (lambda: wake([workspace.SENSOR])))
        self._sensors = [*sensors, Sensor(workspace.SENSOR, self.workspaces.read)]
        self._bus = Bus()
        self.sampler = Sampler(self._sensors, self._bus, patience_seconds, lambda: wake(()) if wake else None)
        self._memory = Memory(folders, patience_seconds)
        self._settings = WatchedSettings(folders.settings_file)
        self.scheduler = Scheduler()
        self.body = Body(Bus())  # stands in until the first tick
        self._recalled = self._begun = False
        self._saved_at = self._thinned_at = self._store_tried_at = self._zone_read_at = 0.0
        self._last: Moment | None = None

    def tick(
        self,
        now: Moment,
        *,
        read: Collection[str] = (),
        rung: bool = False,
        hurried: bool = False,
        happenings: Sequence[NotableEvent] = (),
    ) -> Step:
        """Read the sensors that are due and those in `read`. `rung` says that files may have changed.

        A `hurried` tick reads all that the icon's colour and level need, and leaves the rest for the next.
        """
        may_use_store = self._memory.problem is None or now.steady - self._store_tried_at >= _RETRY_SECONDS
        if may_use_store:
            self._store_tried_at = now.steady
            if not self._recalled and self._recall(now):
                read = [sensor.name for sensor in self._sensors]
        self._follow_time_zone(now)
        settings_before, (settings, settings_problems) = self.body.settings, self._settings.current()
        self.body.settings = self.workspaces.settings = settings
        look_again = rung or settings != settings_before
        self.sampler.sample(now, [*read, workspace.SENSOR] if look_again else read, hurried=hurried)
        clock_was_set, self._last = now.clock_was_set_since(self._last or now), now
        if may_use_store and self._recalled and (rung or clock_was_set or has_waiting(self._folders)):
            self._memory.catch_up(self.body, now.wall, clock_was_set=clock_was_set)

        if self._resident:
            due = self.scheduler.take_due(ScheduleFolder(self._folders, settings.schedules), now.wall)
            happenings = [*happenings, *(_as_happening(reminder, now.wall) for reminder in due)]
        snapshot, decisions = self.body.step(now, happenings, hurried=hurried)
        self.workspaces.on_battery = snapshot.beliefs["power_source"].value == BATTERY
        if may_use_store and self._resident:
            self._keep(now)

        problems = (*settings_problems, self._memory.problem, self._memory.notice, *self.scheduler.problems)
        warnings = tuple(filter(None, problems))
        return Step(
            snapshot._replace(warnings=warnings, little_history=self._memory.little_history), decisions
        )

    def save(self) -> None:
        # A body that never saw the store must not overwrite what is in it.
        if self._resident and self._recalled:
            self._memory.save(self.body, self.scheduler)

    def close(self) -> None:
        self.save()
        self.sampler.close()
        self._memory.close()

    def _recall(self, now: Moment) -> bool:
        body = self._memory.recall(self._bus, self.scheduler, now.wall)
        self._recalled = body is not None
        if body or not self._begun:
            self.body = body or Body(self._bus)
        self._begun = True
        return self._recalled

    def _keep(self, now: Moment) -> None:
        overdue = now.awake - self._saved_at >= _SAVE_SECONDS
        if overdue or self.body.records.pressing or self._memory.problem:
            self._saved_at = now.awake
            self.save()
        if now.awake - self._thinned_at >= _SAVE_SECONDS and self._recalled and self._memory.problem is None:
            self._thinned_at = now.awake
            self._memory.thin_daily(now.wall, self.body.settings.history.detail_days)

    def _follow_time_zone(self, now: Moment) -> None:
        if now.steady - self._zone_read_at >= SLOW_PERIOD_SECONDS:
            self._zone_read_at = now.steady
            getattr(time, "tzset", lambda: None)()  # Windows has none


def _as_happening(reminder: DueReminder, now: float) -> NotableEvent:
    name, cron, text = reminder.schedule
    if reminder.due_at is None:
        cause = f"A trigger file asked for the reminder “{name}”."
    else:
        cause = f"The reminder “{name}” ({cron}) came due at {local_clock(reminder.due_at, now)}."
    return NotableEvent(REMINDER_DUE, cause, (name, text))
