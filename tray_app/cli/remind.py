"""`tidelamp remind`: a reminder that fires once."""

import time
from argparse import ArgumentParser, Namespace

from ...core.features.catalogue import require_settings
from ...core.features.reminders.schedules import ScheduleFolder
from ...core.folders import Folders
from ...core.times import local_clock, span_in_words
from ...core.typed_times import parse_future
from .parser import examples
from .schedule import tell_tray


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("when", metavar="WHEN", help="a length of time, or a time to come (local)")
    parser.add_argument("text", nargs="+", metavar="TEXT", help="shown as a notification, and never run")
    parser.epilog = examples(
        'tidelamp remind "in 20 minutes" tea',
        "tidelamp remind 15:30 call the bank",
        'tidelamp remind "tomorrow 9:00" review the migration',
    )


def run(options: Namespace) -> None:
    folders, now = Folders.for_user(), time.time()
    when, settings = parse_future(options.when, now), require_settings(folders.settings_file)
    name = ScheduleFolder(folders, settings).add_once(when, " ".join(options.text), now)
    print(f"Added {name}; it is due at {local_clock(when, now)}, in {span_in_words(when - now + 1)}.")
    tell_tray(folders, settings, needs_it=True)
