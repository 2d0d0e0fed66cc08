"""Adding, switching and removing a workspace from the menu."""

from ...engine.clicks import Click, Handler
from .workspaces import Workspaces

_EXCLUDE = "Keep them out of git, in this clone only"
_SHARE = "Share them: they can be committed"
_PRIVATE = "Keep them private, in Tidelamp's own folder"


def _add(click: Click) -> str | None:
    from .git_sharing import NAMED, keep_out_of_git, would_be_added

    workspaces, choice = Workspaces(click.folders), _SHARE
    if (folder := click.desktop.ask_folder("Add a workspace")) is None:
        return None
    if not workspaces.at(folder).private and would_be_added(folder):
        question = (
            f"Your pulses go to {NAMED} in {folder.name}.\n"
            "That is a git repository, so an agent's `git add -A` would commit them."
        )
        if (
            choice := click.desktop.ask_choice("Add a workspace", question, (_EXCLUDE, _SHARE, _PRIVATE))
        ) is None:
            return None
    if choice == _EXCLUDE:
        keep_out_of_git(folder)
    return f"Added {workspaces.add(folder, private=choice == _PRIVATE).name}"


def _use(click: Click) -> None:
    Workspaces(click.folders).use(click.argument)


def _remove(click: Click) -> str:
    return f"Removed {Workspaces(click.folders).remove(click.argument).name}; its journal stays"


PARTS = (Handler("add_workspace", _add), Handler("use_workspace", _use), Handler("remove_workspace", _remove))
