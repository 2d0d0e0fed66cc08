"""Installing and removing the hooks. Each function returns what to tell the user."""

from importlib import import_module
from typing import NamedTuple

from ....errors import TidelampError, describe
from ....folders import Folders
from .agent_link import AgentLink
from .git_link import GitLink, NoRepositoryError
from .own_file_link import OwnFileLink


class Connection(NamedTuple):
    connected: bool
    problem: str | None = None  # the cause and the remedy, in one line


def connect(target: str, folders: Folders) -> str:
    return link_to(target, folders).connect()


def disconnect(target: str, folders: Folders) -> str:
    return link_to(target, folders).disconnect()


def connection_state(target: str, folders: Folders) -> Connection:
    try:
        link = link_to(target, folders)
        if not link.is_connected():
            return Connection(False)
        if not link.is_current():
            return Connection(
                True, f"its hooks are incomplete or out of date; run `tidelamp connect {target}`"
            )
        return Connection(True, link.obstacle())
    except NoRepositoryError:
        return Connection(False)
    except (TidelampError, OSError) as error:
        return Connection(False, describe(error))


def link_to(target: str, folders: Folders) -> AgentLink | OwnFileLink | GitLink:
    """Each of `TARGETS` has a module NAME_link beside this one."""
    return import_module(f".{target.replace('-', '_')}_link", __package__).link(folders)
