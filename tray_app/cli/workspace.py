"""`tidelamp workspace`: add, list, switch or remove workspaces."""

import time
from typing import Any

from ...core.features.journal.pulse_queue import PulseQueue
from ...core.features.journal.state import WorkspaceView
from ...core.features.workspaces.workspace import DEFAULT_NAME, Workspace, workspace_at
from ...core.features.workspaces.workspaces import Workspaces, existing_folder
from ...core.folders import Folders
from ...core.text import one_line
from ...core.times import iso_or_none
from .command import Command
from .output import tell, warn
from .parser import Parser


def add_workspace_option(parser: Parser) -> None:
    parser.add_argument(
        "--workspace",
        metavar="DIR",
        help="a folder or a workspace's name (default: the one you are in, else the active one)",
    )


def chosen_workspace(folders: Folders, named: str | None) -> Workspace:
    workspaces = Workspaces(folders)
    workspace = workspaces.current() if named is None else workspaces.at(named)
    warn(workspaces.problem)
    return workspace


def configure(parser: Parser) -> None:
    parser.set_defaults(json=False)
    add = parser.add_action("add", "add a folder and make it the active workspace", _add_minding_git)
    add.add_argument("folder", metavar="DIR")
    keeping = add.add_mutually_exclusive_group()
    keeping.add_argument(
        "--keep-out-of-git", action="store_true", help="list its two files in the repository's info/exclude"
    )
    keeping.add_argument(
        "--private", action="store_true", help="keep its two files in Tidelamp's data folder"
    )
    parser.add_action("list", "show each workspace with its reading", run).add_json()
    for action in (
        parser.add_action("use", "make a workspace the active one", _use),
        parser.add_action("remove", "forget one; its journal stays", _remove),
    ):
        action.add_argument("folder", metavar="DIR", help="its path or its name")
    parser.examples(
        "tidelamp workspace add --keep-out-of-git .",
        "tidelamp workspace add --private ~/client-site",
        "tidelamp workspace use orbit",
        "tidelamp workspace list",
    )


def run(command: Command) -> None:
    # `pulse` and `log` load this module too.
    from ...core.features.journal.landing import land_waiting_pulses
    from ...core.features.journal.watcher import JournalWatcher
    from ...core.features.workspaces.watcher import look_at_workspaces

    folders, now, settings = command.folders, time.time(), command.settings()
    land_waiting_pulses(folders)
    state = look_at_workspaces(folders, now)
    views = JournalWatcher(folders).poll(state, now, settings)
    warn(state.problem, *(problem for view in views for problem in view.problems))
    rows = [_as_row(view, now) for view in views]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    command.answer([_as_json(view) for view in views], *lines)


def _use(command: Command) -> None:
    tell(f"The active workspace is now {Workspaces(command.folders).use(command.folder).name}.")
    command.ring()


def _add_minding_git(command: Command) -> None:
    from ...core.features.workspaces.git_sharing import NAMED, keep_out_of_git, tracked_files, would_be_added

    # First, so that a folder which is in no repository is not added after all.
    listed_in = keep_out_of_git(existing_folder(command.folder)) if command.keep_out_of_git else None
    added = _add(command.folders, command.folder, command.private)
    command.ring()
    if listed_in:
        tell(f"{NAMED} are kept out of git, by {listed_in}")
        for name in tracked_files(added.path):
            warn(f"git already tracks {name}, and goes on until you run: git rm --cached {name}")
    elif not added.private and would_be_added(added.path):
        tell(f"This is a git repository, so `git add -A` would commit {NAMED}.")
        tell("Unless you mean to share them, add it again with --keep-out-of-git or --private.")


def _add(folders: Folders, folder: str, private: bool) -> Workspace:
    workspaces = Workspaces(folders)
    was_default = workspaces.active().is_default
    added = workspaces.add(folder, private)
    tell(f"The active workspace is now {added.name}. Its pulses go to {added.journal}")
    other_way = workspace_at(folders, added.path, not added.private)
    if workspaces.moved_from:
        tell(f"It was {workspaces.moved_from} before: it stays private, and its journal came along.")
    elif not _has_pulses(added) and not _has_pulses(other_way):
        _point_to_strays(workspaces, added)
    if other_way.journal != added.journal and _has_pulses(other_way):
        tell(f"Its earlier pulses stay in {other_way.journal}; copy their lines over to have them count.")
    if was_default and _has_pulses(workspaces.default):
        tell(f"For the pulses logged until now: tidelamp log --workspace {DEFAULT_NAME}")
    return added


def _point_to_strays(workspaces: Workspaces, added: Workspace) -> None:
    listed = {each.journal for each in workspaces.all()}
    strays = [journal for journal in workspaces.stray_journals() if added.private or journal in listed]
    for journal in strays:
        tell(f"A private journal has lost its folder: {journal}")
    if strays:
        first = "" if added.private else "add it again with --private, and then "
        tell(f"If that was this folder, {first}copy the lines over to have them count.")


def _remove(command: Command) -> None:
    kept = [pulse.workspace.path for pulse in PulseQueue(command.folders).waiting()]
    removed = Workspaces(command.folders).remove(command.folder)
    command.ring()
    tell(f"Removed {removed.name}.")
    if _has_pulses(removed):
        tell(f"Its pulses stay in {removed.journal}, and in the history and exports.")
    if removed.path in kept and not removed.has_files_in_reach():
        tell(f"For the pulses that were kept for it: tidelamp log --workspace {DEFAULT_NAME}")


def _has_pulses(workspace: Workspace) -> bool:
    try:
        return workspace.has_files_in_reach() and workspace.journal.stat().st_size > 0
    except OSError:
        return False


def _as_row(view: WorkspaceView, now: float) -> tuple[str, ...]:
    workspace, reading = view.workspace, view.reading
    place = one_line(str(workspace.path)) + (" (private)" if workspace.private else "")
    return (
        f"{'*' if view.active else ' '} {workspace.name}",
        reading.in_words() if reading else "unknown",
        view.last_pulse_in_words(now),
        "(in Tidelamp's data folder)" if workspace.is_default else place,
    )


def _as_json(view: WorkspaceView) -> dict[str, Any]:
    return {
        "name": view.workspace.name,
        "path": str(view.workspace.path),
        "journal": str(view.workspace.journal),
        "private": view.workspace.private,
        "active": view.active,
        "available": view.available,
        "coherence": view.reading.to_json() if view.reading else None,
        "last_pulse_at": iso_or_none(view.last_pulse_at),
        "files": view.scan.file_count if view.available else None,
        "partial": view.scan.partial,
    }
