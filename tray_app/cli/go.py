"""Implements `tidelamp go`."""

from ...core.beliefs.moment import Timekeeper
from ...core.features.agents.go import go_to_run
from ...core.features.agents.runs import AgentsState
from ..service.live import read_only_engine
from .command import Command
from .parser import Parser


def configure(parser: Parser) -> None:
    parser.add_argument(
        "which",
        nargs="?",
        default="",
        metavar="PROJECT_OR_ID",
        help="the run that needs you most unless given",
    )
    parser.examples("tidelamp go", "tidelamp go billing", 'tidelamp go "billing (main)"')


def run(command: Command) -> None:
    try:
        with read_only_engine(command.folders) as engine:
            engine.tick(Timekeeper().now())
            state = engine.snapshot.of(AgentsState)
        go_to_run(state, command.folders, command.which)
    finally:
        command.notify_tray()  # Even a failed try may have moved events from the spool into the store.
