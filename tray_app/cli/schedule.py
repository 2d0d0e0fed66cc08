"""The commands for reminders: `tidelamp schedule`, and `tidelamp remind` for one that fires once."""

import re
import time

from ...core.errors import InputError
from ...core.features.reminders.cron import surprises
from ...core.features.reminders.schedules import ENABLED, Schedule, ScheduleFolder
from ...core.formats.text import one_line
from ...core.formats.times import DAY, iso_or_none, iso_utc, local_clock, span_in_words
from ...core.formats.typed_times import Direction, NotATimeError, parse_time
from ..service.client import is_running
from .command import Command, Parser, print_json, tell, warn

_MOST_WORDS_IN_A_TIME = 8
_UNCLEAR = "could be part of the time or of the text"
_ZONE_NAME = "(?i:[ecmp][sd]t|ces?t)|[ECMP]T|[BIJ]ST|AE[SD]T"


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


def configure_remind(parser: Parser) -> None:
    parser.add_argument("when", metavar="WHEN", help="a length of time, or a time to come (local)")
    parser.add_argument("text", nargs="+", metavar="TEXT", help="shown as a notification, and never run")
    parser.examples(
        'tidelamp remind "in 20 minutes" tea',
        "tidelamp remind 15:30 call the bank",
        'tidelamp remind "tomorrow 9:00" review the migration',
    )


def run_remind(command: Command) -> None:
    now = time.time()
    when, text = _time_and_text([command.when, *command.text], now)
    name = _folder(command).add_once(when, text, now)
    wait = f", in {span_in_words(when - now + 1)}" if when - now < 2 * DAY else ""
    print(f"Added {name}; it is due at {local_clock(when, now)}{wait}.")
    _tell_tray(command, needs_it=True)


def _time_and_text(words: list[str], now: float) -> tuple[float, str]:
    """Find where the time ends, so that without quotes no part of it is taken for the text.

    "friday 5pm tea" is clear. "5pm friday tea" is refused, since "5pm sun cream" has the same shape. So are
    "friday 3 tea" and "5pm PST tea", whose hour or zone would otherwise be lost.
    """

    def read(*some: str) -> float | str | None:
        """Return the moment that the words name, or why it is refused, or `None` for no time."""
        try:
            return parse_time(" ".join(some), now, Direction.FUTURE)
        except NotATimeError:
            return None
        except InputError as error:
            return str(error)

    # Take the most words that still read as a time. Plain words that change nothing are left to the text.
    counts = range(min(len(words) - 1, _MOST_WORDS_IN_A_TIME), 1, -1)
    count = next((count for count in counts if read(*words[:count]) is not None), 1)
    longer, more = (one_line(" ".join(words[start:count]), 40) for start in (0, 1))
    is_one_time = more.lower() in ("am", "pm") or re.fullmatch(r"[\d-]{10}", words[0])  # or a date begins it
    if read(*words[:count]) == read(words[0]) and not (is_one_time or re.search(r"\d", more)):
        count = 1
    elif isinstance(read(words[0]), float) and re.search(r"\d", words[0]) and not is_one_time:
        raise InputError(f"'{more}' {_UNCLEAR}; put quotes around \"{longer}\", or around the whole text")
    when = parse_time(" ".join(words[:count]), now, Direction.FUTURE)
    lacks_clock = read(*words[:count], "noon") is not None
    following = next((word for word in words[count:] if word not in ("at", "around", "morning")), "")
    if re.fullmatch(r"\d\S*" if lacks_clock else _ZONE_NAME, following):
        remedy = "write a local time such as 17:00 and then the text, or put quotes around the whole text"
        raise InputError(f"'{one_line(following, 40)}' {_UNCLEAR}; {remedy}")
    return when, " ".join(words[count:])


def _folder(command: Command) -> ScheduleFolder:
    return ScheduleFolder(command.folders, command.settings())


def _tell_tray(command: Command, *, needs_it: bool = False) -> None:
    """Tell the tray of the change, and warn the user if no reminder can fire."""
    command.notify_tray()
    if not command.settings().get(ENABLED):
        warn(f"reminders are off; set schedules.enabled in {command.folders.settings_file}")
    elif needs_it and not is_running(command.folders):
        tell("Reminders fire only while the tray runs; start it with `tidelamp`.")


def _add(command: Command) -> None:
    schedule, now = Schedule(command.name, command.cron, command.text), time.time()
    _folder(command).add(schedule, now)
    print(f"Added {schedule.name}; it is next due at {local_clock(_next(schedule, now), now)}.")
    _warn_of_surprises(schedule)
    _tell_tray(command, needs_it=True)


def _trigger(command: Command) -> None:
    _folder(command).trigger(command.name)
    print(f"Triggered {one_line(command.name)}.")
    _tell_tray(command, needs_it=True)


def _remove(command: Command) -> None:
    _folder(command).remove(command.name)
    print(f"Removed {one_line(command.name)}.")
    _tell_tray(command)


def _list(command: Command) -> None:
    schedules: list[Schedule] = []
    folder, now = _folder(command), time.time()
    for name in folder.names():
        try:
            schedules.append(folder.read(name, now))
            _warn_of_surprises(schedules[-1])
        except InputError as error:
            warn(str(error))
    if command.json:
        print_json([_as_json(each, now) for each in schedules])
    elif schedules:
        print(*(_in_words(each, now) for each in schedules), sep="\n")
    else:
        tell("No reminders; add one with `tidelamp schedule add`.")
    _tell_tray(command)


def _as_json(schedule: Schedule, now: float) -> dict[str, object]:
    return {**schedule._asdict(), "at": iso_or_none(schedule.at), "next": iso_utc(_next(schedule, now))}


def _in_words(schedule: Schedule, now: float) -> str:
    tense = "next" if schedule.next_after(now) else "was due"
    when = f"[{schedule.timing}]  {tense} {local_clock(_next(schedule, now), now)}"
    return one_line(f"{schedule.name}  {when}  {schedule.text}")


def _next(schedule: Schedule, now: float) -> float:
    """Return the time to show. That of a one-off may have passed."""
    return schedule.at or schedule.next_after(now) or now


def _warn_of_surprises(schedule: Schedule) -> None:
    for surprise in surprises(schedule.cron) if schedule.cron else ():
        warn(f"{schedule.name} ({schedule.cron}): {surprise}")
