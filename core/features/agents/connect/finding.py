"""Finding every place that holds Tidelamp's hooks, for `uninstall` and `erase`.

`connect` records each place. Earlier releases did not, so the likely places are searched as well.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ....errors import TidelampError
from ....git.files import find_work_tree
from ....git.run import ask_git
from ....store.database import Store
from ....system.folders import Folders
from ....system.stalls import mount_responds
from ...workspaces.workspaces import Workspaces
from ..catalogue import TITLES
from ..project_days import project_days
from .agent_link import AgentLink
from .git_link import GitLink, hook_folders
from .local_files import HookPlace, forget, has_script, remember, remembered
from .targets import link_class
from .user_files import real


def find_places(folders: Folders) -> list[HookPlace]:
    """Return the recorded places, and any other where something of ours is found."""
    found = list(remembered())
    for place in dict.fromkeys(_likely_places(_known_repositories(folders))):
        with suppress(TidelampError, OSError):
            if place not in found and mount_responds(place.path) and link_at(place).has_traces():
                found.append(place)
    return found


def record_places(folders: Folders) -> bool:
    """Record the hooks that only the history leads to, before it is erased. Return whether there are any."""
    recorded = remembered()
    for place in find_places(folders):
        if place not in recorded:
            remember(place)
        elif not has_script() and not is_in_reach(place):  # `uninstall` has named it already
            forget(place)
    return bool(remembered())


def is_in_reach(place: HookPlace) -> bool:
    return mount_responds(place.path) and os.path.isdir(place.path.parent)


def link_at(place: HookPlace) -> AgentLink | GitLink:
    return GitLink(place.path) if place.target == "git" else link_class(place.target)(place.path)


def _likely_places(repositories: list[Path]) -> Iterator[HookPlace]:
    for agent in TITLES:
        with suppress(OSError):
            yield from (HookPlace(agent, path) for path in link_class(agent).likely_paths(repositories))
    for work_tree in repositories:
        yield HookPlace("git", real(work_tree / ".git/hooks"))  # found even if git refuses to answer
        with suppress(TidelampError):
            yield from (HookPlace("git", folder) for folder in hook_folders(work_tree))
    with suppress(TidelampError):
        named = os.fsdecode(ask_git(Path.home(), "config", "--global", "--path", "core.hooksPath")).strip()
        if os.path.isabs(named):
            yield HookPlace("git", real(Path(named)))


def _known_repositories(folders: Folders) -> list[Path]:
    """Return the repository here, those of present and past workspaces, and those where work was seen."""
    workspaces = Workspaces(folders)
    paths = [*(each.path for each in workspaces.all() if not each.is_default), *workspaces.removed()]
    with suppress(OSError):
        paths.append(Path.cwd())
    with suppress(TidelampError, OSError):
        if folders.database.exists():
            with Store(folders.database, patience_seconds=2) as store:
                paths += {Path(day.path) for day in project_days(store, "") if day.path}
    found = (find_work_tree(str(path)) for path in paths if mount_responds(path) and os.path.isdir(path))
    return list(dict.fromkeys(map(Path, filter(None, found))))
