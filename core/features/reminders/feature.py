"""Fires the reminders that have come due, and lists, sets, snoozes and cancels them in the menu."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from ...beliefs.moment import Moment
from ...beliefs.notable import NotableEvent
from ...engine.alerts import Alert, Details, Notice, ReminderNotice
from ...engine.feature import Click, Context, Feature, Handler, Tick
from ...engine.sampler import Sensor, file_watch
from ...engine.snapshot import Snapshot
from ...engine.view import NOTE_LENGTH, Action, Item, Json, MenuRow, joined, plain_rows, separator
from ...formats.text import one_line
from ...formats.times import MINUTE, local_clock
from ...formats.typed_times import Direction, parse_time
from ...store.database import Store
from ...store.settings import Settings
from ..submenus import JOURNAL
from .schedules import ENABLED, FOLDER, Schedule, ScheduleFolder, Scheduler

_DUE = "a reminder came due"
_SCHEDULER_KEY = "scheduler"
_ONCE = "once"
_SNOOZE, _SNOOZE_MINUTES = "snooze", 10  # The action takes the reminder's text.
_ADD, _CANCEL = "add_reminder", "cancel_reminder"
_MOST_ROWS = 8


class RemindersState(NamedTuple):
    names: frozenset[str] | None = None  # `None` while the folder has not been read
    coming: tuple[tuple[float, Schedule], ...] = ()  # each with its next time, the soonest first


def _submenu(snapshot: Snapshot) -> Iterator[Item]:
    coming = snapshot.of(RemindersState).coming
    for due_at, schedule in coming[:_MOST_ROWS]:
        when = local_clock(due_at, snapshot.now)
        label = joined(when, one_line(schedule.text, NOTE_LENGTH), schedule.cron and "repeats")
        cancel = Item("cancel", "Cancel this reminder", Action(_CANCEL, schedule.name))
        yield Item(f"reminder {schedule.name}", label, children=(cancel,), as_text=label)
    rest = len(coming[_MOST_ROWS:])
    yield from plain_rows(
        more=f"and {rest:,} more, which `tidelamp schedule list` shows" if rest else None,
        off=None if snapshot.settings.get(ENABLED) else "Reminders are turned off, under Settings > Alerts",
    )
    if coming:
        yield separator("add")
    yield Item("new", "New reminder…", Action(_ADD))


def _ask(click: Click) -> str | None:
    """Ask for a reminder's text and then for its time, and add it."""
    if not (text := (click.desktop.ask_text("New reminder", "Remind you of what?") or "").strip()):
        return None
    prompt = "When? For example 20m, 15:30 or tomorrow 9:00"
    at = click.ask_for(text, prompt, lambda when: parse_time(when, time.time(), Direction.FUTURE))
    return _add(click, at, text) if at else None


def _add(click: Click, at: float, text: str) -> str:
    ScheduleFolder(click.folders, click.settings).add_once(at, text, now := time.time())
    return f"Reminder set for {local_clock(at, now)}"


def _snooze(click: Click) -> str:
    return _add(click, time.time() + _SNOOZE_MINUTES * MINUTE, click.argument)


def _cancel(click: Click) -> str | None:
    """Delete a reminder. One that repeats is asked about first, since the menu cannot make it again."""
    coming = click.snapshot.of(RemindersState).coming
    repeats = any(each.cron for _, each in coming if each.name == click.argument)
    question = "This reminder repeats. Cancel it for good?"
    if repeats and not click.desktop.ask_yes_no(click.argument, question, "Cancel it", "Keep it"):
        return None
    ScheduleFolder(click.folders, click.settings).remove(click.argument)
    return "Reminder cancelled"


_HANDLERS = (
    Handler(_ADD, _ask),
    Handler(_SNOOZE, _snooze, repeatable=True, must_finish=True),
    Handler(_CANCEL, _cancel, repeatable=True),
)


def _notice(_: Snapshot, details: Details) -> Notice:
    name, text, *_timing = map(one_line, details)
    title = "Reminder" if Schedule(name, None, text).is_temporary else f"Reminder: {name}"
    return ReminderNotice(title, text, Action(_SNOOZE, text), f"Snooze {_SNOOZE_MINUTES} minutes")


def _still_exists(snapshot: Snapshot, details: Details) -> bool:
    """Tell whether the reminder has not been removed since it came due.

    Up to 0.2.0 a one-off's file was deleted when it came due, and no timing was stored. Those stay owed.
    """
    names, (name, _, *timing) = snapshot.of(RemindersState).names, details
    return names is None or name in names or not timing


_REMIND = Alert(
    "remind",
    "show a reminder",
    notice=_notice,
    switch=ENABLED,
    occasion=_DUE,
    owed_while=_still_exists,
    identity=lambda details: details[:1],  # the name: a reminder that keeps coming due is owed once
)


class Reminders(Feature):
    parts = (ENABLED, FOLDER, _REMIND, *_HANDLERS)
    warns_under = JOURNAL
    state: object = RemindersState()

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._scheduler = Scheduler()
        self._folder = ScheduleFolder(context.folders, Settings())  # each tick's settings may name another

    def sensors(self) -> Iterable[Sensor]:
        return [file_watch("reminders", lambda: self._folder.path)]

    def update(self, tick: Tick) -> None:
        folder = self._folder = ScheduleFolder(self.context.folders, tick.snapshot.settings)
        if self.context.storage.awaited:  # only the store knows which reminders have fired already
            return
        now, scheduler = tick.snapshot.now, self._scheduler
        if self.context.is_tray:
            due = scheduler.take_due(folder, now)
        else:
            scheduler.look(folder, now)
            due = {}
        for schedule, due_at in due.items():
            name, timing = schedule.name, schedule.cron or _ONCE
            if due_at is None:
                cause = f"A trigger file asked for the reminder “{name}”."
            else:
                cause = f"The reminder “{name}” ({timing}) came due at {local_clock(due_at, now)}."
            self.context.notice(NotableEvent(_DUE, cause, (name, schedule.text, timing)))
        self.state, self.warnings = RemindersState(scheduler.names, scheduler.coming), scheduler.problems

    def rows(self, snapshot: Snapshot) -> Iterator[MenuRow]:
        yield MenuRow(Item("reminders", "Reminders"), _submenu, JOURNAL)

    def shown(self, alert: Alert, details: Details) -> None:
        """Delete the file that `remind` made, unless it was only triggered ahead of its time."""
        schedule = self._scheduler.find(details[0]) if alert is _REMIND else None
        if schedule and schedule.is_temporary and schedule.next_after(self.context.latest().now) is None:
            with suppress(OSError):
                self._folder.file(schedule.name).unlink()

    def seconds_until_due(self, now: Moment) -> float | None:
        coming = self._scheduler.coming
        return max(1, coming[0][0] - now.wall) if coming else None

    def save(self, store: Store) -> Json:
        store.save_state(_SCHEDULER_KEY, self._scheduler.saved())
        return {}

    def restore(self, store: Store, saved: Any) -> None:
        self._scheduler.restore(store.load_state(_SCHEDULER_KEY))


FEATURE = Reminders
