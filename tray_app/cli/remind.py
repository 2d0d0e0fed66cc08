"""`tidelamp remind`: a reminder that fires once."""

import time

from ...core.times import local_clock, span_in_words
from ...core.typed_times import parse_future
from .command import Command
from .parser import Parser
from .schedule import schedule_folder, tell_tray


def configure(parser: Parser) -> None:
    parser.add_argument("when", metavar="WHEN", help="a length of time, or a time to come (local)")
    parser.add_argument("text", nargs="+", metavar="TEXT", help="shown as a notification, and never run")
    parser.examples(
        'tidelamp remind "in 20 minutes" tea',
        "tidelamp remind 15:30 call the bank",
        'tidelamp remind "tomorrow 9:00" review the migration',
    )


def run(command: Command) -> None:
    now = time.time()
    when = parse_future(command.when, now)
    name = schedule_folder(command).add_once(when, " ".join(command.text), now)
    print(f"Added {name}; it is due at {local_clock(when, now)}, in {span_in_words(when - now + 1)}.")
    tell_tray(command, needs_it=True)
