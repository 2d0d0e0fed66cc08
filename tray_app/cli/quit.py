"""`tidelamp quit`."""

from argparse import ArgumentParser, Namespace

from ...core.folders import Folders
from ..service.client import stop_tray
from .output import tell
from .parser import examples


def configure(parser: ArgumentParser) -> None:
    parser.epilog = examples("tidelamp quit")


def run(options: Namespace) -> None:
    tell("Tidelamp has quit." if stop_tray(Folders.for_user()) else "Tidelamp is not running.")
