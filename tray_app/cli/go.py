"""`tidelamp go`."""

from argparse import ArgumentParser, Namespace

from ...core.beliefs.moment import Timekeeper
from ...core.features.agents.go import go_to_run
from ...core.features.agents.state import AgentsState
from ...core.folders import Folders
from ..service.client import ring
from ..service.live import engine_that_looks
from .parser import examples


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "run", nargs="?", default="", metavar="PROJECT_OR_ID", help="the run that needs you most unless given"
    )
    parser.epilog = examples("tidelamp go", "tidelamp go billing", 'tidelamp go "billing (main)"')


def run(options: Namespace) -> None:
    folders = Folders.for_user()
    try:
        with engine_that_looks(folders) as engine:
            engine.tick(Timekeeper().now())
            state = engine.snapshot.of(AgentsState)
        go_to_run(state, folders, options.run)
    finally:
        ring(folders)  # even looking may have moved events from the spool into the store
