"""Installing and removing the hooks of one target. Each function returns what to tell the user."""

import os
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from ....errors import InputError, TidelampError, describe
from ....git.files import find_work_tree
from ....system.folders import Folders
from ...workspaces.workspaces import Workspaces
from .agent_link import AgentLink
from .git_link import GitLink, hook_folders
from .local_files import (
    forget,
    install_script,
    remembered,
    remove_script,
    script_is_current,
    script_obstacle,
)
from .user_files import LeftAloneError


class Connection(NamedTuple):
    connected: bool
    problem: str | None = None  # the cause and the remedy, in one line


class NoRepositoryError(InputError):
    """There is no repository to connect. For `doctor`, that only means that git is not connected."""


def connect(target: str, folders: Folders) -> str:
    link = _link_to(target, folders)
    try:
        message = link.connect()
    except LeftAloneError:
        install_script(folders)  # what the user pastes will need it
        raise
    install_script(folders)
    return f"{message} But {obstacle}." if (obstacle := link.obstacle() or script_obstacle()) else message


def disconnect(target: str, folders: Folders) -> str:
    link = _link_to(target, folders)
    message = link.disconnect()
    if link.place in remembered():
        forget(link.place)
        if not remembered():
            remove_script()
    others = [str(place.path) for place in remembered() if place.target == target != "git"]
    return f"{message} It was also connected in {' and '.join(others)}." if others else message


def connection_state(target: str, folders: Folders) -> Connection:
    try:
        link = _link_to(target, folders)
        if not link.is_connected():
            return Connection(False)
        if not (link.is_current() and script_is_current(folders)):
            return Connection(
                True, f"its hooks are incomplete or out of date; run `tidelamp connect {target}`"
            )
        return Connection(True, link.obstacle() or script_obstacle())
    except NoRepositoryError:
        return Connection(False)
    except (TidelampError, OSError) as error:
        return Connection(False, describe(error))


def link_class(agent: str) -> type[AgentLink]:
    """Each agent has a module NAME_link beside this one, which names its class `LINK`."""
    return import_module(f".{agent.replace('-', '_')}_link", __package__).LINK


def _link_to(target: str, folders: Folders) -> AgentLink | GitLink:
    """For git, this is the repository that holds the current folder, else the active workspace."""
    if target != "git":
        return link_class(target)()
    work_tree = find_work_tree(os.getcwd()) or find_work_tree(str(Workspaces(folders).active().path))
    if not work_tree:
        raise NoRepositoryError(
            "neither this folder nor the active workspace is in a git repository; cd into one"
        )
    return GitLink(*hook_folders(Path(work_tree)))
