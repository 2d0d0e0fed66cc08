"""The recap of this user, now, for the command and for agents."""

from ...core.errors import describe
from ...core.features.recap.gathering import Recap, gather_recap
from ...core.features.workspaces.workspace import Workspace
from ...core.formats.typed_times import Direction, parse_time
from ...core.store.database import Store, StoreError
from ...core.system.folders import Folders
from .gather import gather

_PATIENCE_SECONDS = 2


def current_recap(
    folders: Folders, now: float, since: str | None, only: Workspace | None, here: Workspace | None = None
) -> Recap:
    start = None if since is None else parse_time(since, now, Direction.PAST)
    try:
        with Store(folders.database, patience_seconds=_PATIENCE_SECONDS) as store:
            problems = gather(folders, store, now)
            recap = gather_recap(folders, store, now, start, only, here)
    except StoreError as error:
        problems = [f"agents' hours are left out: {describe(error)}"]
        recap = gather_recap(folders, None, now, start, only, here)
    return recap._replace(problems=problems + recap.problems)
