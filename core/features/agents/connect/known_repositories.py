"""Finding every repository whose git hooks may hold our line."""

import os
from contextlib import suppress
from pathlib import Path

from ....errors import TidelampError
from ....folders import Folders
from ....git.files import find_work_tree
from ....stalls import answers
from ....store.database import Store
from ...workspaces.workspaces import Workspaces
from ..project_days import project_days


def known_repositories(folders: Folders) -> tuple[list[Path], list[Path]]:
    """The one here, those of present and past workspaces, and those where work was seen.

    With them come the workspaces that could not be looked at.
    """
    workspaces = Workspaces(folders)
    added = [each for each in workspaces.all() if not each.is_default]
    places = [*(each.path for each in added), *workspaces.removed(), *_worked_in(folders)]
    with suppress(OSError):
        places.append(Path.cwd())
    found = (find_work_tree(str(place)) for place in places if answers(place) and os.path.isdir(place))
    work_trees = list(dict.fromkeys(map(Path, filter(None, found))))
    return work_trees, [each.path for each in added if not each.is_available()]


def _worked_in(folders: Folders) -> set[Path]:
    if folders.database.exists():
        with suppress(TidelampError), Store(folders.database, patience_seconds=2) as store:
            return {Path(day.path) for day in project_days(store, "") if day.path}
    return set()
