"""`tidelamp beliefs`."""

from .command import Command
from .parser import Parser


def configure(parser: Parser) -> None:
    parser.add_json()
    parser.examples("tidelamp beliefs", "tidelamp beliefs --json | jq .charge.confidence")


def run(command: Command) -> None:
    report = command.look()
    command.answer(report.data["beliefs"], *report.labels("beliefs"))
