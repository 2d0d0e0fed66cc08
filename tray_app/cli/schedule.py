"""`tidelamp schedule`."""

import time

from ...core.errors import InputError
from ...core.features.reminders.cron import surprises
from ...core.features.reminders.schedules import ENABLED, Schedule, ScheduleFolder
from ...core.formats.text import one_line
from ...core.formats.times import iso_or_none, iso_utc, local_clock
from ..service.client import is_running
from .command import Command
from .output import print_json, tell, warn
from .parser import Parser


def configure(parser: Parser) -> None:
    add = parser.add_action("add", "add a reminder", _add)
    add.add_argument("name", metavar="NAME")
    add.add_argument("cron", metavar="CRON", help="minute, hour, day, month and weekday, in local time")
    add.add_argument("text", metavar="TEXT", help="shown as a notification, and never run")
    parser.add_action("list", "list the reminders", _list).add_json()
    parser.add_action("remove", "remove a reminder", _remove).add_argument("name", metavar="NAME")
    parser.add_action("trigger", "fire a reminder once, now", _trigger).add_argument("name", metavar="NAME")
    parser.examples(
        'tidelamp schedule add stretch "0 10-17 * * 1-5" "Stand up"', "tidelamp schedule trigger stretch"
    )


def schedule_folder(command: Command) -> ScheduleFolder:
    return ScheduleFolder(command.folders, command.settings())


def tell_tray(command: Command, *, needs_it: bool = False) -> None:
    command.notify_tray()
    if not command.settings().get(ENABLED):
        warn(f"reminders are off; set schedules.enabled in {command.folders.settings_file}")
    elif needs_it and not is_running(command.folders):
        tell("Reminders fire only while the tray runs; start it with `tidelamp`.")


def _add(command: Command) -> None:
    schedule, now = Schedule(command.name, command.cron, command.text), time.time()
    schedule_folder(command).add(schedule, now)
    print(f"Added {schedule.name}; it is next due at {_next_in_words(schedule, now)}.")
    _warn_of_surprises(schedule)
    tell_tray(command, needs_it=True)


def _trigger(command: Command) -> None:
    schedule_folder(command).trigger(command.name)
    print(f"Triggered {one_line(command.name)}.")
    tell_tray(command, needs_it=True)


def _remove(command: Command) -> None:
    schedule_folder(command).remove(command.name)
    print(f"Removed {one_line(command.name)}.")
    tell_tray(command)


def _list(command: Command) -> None:
    schedules: list[Schedule] = []
    folder, now = schedule_folder(command), time.time()
    names, problem = folder.within_limit(folder.listing())
    warn(problem)
    for name in names:
        try:
            schedules.append(folder.read(name, now))
            _warn_of_surprises(schedules[-1])
        except InputError as error:
            warn(str(error))
    if command.json:
        rows = (
            each._asdict() | {"at": iso_or_none(each.at), "next": iso_utc(_next(each, now))}
            for each in schedules
        )
        print_json(list(rows))
    elif schedules:
        print(*(_in_words(each, now) for each in schedules), sep="\n")
    else:
        tell("No reminders; add one with `tidelamp schedule add`.")
    tell_tray(command)


def _in_words(schedule: Schedule, now: float) -> str:
    tense = "next" if schedule.next_after(now) else "was due"
    when = f"[{schedule.cron or 'once'}]  {tense} {_next_in_words(schedule, now)}"
    return one_line(f"{schedule.name}  {when}  {schedule.text}")


def _next_in_words(schedule: Schedule, now: float) -> str:
    return local_clock(_next(schedule, now), now)


def _next(schedule: Schedule, now: float) -> float:
    return schedule.at or schedule.next_after(now) or now


def _warn_of_surprises(schedule: Schedule) -> None:
    for surprise in surprises(schedule.cron) if schedule.cron else ():
        warn(f"{schedule.name} ({schedule.cron}): {surprise}")
