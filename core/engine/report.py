"""The view as other processes get it. Commands import this, so it loads nothing of the engine."""

from typing import Any, NamedTuple

import msgspec

from .menu import Menu

Json = dict[str, Any]


class Report(NamedTuple):
    data: Json  # `status --json`
    menu: Menu
    brief: list[str]  # the parts of a status bar's line
    level: int | None  # the icon's

    @classmethod
    def from_reply(cls, reply: Json) -> "Report":
        return cls(
            reply["data"], msgspec.convert(reply["menu"], Menu), reply.get("brief", []), reply.get("level")
        )

    def labels(self, submenu: str) -> list[str]:
        """What a submenu says, led by its own label if that is an answer."""
        items = [item for item in self.menu if item.key == submenu]
        answers = [item.label for item in items if item.label in self.data["summary"]]
        rows = (row for item in items for row in item.children)
        return answers + [row.label for row in rows if row.label and not (row.action or row.children)]
