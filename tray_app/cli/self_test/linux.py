"""Reads and clicks the menu as a panel does, over the session bus."""

import re
from typing import Any

from ....core.errors import TidelampError, describe
from ....core.system.dbus import DAEMON, Address, Body, DbusConnection, DbusError
from ...backends.linux import dbusmenu
from ...backends.linux.status_item import BUS_NAME, GET_FROM_WATCHER


class ToolkitMenu:
    source = "D-Bus"

    def __init__(self, _tray: object) -> None:
        """Ignore the tray, which is found through the watcher as a panel finds it."""

    def labels(self) -> list[str]:
        return [label for label, _ in _rows()]

    def click(self, label: str) -> None:
        _call("Event", "isvu", dict(_rows())[label], "clicked", ("s", ""), 0)


def _rows() -> list[tuple[str, int]]:
    """Return the label and the number of each visible row."""
    rows: list[tuple[str, int]] = []
    for _, (number, properties, _) in _call("GetLayout", "iias", 0, 1, [])[1][2]:
        if "label" in properties and properties.get("visible") != ("b", False):
            rows.append((re.sub("__|\N{MODIFIER LETTER LOW MACRON}", "_", properties["label"][1]), number))
    return rows


def _call(member: str, signature: str, *body: Any) -> Body:
    try:
        with DbusConnection() as bus:
            menu = Address(_own_item(bus), dbusmenu.PATH, dbusmenu.INTERFACE)
            return bus.call(menu, member, signature, *body)
    except (OSError, DbusError) as error:
        cause = f"no panel reads it over D-Bus ({describe(error)}); an XEmbed tray's list cannot be tested"
        raise TidelampError(cause) from error


def _own_item(bus: DbusConnection) -> str:
    """Return the bus name of this process's icon. The user's own tray may be running too."""
    name = bus.call(DAEMON, "GetNameOwner", "s", BUS_NAME)[0]
    [(_, listed)] = bus.call(*GET_FROM_WATCHER, "RegisteredStatusNotifierItems")
    if name not in (re.split("[@/]", item)[0] for item in listed):
        raise TidelampError("the panel does not list the icon")
    return name
