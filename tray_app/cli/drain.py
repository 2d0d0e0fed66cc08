"""`tidelamp drain`."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress

from ...core.features.drain.report import owners_in
from ...core.features.drain.shares import measure
from ...core.features.drain.wording import shares_table
from ...core.text import one_line
from .looking import look
from .output import print_json
from .parser import examples

_LEAST_SECONDS, _MOST_SECONDS = 0.1, 600


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--seconds", type=_seconds, default=2, metavar="N", help="how long to measure (default: 2)"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.epilog = examples("tidelamp drain", "tidelamp drain --seconds 10 --json")


def run(options: Namespace) -> None:
    shares = measure(owners_in(look().data), options.seconds)
    if options.json:
        print_json(shares.as_json())
    else:
        print(shares_table(shares))


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if _LEAST_SECONDS <= (seconds := float(text)) <= _MOST_SECONDS:
            return seconds
    raise ArgumentTypeError(
        f"'{one_line(text, 40)}' is not a number from {_LEAST_SECONDS} to {_MOST_SECONDS}"
    )
