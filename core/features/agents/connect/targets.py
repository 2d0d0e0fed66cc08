"""Installing and removing the hooks. Each function returns what to tell the user."""

from importlib import import_module
from typing import NamedTuple, Protocol

from ....errors import InputError, TidelampError, describe
from ....folders import Folders
from ..catalogue import TARGETS


class Connection(NamedTuple):
    connected: bool
    problem: str | None = None  # the cause and the remedy, in one line


class _Link(Protocol):
    def connect(self) -> str: ...
    def disconnect(self) -> str: ...
    def is_connected(self) -> bool: ...
    def is_current(self) -> bool: ...
    def obstacle(self) -> str | None: ...
    def unseen(self) -> list[str]: ...


def connect(target: str, folders: Folders) -> str:
    return _required_link(target, folders).connect()


def disconnect(target: str, folders: Folders) -> str:
    return _required_link(target, folders).disconnect()


def connection_state(target: str, folders: Folders) -> Connection:
    try:
        link = _link(target, folders)
        if link is None or not link.is_connected():
            return Connection(False)
        if not link.is_current():
            return Connection(
                True, f"its hooks are incomplete or out of date; run `tidelamp connect {target}`"
            )
        return Connection(True, link.obstacle())
    except (TidelampError, OSError) as error:
        return Connection(False, describe(error))


def unseen(target: str, folders: Folders) -> list[str]:
    """What connecting again would show, for a target that is connected without a problem."""
    return _required_link(target, folders).unseen()


def _required_link(target: str, folders: Folders) -> _Link:
    link = _link(target, folders)
    if link is None:
        raise InputError("neither this folder nor the active workspace is in a git repository; cd into one")
    return link


def _link(target: str, folders: Folders) -> _Link | None:
    if target not in TARGETS:
        raise InputError(f"cannot connect {target!r}; choose from {', '.join(TARGETS)}")
    return import_module(f".{target.replace('-', '_')}_link", __package__).link(folders)
