"""Chooses a run and goes to its terminal, for `tidelamp go` and for clicks."""

from collections.abc import Sequence

from ...engine.feature import Click, Handler
from ...errors import TidelampError
from ...formats.text import one_line
from ...system.folders import Folders
from .runs import AgentsState, Run, mark_visited, place_of
from .terminals import reach

_NAMED_IN_AN_ERROR = 6


def go_to_run(state: AgentsState, folders: Folders, wanted: str) -> None:
    """Go to the most urgent run that fits `wanted`, which is an id or a project, or empty for any run."""
    run = _chosen(state.runs, wanted)
    reach.go_to(state.terminals[run.id])
    mark_visited(folders, run)


def _chosen(runs: Sequence[Run], wanted: str) -> Run:
    if not runs:
        raise TidelampError("no agent is running; `tidelamp doctor` says which are connected")
    name = wanted.strip().rstrip("/\\").casefold()
    fitting = [
        *(run for run in runs if not wanted or run.id == name),
        *(run for run in runs if run.project == wanted),
        *(run for run in runs if name and name in (run.project.casefold(), place_of(run).casefold())),
    ]
    if not fitting:
        others = ", ".join(f"{run.id} {place_of(run)}".strip() for run in runs[:_NAMED_IN_AN_ERROR])
        raise TidelampError(f"no run has the id or project '{one_line(wanted, 60)}'; there is {others}")
    return fitting[0]


def _go(click: Click) -> None:
    go_to_run(click.snapshot.of(AgentsState), click.folders, click.argument)


HANDLER = Handler("go", _go, repeatable=True)
