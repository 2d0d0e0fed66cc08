"""Reads a tray icon over D-Bus as a panel does, with none of the product's code."""

from typing import NamedTuple

WATCHER = "org.kde.StatusNotifierWatcher"


class Row(NamedTuple):
    label: str
    enabled: bool = True
    checked: bool | None = None
    children: tuple["Row", ...] = ()
    id: int = 0


def call(address, name, path, interface, member, signature=None, *body):
    from jeepney import DBusAddress, new_method_call
    from jeepney.io.blocking import open_dbus_connection
    from jeepney.wrappers import unwrap_msg

    with open_dbus_connection(address, auth_timeout=20) as bus:
        message = new_method_call(DBusAddress(path, name, interface), member, signature, body)
        return unwrap_msg(bus.send_and_get_reply(message, timeout=20))


def _names(address):
    return call(address, "org.freedesktop.DBus", "/", "org.freedesktop.DBus", "ListNames")[0]


def _get(address, name, path, interface, wanted):
    return call(address, name, path, "org.freedesktop.DBus.Properties", "Get", "ss", interface, wanted)[0][1]


def has_watcher(address):
    return WATCHER in _names(address)


def registered_items(address):
    if not has_watcher(address):
        return []
    return _get(address, WATCHER, "/StatusNotifierWatcher", WATCHER, "RegisteredStatusNotifierItems")


def item_name(address):
    return next((name for name in _names(address) if name.startswith("org.kde.StatusNotifierItem-")), None)


def read_property(address, wanted):
    return _get(address, item_name(address), "/StatusNotifierItem", "org.kde.StatusNotifierItem", wanted)


def read_tooltip(address):
    return read_property(address, "ToolTip")[3]


def call_menu(address, member, signature, *body):
    path = read_property(address, "Menu")
    return call(address, item_name(address), path, "com.canonical.dbusmenu", member, signature, *body)


def read_menu(address):
    """Without separators and hidden rows; empty while there is no icon."""
    return _row(call_menu(address, "GetLayout", "iias", 0, -1, [])[1]).children if item_name(address) else ()


def _row(layout):
    row_id, variants, children = layout
    values = {name: value for name, (_, value) in variants.items()}
    rows = tuple(row for _, child in children if (row := _row(child)) and row.label)
    checked = bool(values["toggle-state"]) if "toggle-state" in values else None
    label = values.get("label", "").replace("__", "_")
    return (
        Row(label, values.get("enabled", True), checked, rows, row_id)
        if values.get("visible", True)
        else None
    )


def find_row(rows, label):
    labels = [row.label for row in rows]
    starting = [index for index, text in enumerate(labels) if text.startswith(label)]
    assert starting, f"no row {label!r} among {labels}"
    return labels.index(label) if label in labels else starting[0]
