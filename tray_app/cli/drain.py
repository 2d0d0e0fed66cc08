"""`tidelamp drain`."""

from ...core.features.drain.report import owners_in
from ...core.features.drain.shares import measure
from ...core.features.drain.wording import shares_table
from .command import Command
from .parser import Parser, number_from


def configure(parser: Parser) -> None:
    parser.add_argument(
        "--seconds",
        type=number_from(0.1, 600),
        default=2,
        metavar="N",
        help="how long to measure (default: 2)",
    )
    parser.add_json()
    parser.examples("tidelamp drain", "tidelamp drain --seconds 10 --json")


def run(command: Command) -> None:
    shares = measure(owners_in(command.look().data), command.seconds)
    command.answer(shares.as_json(), shares_table(shares))
