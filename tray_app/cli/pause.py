"""The command `tidelamp pause`, which holds notifications back for a while."""

import time

from ...core.features.pause.feature import LONGEST_SECONDS
from ...core.formats.times import MINUTE, local_clock
from ...core.formats.typed_times import parse_minutes
from ..service.live import pause
from .command import Command, Parser


def configure(parser: Parser) -> None:
    parser.add_argument(
        "length", nargs="*", metavar="MINUTES|WHEN", help="25, 2h or 17:00; 60 unless given; 0 or off resumes"
    )
    parser.examples("tidelamp pause", "tidelamp pause 25", "tidelamp pause 17:00", "tidelamp pause 0")


def run(command: Command) -> None:
    text, now = " ".join(command.length or ["60"]), time.time()
    minutes = 0 if text.lower() == "off" else parse_minutes(text, now, LONGEST_SECONDS // MINUTE)
    pause(command.folders, minutes)
    until = local_clock(round(now + minutes * MINUTE), now)
    print(f"Paused until {until}; a critical battery still notifies." if minutes else "Resumed.")
