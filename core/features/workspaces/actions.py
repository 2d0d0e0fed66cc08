"""Adding, switching and removing a project from the menu."""

from ...engine.clicks import Click, Handler
from .git_sharing import hide_journal
from .workspaces import Workspaces


def _add(click: Click) -> str | None:
    if (folder := click.desktop.ask_folder("Add a project")) is None:
        return None
    added = Workspaces(click.folders).add(folder)
    hide_journal(added)
    return f"Added {added.name}"


def _use(click: Click) -> None:
    Workspaces(click.folders).use(click.argument)


def _remove(click: Click) -> str:
    return f"Removed {Workspaces(click.folders).remove(click.argument).name}; its journal stays"


PARTS = (Handler("add_workspace", _add), Handler("use_workspace", _use), Handler("remove_workspace", _remove))
