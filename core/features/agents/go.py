"""Chooses a run, and goes to its terminal or dismisses it, for `tidelamp go` and for clicks."""

import time
from collections.abc import Sequence
from contextlib import suppress

from ...activity.spool import record
from ...agents.events import EventKind
from ...agents.reports import AgentEvent
from ...engine.alerts import Notice
from ...engine.feature import Click, Handler
from ...errors import TidelampError
from ...formats.text import one_line
from ...system.files import write_atomically
from ...system.folders import Folders
from .runs import AgentsState, Run, RunState
from .terminals import reach
from .terminals.ssh import go_to_remote

_NAMED_IN_AN_ERROR = 6
_CYCLE_SECONDS = 10
_CYCLE_FILE = "go-cycle"  # It lists the runs that the latest presses tried, the last one at the end.


def go_to_run(state: AgentsState, folders: Folders, wanted: str) -> str | None:
    """Go to the first run that fits `wanted` and can be reached. Return any remark for the user.

    With no `wanted`, presses in quick succession go round the runs that need the user.
    """
    runs, visited = fitting_runs(state.listed, wanted), _visited_lately(folders)
    if not wanted:
        runs = [run for run in runs if run.needs_user] or runs
        runs.sort(key=lambda run: visited.index(run.id) if run.id in visited else -1)
    failures: list[str] = []
    for run in runs:
        if run.died and failures:  # Only the first failure is told, so this one stays for the next press.
            continue
        if not wanted:
            visited = [*(each for each in visited if each != run.id), run.id]
            with suppress(OSError):  # A full disk costs only the cycling.
                write_atomically(folders.data / _CYCLE_FILE, "\n".join(visited).encode())
        try:
            remark = _visit(state, folders, run)
            return f"{remark or ''} One was passed over: {failures[0]}".strip() if failures else remark
        except reach.PartlyReachedError:  # To go on could select another tab in place of this one.
            raise
        except TidelampError as error:
            failures.append(str(error))
    raise TidelampError(failures[0])


def fitting_runs(runs: Sequence[Run], wanted: str) -> list[Run]:
    """Return the runs with that id, or else that project, name or host, or all. There is at least one."""
    if not runs:
        raise TidelampError("no agent is running; `tidelamp doctor` says which are connected")
    name = wanted.strip().rstrip("/\\").casefold()
    fitting = (
        [run for run in runs if not wanted or run.id.casefold() == name]
        or [run for run in runs if run.project == wanted]
        or [run for run in runs if name and name in map(str.casefold, _names_of(run))]
    )
    if not fitting:
        others = ", ".join(f"{run.id} {run.label}" for run in runs[:_NAMED_IN_AN_ERROR])
        raise TidelampError(f"no run has the id or project '{one_line(wanted, 60)}'; there is {others}")
    return fitting


def mark_visited(folders: Folders, run: Run) -> None:
    """Clear a finished turn's badge, with or without a tray. It is for the caller to notify the tray."""
    record(folders, AgentEvent(time.time(), *run.key, EventKind.VISITED))


def dismiss(folders: Folders, run: Run) -> None:
    """Take a run off the list until it next reports. It is for the caller to notify the tray.

    For a run of another machine, this leaves a session that has no project and only holds that time.
    """
    record(folders, AgentEvent(max(time.time(), run.last_event), *run.key, EventKind.DISMISSED))


def _names_of(run: Run) -> tuple[str, ...]:
    return run.project, run.place, run.name, run.label, run.host or ""


def _visit(state: AgentsState, folders: Folders, run: Run) -> str | None:
    if run.host and run.state is RunState.UNKNOWN:  # To try would cost ten seconds for each such run.
        raise TidelampError(f"{run.host} is out of reach")
    if run.died:  # The message is all that there is to see.
        (dismiss if run.host else mark_visited)(folders, run)
        raise TidelampError(f"{run.label} died in mid-turn, and is now off the list")
    if run.host:
        return go_to_remote(run.host, run.id)
    remark = reach.go_to(state.terminals[run.id])
    mark_visited(folders, run)
    return remark


def _visited_lately(folders: Folders) -> list[str]:
    with suppress(OSError):
        if abs(time.time() - (folders.data / _CYCLE_FILE).stat().st_mtime) <= _CYCLE_SECONDS:
            return (folders.data / _CYCLE_FILE).read_text("utf-8", "replace").splitlines()
    return []


def _go(click: Click) -> Notice | None:
    remark = go_to_run(click.snapshot.of(AgentsState), click.folders, click.argument)
    return Notice("Tidelamp", remark) if remark else None


def _dismiss(click: Click) -> None:
    for run in click.snapshot.of(AgentsState).listed:
        if run.id == click.argument:
            dismiss(click.folders, run)


PARTS = (Handler("dismiss", _dismiss, repeatable=True), Handler("go", _go, repeatable=True))
