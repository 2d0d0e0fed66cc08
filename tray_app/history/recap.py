"""The recap of this user, now, for the command and for agents."""

from ...core.errors import describe
from ...core.features.journal.since import parse_since
from ...core.features.recap.gathering import Recap, gather_recap
from ...core.features.workspaces.workspace import Workspace
from ...core.folders import Folders
from ...core.store.database import Store, StoreError
from .gather import gather

_PATIENCE_SECONDS = 2


def current_recap(folders: Folders, now: float, since: str | None, only: Workspace | None) -> Recap:
    start = None if since is None else parse_since(since, now)
    try:
        with Store(folders.database, patience_seconds=_PATIENCE_SECONDS) as store:
            problems = gather(folders, store, now)
            recap = gather_recap(folders, store, now, start, only)
    except StoreError as error:
        problems = [f"agents' hours are left out: {describe(error)}"]
        recap = gather_recap(folders, None, now, start, only)
    return recap._replace(problems=problems + recap.problems)
