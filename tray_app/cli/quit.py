"""`tidelamp quit`."""

from ..service.client import stop_tray
from .command import Command
from .output import tell
from .parser import Parser


def configure(parser: Parser) -> None:
    parser.examples("tidelamp quit")


def run(command: Command) -> None:
    tell("Tidelamp has quit." if stop_tray(command.folders) else "Tidelamp is not running.")
