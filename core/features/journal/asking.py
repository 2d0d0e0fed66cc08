"""Asking for a pulse's note, and for its workspace if the user wants another."""

from ...engine.clicks import Desktop
from ...errors import InputError
from ..workspaces.workspace import Workspace
from ..workspaces.workspaces import Workspaces
from .entries import clean_note

_TITLE = "Log pulse"


def ask_for_note(
    desktop: Desktop, workspaces: Workspaces, workspace: Workspace
) -> tuple[Workspace, str] | None:
    """`None` if the user cancels."""
    known = {each.name: each for each in workspaces.all()}
    while True:
        others = [name for name, each in known.items() if each.path != workspace.path]
        place = "" if workspace.is_default and not others else f" in {workspace.name}"
        answer = desktop.ask_text_or(
            _TITLE, f"What are you doing{place}?", "Another project…" if others else ""
        )
        if answer is None:
            return None
        note, wants_other = answer
        if wants_other:
            chosen = desktop.ask_choice(_TITLE, "Which project is it for?", [*others, workspace.name])
            workspace = known.get(chosen or "", workspace)
            if not (note and chosen):
                continue
        try:
            return workspace, clean_note(note)
        except InputError as error:
            desktop.show_text("The pulse was not logged", f"{error}\n\n{note}")  # so the note is not lost
            return None
