"""The view as other processes get it. Commands import this, so it loads nothing of the engine."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from .menu import Action, Item, Menu

Json = dict[str, Any]


class Report(NamedTuple):
    data: Json  # `status --json`
    menu: Menu
    brief: list[str]  # the parts of a status bar's line
    level: int | None  # the icon's

    @classmethod
    def from_reply(cls, reply: Json) -> "Report":
        """An older tray may still be running, which sends only the first two."""
        data = reply["data"]
        return cls(data, _revived(reply["menu"]), reply.get("brief", data["summary"]), reply.get("level"))

    def labels(self, submenu: str) -> list[str]:
        """What a submenu says, led by its own label if that is an answer."""
        items = [item for item in self.menu if item.key == submenu]
        answers = [item.label for item in items if item.label in self.data["summary"]]
        rows = (row for item in items for row in item.children)
        return answers + [row.label for row in rows if row.label and not (row.action or row.children)]


def _revived(rows: Iterable[Any]) -> Menu:
    return tuple(
        Item(key, label, Action(*action) if action else None, _revived(children), checked, radio)
        for key, label, action, children, checked, radio, *_ in rows
    )
