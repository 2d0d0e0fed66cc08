"""`tidelamp workspace` adds, lists, switches and removes projects."""

import os
import time
from typing import Any

from ...core.errors import InputError
from ...core.features.journal.moving import move_journal
from ...core.features.journal.watcher import JournalWatcher, WorkspaceView
from ...core.features.workspaces.git_sharing import hide_journal, is_tracked
from ...core.features.workspaces.paths import existing_folder, repository_around
from ...core.features.workspaces.registry import Workspaces
from ...core.features.workspaces.watcher import look_at_workspaces
from ...core.features.workspaces.workspace import DEFAULT_NAME, Keeping, Workspace
from ...core.formats.text import one_line
from ...core.formats.times import iso_or_none
from ...core.system.folders import Folders
from .command import Command, Parser, tell, warn

_REMARKS = {Keeping.PRIVATE: " (private)", Keeping.SHARED: " (shared)"}


def add_workspace_option(parser: Parser) -> None:
    meaning = "a folder or a project's name (default: the one you are in, else the active one)"
    parser.add_argument("--workspace", metavar="DIR", help=meaning)


def chosen_workspace(folders: Folders, named: str | None) -> Workspace:
    """Return the project that `--workspace` names, or else the current one."""
    workspaces = Workspaces(folders)
    workspace = workspaces.current() if named is None else workspaces.at(named)
    warn(workspaces.problem)
    return workspace


def configure(parser: Parser) -> None:
    parser.set_defaults(json=False)
    add = parser.add_action("add", "add a folder and make it the active project", _add)
    add.add_argument("folder", metavar="DIR")
    flags = add.add_mutually_exclusive_group()
    for flag, keeping, effect in (
        ("--shared", Keeping.SHARED, "into the folder, for git to commit"),
        ("--private", Keeping.PRIVATE, "into Tidelamp's data folder, as is usual for a repository"),
        ("--keep-out-of-git", Keeping.FOLDER, "into the folder, hidden from git"),
    ):
        meaning = f"move its journal {effect}"
        flags.add_argument(flag, dest="keeping", action="store_const", const=keeping, help=meaning)
    parser.add_action("list", "show each project with its reading", run).add_json()
    for action in (
        parser.add_action("use", "make a project the active one", _use),
        parser.add_action("remove", "forget one; its journal stays", _remove),
    ):
        action.add_argument("folder", metavar="DIR", help="its path or its name")
    parser.examples(
        "tidelamp workspace add ~/thesis",
        "tidelamp workspace add --shared .",
        "tidelamp workspace use orbit",
        "tidelamp workspace list",
    )


def run(command: Command) -> None:
    folders, now, settings = command.folders, time.time(), command.settings()
    state = look_at_workspaces(folders, now, every_one=True)
    views = JournalWatcher(folders, finds_losses=False).poll(state, now, settings)
    warn(state.problem, *(problem for view in views for problem in view.problems))
    rows = [_as_row(view, now) for view in views]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    command.answer([_as_json(view) for view in views], *lines)


def _use(command: Command) -> None:
    tell(f"The active project is now {Workspaces(command.folders).use(command.folder).name}.")
    command.notify_tray()


def _add(command: Command) -> None:
    keeping, workspaces = command.keeping, Workspaces(command.folders)
    if keeping is Keeping.FOLDER and not repository_around(existing_folder(command.folder)):
        raise InputError(f"{command.folder} is not in a git repository; add it without --keep-out-of-git")
    was_default = workspaces.active().is_default
    added, source = workspaces.add(command.folder), None
    stays_private = keeping is Keeping.FOLDER and added.keeping is Keeping.PRIVATE
    if keeping and not (stays_private or added.is_default):
        source, added = move_journal(added, keeping), added.kept(keeping)
    hide_journal(added)
    command.notify_tray()
    tell(f"The active project is now {added.name}. Its pulses go to {added.journal}")
    if source:
        tell(f"Its journal was moved there from {source.journal}")
    _point_to_other_journals(workspaces, added)
    _tell_what_git_sees(added, keeping, source)
    if was_default and _has_pulses(workspaces.default):
        tell(f"For the pulses logged outside any project: tidelamp log --workspace {DEFAULT_NAME}")


def _tell_what_git_sees(added: Workspace, wanted: Keeping | None, source: Workspace | None) -> None:
    """Say that git does not see the journal, or warn where git will not do what the flag suggests."""
    if added.keeping is Keeping.DATA_FOLDER:
        tell("That is out of git's reach; --shared puts the journal into the repository.")
    elif wanted is Keeping.PRIVATE and source and is_tracked(source.journal):
        warn("git tracked it, so it now shows as deleted, and what was committed stays in git's history")
    elif wanted is Keeping.FOLDER and not added.private:
        for file in filter(is_tracked, (added.journal, added.last_sample)):
            name = file.relative_to(added.path).as_posix()
            warn(f"git already tracks {name}, and goes on until you run: git rm --cached {name}")


def _point_to_other_journals(workspaces: Workspaces, added: Workspace) -> None:
    """Tell of a second journal of the added project, or of one without a folder that may be its own."""
    other_way = added.kept(Keeping.FOLDER if added.private else Keeping.PRIVATE)
    if other_way.journal != added.journal and _has_pulses(other_way) and not is_tracked(other_way.journal):
        tell(f"It also has pulses in {other_way.journal}; adding it with --private joins the two.")
    for each in () if _has_pulses(added) else workspaces.all():
        if each.is_added and _has_pulses(each) and not each.is_available():
            tell(f"A journal has lost its folder. If that was this one, copy the lines from {each.journal}")


def _remove(command: Command) -> None:
    removed = Workspaces(command.folders).remove(command.folder)
    command.notify_tray()
    tell(f"Removed {removed.name}.")
    if _has_pulses(removed):
        tell(f"Its pulses stay in {removed.journal}, and in the history and exports.")
    elif not removed.has_files_in_reach():
        tell(f"For any pulses that were kept for it: tidelamp log --workspace {DEFAULT_NAME}")


def _has_pulses(workspace: Workspace) -> bool:
    return workspace.has_journal() and os.path.getsize(workspace.journal) > 0


def _as_row(view: WorkspaceView, now: float) -> tuple[str, ...]:
    workspace, reading = view.workspace, view.reading
    place = one_line(str(workspace.path)) + _REMARKS.get(workspace.keeping, "")
    return (
        f"{'*' if view.active else ' '} {workspace.name}",
        reading.word if reading else "unknown",
        view.last_pulse_in_words(now),
        "(for pulses outside any project)" if workspace.is_default else place,
    )


def _as_json(view: WorkspaceView) -> dict[str, Any]:
    return {
        "name": view.workspace.name,
        "path": str(view.workspace.path),
        "journal": str(view.workspace.journal),
        "private": view.workspace.private,
        "added": view.workspace.is_added and not view.workspace.is_default,
        "active": view.active,
        "available": view.available,
        "coherence": view.reading.to_json() if view.reading else None,
        "last_pulse_at": iso_or_none(view.last_pulse_at),
        "files": view.scan.file_count if view.available else None,
        "partial": view.scan.partial,
    }
