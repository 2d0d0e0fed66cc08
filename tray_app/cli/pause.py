"""`tidelamp pause`."""

import time

from ...core.features.pause.pause import LONGEST_SECONDS
from ...core.times import MINUTE, local_clock
from ..service.live import pause
from .command import Command
from .parser import Parser, number_from


def configure(parser: Parser) -> None:
    minutes = number_from(0, LONGEST_SECONDS // MINUTE)
    parser.add_argument(
        "minutes", type=minutes, nargs="?", default=60, metavar="MINUTES", help="60 unless given; 0 resumes"
    )
    parser.examples("tidelamp pause", "tidelamp pause 25", "tidelamp pause 0")


def run(command: Command) -> None:
    pause(command.folders, command.minutes)
    now = time.time()
    until = local_clock(now + command.minutes * MINUTE, now)
    print(f"Paused until {until}; a critical battery still notifies." if command.minutes else "Resumed.")
