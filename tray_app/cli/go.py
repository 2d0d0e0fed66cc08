"""Implements `tidelamp go`."""

import sys
from contextlib import suppress

from ...core.beliefs.moment import Timekeeper
from ...core.errors import TidelampError
from ...core.features.agents.go import dismiss, fitting_runs, go_to_run, mark_visited
from ...core.features.agents.runs import AgentsState
from ...core.features.agents.terminals.reach import select_pane
from ...core.system.folders import Folders
from ...core.system.session import has_display
from ..service.live import read_only_engine
from .command import Command, Parser, tell


def configure(parser: Parser) -> None:
    parser.add_argument(
        "which",
        nargs="?",
        default="",
        metavar="PROJECT_OR_ID",
        help="the run that needs you most unless given; again within ten seconds, the next one",
    )
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--dismiss", action="store_true", help="take it off the list until it next reports")
    how.add_argument("--pane-only", action="store_true", help="select its pane, and print its SSH_CONNECTION")
    parser.examples("tidelamp go", "tidelamp go billing", "tidelamp go --dismiss billing")


def run(command: Command) -> None:
    try:
        with read_only_engine(command.folders, "agents") as engine:
            engine.tick(Timekeeper().now())
            state = engine.snapshot.of(AgentsState)
        if command.dismiss:
            dismiss(command.folders, chosen := fitting_runs(state.listed, command.which)[0])
            tell(f"Dismissed {chosen.label} until it next reports.")
        elif command.pane_only:
            chosen = fitting_runs(state.runs, command.which)[0]
            print(select_pane(state.terminals[chosen.id]))
            mark_visited(command.folders, chosen)
        elif remark := go_to_run(state, command.folders, command.which):
            tell(remark)
            _show_on_screen(command.folders, "Tidelamp", remark)
    except TidelampError as error:
        if not command.pane_only:
            _show_on_screen(command.folders, "Tidelamp could not do that", str(error))
        raise
    finally:
        command.notify_tray()  # Even a failed try may have moved events from the spool into the store.


def _show_on_screen(folders: Folders, title: str, text: str) -> None:
    """Repeat a message as a notification if nobody can read stderr, as under a hot key."""
    if has_display() and not sys.stderr.isatty():
        from ..service.notifying import notify  # it loads Pillow and D-Bus

        with suppress(TidelampError):
            notify(folders, title, text)
