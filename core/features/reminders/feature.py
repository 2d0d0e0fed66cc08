"""Fires the reminders that have come due, and lists, sets, snoozes and cancels them in the menu.

However many times a reminder was missed, it fires once.
"""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from ...beliefs.moment import Moment, is_clock_leap
from ...beliefs.notable import NotableEvent
from ...engine.alerts import Alert, Details, Notice, ReminderNotice
from ...engine.feature import Click, Context, Feature, Handler, Tick
from ...engine.sampler import Sensor, file_watch
from ...engine.snapshot import Snapshot
from ...engine.view import NOTE_LENGTH, Action, Item, Json, MenuRow, joined, plain_rows, separator
from ...errors import InputError, describe
from ...formats.text import one_line
from ...formats.times import HOUR, MINUTE, local_clock
from ...formats.typed_times import Direction, parse_time
from ...store.database import Store
from ...store.settings import Settings
from ...system.files import change_stamp
from ..submenus import JOURNAL
from .schedules import ENABLED, FOLDER, TRIGGER_PREFIX, Schedule, ScheduleFolder, reminders_among

_DUE = "a reminder came due"
_SCHEDULER_KEY = "scheduler"
_SNOOZE, _SNOOZE_MINUTES = "snooze", 10  # The action takes the reminder's text.
_ADD, _CANCEL = "add_reminder", "cancel_reminder"
_MOST_ROWS = 8
_CORRECTION_SECONDS = 3 * HOUR  # As in cron, a shorter step back repeats no reminder.


class RemindersState(NamedTuple):
    names: frozenset[str] | None = None  # `None` while the folder has not been read
    coming: tuple[tuple[float, Schedule], ...] = ()  # each with its next time, the soonest first


class _Watched(NamedTuple):
    """A reminder's file as it was last read."""

    # This changes with the file and the time zone. It also changes with the switch, so that a one-off which
    # came due while reminders were off fires once they are on.
    stamp: object
    schedule: Schedule | None = None
    due_at: float | None = None
    problem: str | None = None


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
        self._watched: dict[str, _Watched] = {}
        self._checked_at: dict[str, float] = {}  # by name: all that came due up to that time has fired
        self._folder = ScheduleFolder(context.folders, Settings())  # each tick's settings may name another

    def sensors(self) -> Iterable[Sensor]:
        return [file_watch("reminders", lambda: self._folder.path)]

    def update(self, tick: Tick) -> None:
        self._folder = ScheduleFolder(self.context.folders, tick.snapshot.settings)
        if self.context.storage.awaited:  # only the store knows which reminders have fired already
            return
        try:
            files = self._folder.listing()
        except OSError as error:
            self._watched, self.state = {}, RemindersState()
            self.warnings = [f"cannot read the reminders in {describe(error)}"]
            return
        self._follow(reminders_among(files), tick.snapshot.now)
        if self.context.is_tray:
            self._fire_due(files, tick.snapshot.now)
        watched = self._watched.values()
        coming = sorted((each.due_at, each.schedule) for each in watched if each.due_at and each.schedule)
        self.state = RemindersState(frozenset(self._watched), tuple(coming))
        self.warnings = [each.problem for each in watched if each.problem]

    def rows(self, snapshot: Snapshot) -> Iterator[MenuRow]:
        yield MenuRow(Item("reminders", "Reminders"), _submenu, JOURNAL)

    def shown(self, alert: Alert, details: Details) -> None:
        """Delete the file that `remind` made, unless it was only triggered ahead of its time."""
        watched = self._watched.get(details[0]) if alert is _REMIND else None
        schedule = watched.schedule if watched else None
        if schedule and schedule.is_temporary and schedule.next_after(self.context.latest().now) is None:
            with suppress(OSError):
                self._folder.file(schedule.name).unlink()

    def seconds_until_due(self, now: Moment) -> float | None:
        coming = self.context.latest().of(RemindersState).coming
        return max(1, coming[0][0] - now.wall) if coming else None

    def save(self, store: Store) -> Json:
        store.save_state(_SCHEDULER_KEY, self._checked_at)
        return {}

    def restore(self, store: Store, saved: Any) -> None:
        """Go on from the last run. A store that was locked is read late, so this run's times come first."""
        stored = store.load_state(_SCHEDULER_KEY)
        times = {name: float(at) for name, at in stored.items() if isinstance(at, int | float)}
        self._checked_at = times | self._checked_at

    def _follow(self, names: list[str], now: float) -> None:
        """Bring the watched reminders up to date with those that the folder has now."""
        for name, checked_at in self._checked_at.items():
            # What the clock leapt over does not fire, and a clock that was far ahead silences nothing.
            if is_clock_leap(checked_at, now) or checked_at - now > _CORRECTION_SECONDS:
                self._checked_at[name] = now
                self._watched.pop(name, None)
        self._watched = {name: self._refreshed(name, now) for name in names}
        self._checked_at = {name: max(self._checked_at.get(name, now), now) for name in names}

    def _refreshed(self, name: str, now: float) -> _Watched:
        """Return that reminder with the time at which it is next due. Only a changed file is read again."""
        file_stamp = change_stamp(self._folder.file(name))
        stamp = (self._folder.path, file_stamp, self._folder.is_enabled, time.timezone, time.altzone)
        if (known := self._watched.get(name)) and known.stamp == stamp:
            return known
        try:
            schedule = self._folder.read(name, now)
        except InputError as error:
            return _Watched(stamp, problem=str(error))
        if schedule.is_temporary and schedule.at and not is_clock_leap(schedule.at, now):
            return _Watched(stamp, schedule, schedule.at)  # it still has its file, so it was never shown
        # A new or edited reminder does not fire for times before its file was written.
        written = file_stamp[0] / 1e9 if file_stamp else now
        written = 0 if is_clock_leap(written, now) else min(written, now)  # a wrong clock may have dated it
        since = max(self._checked_at.get(name, 0), written)
        return _Watched(stamp, schedule, schedule.next_after(since or now))

    def _fire_due(self, files: list[str], now: float) -> None:
        """Announce each reminder whose time has come, or that has a trigger among the files."""
        asked_for = (file.removeprefix(TRIGGER_PREFIX) for file in files if file.startswith(TRIGGER_PREFIX))
        triggered = {name for name in asked_for if self._folder.consume_trigger(name)}
        for name, (stamp, schedule, due_at, _) in self._watched.items():
            if schedule and due_at is not None and due_at <= now:
                self._watched[name] = _Watched(stamp, schedule, schedule.next_after(now))
                cause = f"The reminder “{name}” ({schedule.timing}) came due at {local_clock(due_at, now)}."
            elif schedule and name in triggered:
                cause = f"A trigger file asked for the reminder “{name}”."
            else:
                continue
            self.context.notice(NotableEvent(_DUE, cause, (name, schedule.text, schedule.timing)))


FEATURE = Reminders
