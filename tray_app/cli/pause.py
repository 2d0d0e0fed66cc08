"""`tidelamp pause`."""

import time
from argparse import ArgumentParser, Namespace

from ...core.errors import InputError
from ...core.features.pause.pause import LONGEST_SECONDS
from ...core.folders import Folders
from ...core.times import MINUTE, local_clock
from ..service.live import pause
from .parser import examples

_LONGEST_MINUTES = LONGEST_SECONDS // MINUTE


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "minutes", type=float, nargs="?", default=60, metavar="MINUTES", help="60 unless given; 0 resumes"
    )
    parser.epilog = examples("tidelamp pause", "tidelamp pause 25", "tidelamp pause 0")


def run(options: Namespace) -> None:
    if not 0 <= options.minutes <= _LONGEST_MINUTES:
        raise InputError(f"a pause lasts 0 to {_LONGEST_MINUTES:,} minutes, not {options.minutes:g}")
    pause(Folders.for_user(), options.minutes)
    now = time.time()
    until = local_clock(now + options.minutes * MINUTE, now)
    print(f"Paused until {until}; a critical battery still notifies." if options.minutes else "Resumed.")
