"""The menu as a panel gets it: from the item that the watcher lists, over the session bus."""

import os
import re
from typing import Any

from ....core.errors import TidelampError, describe
from ....core.system.dbus import DAEMON, PROPERTIES, Address, Body, DbusConnection, DbusError
from ...backends.linux import dbusmenu
from ...backends.linux.watcher import WATCHER


class MenuOnTheBus:
    source = "D-Bus"

    def labels(self) -> list[str]:
        return [label for label, _ in _rows()]

    def click(self, label: str) -> None:
        _call("Event", "isvu", dict(_rows())[label], "clicked", ("s", ""), 0)


def _rows() -> list[tuple[str, int]]:
    rows: list[tuple[str, int]] = []
    for _, (number, properties, _) in _call("GetLayout", "iias", 0, 1, [])[1][2]:
        if "label" in properties and properties.get("visible") != ("b", False):
            rows.append((re.sub("__|\N{MODIFIER LETTER LOW MACRON}", "_", properties["label"][1]), number))
    return rows


def _call(member: str, signature: str, *body: Any) -> Body:
    try:
        with DbusConnection() as bus:
            return bus.call(
                Address(_own_item(bus), dbusmenu.PATH, dbusmenu.INTERFACE), member, signature, *body
            )
    except (OSError, DbusError) as error:
        cause = f"no panel reads it over D-Bus ({describe(error)}); an XEmbed tray's list cannot be tested"
        raise TidelampError(cause) from error


def _own_item(bus: DbusConnection) -> str:
    """The user's own tray may be running too."""
    name = bus.call(DAEMON, "GetNameOwner", "s", f"org.kde.StatusNotifierItem-{os.getpid()}-1")[0]
    question = ("Get", "ss", WATCHER.interface, "RegisteredStatusNotifierItems")
    listed = bus.call(WATCHER._replace(interface=PROPERTIES), *question)[0][1]
    if name not in (re.split("[@/]", item)[0] for item in listed):
        raise TidelampError("the panel does not list the icon")
    return name
