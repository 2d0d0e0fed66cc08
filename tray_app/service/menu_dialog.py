"""A menu as a list in a dialog, for a tray that has no menus and for a notification's click."""

from collections.abc import Sequence

from ...core.engine.clicks import Desktop
from ...core.engine.menu import Action, Item

_BACK = "‹ Back"


def choose_action(desktop: Desktop, title: str, menu: Sequence[Item]) -> Action | None:
    """Rows that only inform are the dialog's text. `None` if it is cancelled."""
    path = [Item("", title, children=tuple(menu))]
    while True:
        rows = [row for row in path[-1].children if row.label]
        choices = {_choice(row): row for row in rows if row.action or row.children}
        text = "\n".join(row.label for row in rows if not (row.action or row.children))
        answer = desktop.ask_choice(path[-1].label, text, [*choices, _BACK] if path[1:] else [*choices])
        if answer is None:
            return None
        if answer == _BACK:
            path.pop()
        elif choices[answer].children:
            path.append(choices[answer])
        else:
            return choices[answer].action


def _choice(row: Item) -> str:
    return f"{'✓ ' if row.checked else ''}{row.label}{' ›' if row.children else ''}"
