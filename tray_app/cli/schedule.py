"""`tidelamp schedule`."""

import time
from argparse import ArgumentParser, Namespace

from ...core.errors import InputError
from ...core.features.catalogue import require_settings
from ...core.features.reminders.cron import surprises
from ...core.features.reminders.schedules import ENABLED, Schedule, ScheduleFolder
from ...core.folders import Folders
from ...core.store.settings import Settings
from ...core.text import one_line
from ...core.times import iso_or_none, iso_utc, local_clock
from ..service.client import is_running, ring
from .output import print_json, tell, warn
from .parser import examples


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    add = actions.add_parser("add", help="add a reminder")
    add.add_argument("name", metavar="NAME")
    add.add_argument("cron", metavar="CRON", help="minute, hour, day, month and weekday, in local time")
    add.add_argument("text", metavar="TEXT", help="shown as a notification, and never run")
    actions.add_parser("list", help="list the reminders").add_argument("--json", action="store_true")
    for action, summary in {"remove": "remove a reminder", "trigger": "fire a reminder once, now"}.items():
        actions.add_parser(action, help=summary).add_argument("name", metavar="NAME")
    parser.epilog = examples(
        'tidelamp schedule add stretch "0 10-17 * * 1-5" "Stand up"', "tidelamp schedule trigger stretch"
    )


def run(options: Namespace) -> None:
    folders, now = Folders.for_user(), time.time()
    settings = require_settings(folders.settings_file)
    folder = ScheduleFolder(folders, settings)
    if options.action == "list":
        _list(folder, now, as_json=options.json)
    elif options.action == "add":
        schedule = Schedule(options.name, options.cron, options.text)
        folder.add(schedule, now)
        print(f"Added {schedule.name}; it is next due at {_next_in_words(schedule, now)}.")
        _warn_of_surprises(schedule)
    elif options.action == "trigger":
        folder.trigger(options.name)
        print(f"Triggered {one_line(options.name)}.")
    else:
        folder.remove(options.name)
        print(f"Removed {one_line(options.name)}.")
    tell_tray(folders, settings, needs_it=options.action in ("add", "trigger"))


def tell_tray(folders: Folders, settings: Settings, *, needs_it: bool) -> None:
    ring(folders)
    if not settings.get(ENABLED):
        warn(f"reminders are off; set schedules.enabled in {folders.settings_file}")
    elif needs_it and not is_running(folders):
        tell("Reminders fire only while the tray runs; start it with `tidelamp`.")


def _list(folder: ScheduleFolder, now: float, *, as_json: bool) -> None:
    schedules: list[Schedule] = []
    names, problem = folder.within_limit(folder.listing())
    if problem:
        warn(problem)
    for name in names:
        try:
            schedules.append(folder.read(name, now))
            _warn_of_surprises(schedules[-1])
        except InputError as error:
            warn(str(error))
    if as_json:
        print_json(
            [
                each._asdict() | {"at": iso_or_none(each.at), "next": iso_utc(_next(each, now))}
                for each in schedules
            ]
        )
        return
    for each in schedules:
        print(
            one_line(f"{each.name}  [{each.cron or 'once'}]  next {_next_in_words(each, now)}  {each.text}")
        )
    if not schedules:
        tell("No reminders; add one with `tidelamp schedule add`.")


def _next_in_words(schedule: Schedule, now: float) -> str:
    return local_clock(_next(schedule, now), now)


def _next(schedule: Schedule, now: float) -> float:
    return schedule.at or schedule.next_after(now) or now


def _warn_of_surprises(schedule: Schedule) -> None:
    for surprise in surprises(schedule.cron) if schedule.cron else ():
        warn(f"{schedule.name} ({schedule.cron}): {surprise}")
