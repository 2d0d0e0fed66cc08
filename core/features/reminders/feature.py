"""Fires the reminders that have come due."""

from collections.abc import Iterable
from typing import Any

from ...beliefs.moment import Moment
from ...beliefs.notable import NotableEvent
from ...engine.alerts import Alert, Details, Notice
from ...engine.feature import Context, Feature, Json, Tick
from ...engine.sampler import Sensor, file_watch
from ...engine.snapshot import Snapshot
from ...store.database import Store
from ...text import one_line
from ...times import local_clock
from .scheduler import Scheduler
from .schedules import ENABLED, FOLDER, ScheduleFolder

_DUE = "a reminder came due"
_SCHEDULER_KEY = "scheduler"


def _notice(_: Snapshot, details: Details) -> Notice:
    name, text = map(one_line, details)
    return Notice("Reminder" if name.startswith("once-") else f"Reminder: {name}", text)


class Reminders(Feature):
    parts = (
        ENABLED,
        FOLDER,
        Alert("remind", "show a reminder", notice=_notice, switch=ENABLED, occasion=_DUE),
    )

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._scheduler = Scheduler()

    def sensors(self) -> Iterable[Sensor]:
        return [file_watch("reminders", lambda: self._folder().path)]

    def update(self, tick: Tick) -> None:
        if not self.context.wake or self.context.storage.awaited:  # which have fired is in the store
            return
        now = tick.snapshot.now
        for (name, cron, text, _), due_at in self._scheduler.take_due(self._folder(), now).items():
            if due_at is None:
                cause = f"A trigger file asked for the reminder “{name}”."
            else:
                cause = f"The reminder “{name}” ({cron or 'once'}) came due at {local_clock(due_at, now)}."
            self.context.notice(NotableEvent(_DUE, cause, (name, text)))
        self.warnings = self._scheduler.problems

    def seconds_until_due(self, now: Moment) -> float | None:
        due_at = self._scheduler.next_due
        return None if due_at is None else max(1, due_at - now.wall)

    def save(self, store: Store) -> Json:
        store.save_state(_SCHEDULER_KEY, self._scheduler.saved())
        return {}

    def restore(self, store: Store, saved: Any) -> None:
        self._scheduler.restore(store.load_state(_SCHEDULER_KEY))

    def _folder(self) -> ScheduleFolder:
        return ScheduleFolder(self.context.folders, self.context.latest().settings)


FEATURE = Reminders
