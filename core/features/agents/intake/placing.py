"""Gives each run and each commit its project, and keeps the stored totals with a project that has moved.

The hook only says in which folder something happened, because it has no time to read the list of projects.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ....activity.kinds import Activity, Commit, Kind
from ....store.database import Store
from ...workspaces.stored_paths import as_unicode, is_folder
from ...workspaces.workspace import Workspace, name_of
from ...workspaces.workspaces import Workspaces
from ..project_days import move_totals
from ..sessions import SessionKey
from ..spool_entries import AgentEvent, CommitPath, RunDetails, SpoolEntry

_MOVES_KEY = "moves_followed"


def with_projects(
    workspaces: Workspaces, store: Store, entries: Iterable[SpoolEntry]
) -> Iterator[SpoolEntry]:
    """Yield the entries with their project's path and name. Outside any project they stay as they are."""
    projects: dict[tuple[str, str], Workspace | None] = {}
    names: dict[SessionKey, str] = {}
    last_path = CommitPath(0, "")

    def project_at(folder: str, repository: str, time: float) -> Workspace | None:
        if repository and (folder, repository) not in projects:
            here, main = (
                workspaces.path_now(Path(each), time) for each in (folder or repository, repository)
            )
            # A work tree may have been deleted since, and then only its repository tells whose it was.
            is_telling = here.is_relative_to(main) or is_folder(here)
            projects[folder, repository] = workspaces.project_of(here if is_telling else main)
            follow_moves(workspaces, store)
        return projects.get((folder, repository))

    for entry in entries:
        if isinstance(entry, CommitPath):
            last_path = entry
        elif isinstance(entry, Activity) and entry.kind is Kind.COMMIT:
            place = entry if isinstance(entry, Commit) else last_path
            project, last_path = project_at(place.folder, place.repository, entry.time), CommitPath(0, "")
            commit = Commit(*entry._replace(project=name_of(project.path) if project else entry.project))
            commit.repository = as_unicode(project.path) if project else place.repository
            yield commit
        elif isinstance(entry, RunDetails) and (
            project := project_at(entry.folder, entry.repository, entry.time)
        ):
            workspaces.remember(project, for_pulse=False)
            names[entry.agent, entry.session] = name_of(project.path)
            yield entry._replace(repository=as_unicode(project.path))
        elif isinstance(entry, AgentEvent):
            yield entry._replace(project=names.pop((entry.agent, entry.session), entry.project))
        else:
            yield entry


def follow_moves(workspaces: Workspaces, store: Store) -> None:
    """Refile what is stored under a moved project's old path, once for each move."""
    if not (moves := workspaces.moves()) or moves[-1].time in (store.load_state(_MOVES_KEY) or ()):
        return
    with store.transaction():
        followed = store.load_state(_MOVES_KEY) or ()
        for move in (each for each in moves if each.time not in followed):
            move_totals(store, move)
            for (path,) in store.query("SELECT DISTINCT workspace FROM coherence_samples"):
                moved = as_unicode(move.applied_to(Path(path)))
                store.query(
                    "UPDATE OR IGNORE coherence_samples SET workspace = ? WHERE workspace = ?", (moved, path)
                )
        store.save_state(_MOVES_KEY, [move.time for move in moves])
