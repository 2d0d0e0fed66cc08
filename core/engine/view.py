"""The one view of a snapshot. The icon, the menu, the commands, the status bars and MCP all read it."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

from ..times import iso_utc
from .icon_state import IconState
from .menu import NOTICES, Item, Menu, MenuRow, joined, separator
from .report import Json, Report

if TYPE_CHECKING:  # the backends need `View` before the engine has loaded
    from .feature import Feature
    from .snapshot import Snapshot

_SECTION = 100
_OWN_SECTION = NOTICES / _SECTION + 0.5


class View(NamedTuple):
    icon: IconState
    tooltip: str  # plain text, perhaps several lines
    menu: Menu


def build_view(features: "Sequence[Feature]", snapshot: "Snapshot", *, submenus: bool = True) -> View:
    """Without `submenus` it is what shows at a glance, which is cheap enough for every tick."""
    icon = IconState(cycle=0, percent=None)
    for feature in features:
        icon = feature.icon(snapshot, icon)
    rows = sorted((row for feature in features for row in feature.rows(snapshot)), key=lambda row: row.place)
    tooltip = "\n".join(row.tooltip for row in rows if row.tooltip)
    return View(icon, tooltip, _menu("", (), rows, snapshot if submenus else None))


def build_report(
    features: "Sequence[Feature]", snapshot: "Snapshot", *, running: bool, submenus: bool = True
) -> Report:
    view = build_view(features, snapshot, submenus=submenus)
    data: Json = {
        "running": running,
        "time": iso_utc(snapshot.now),
        "summary": view.tooltip.split("\n"),
        "attention": view.icon.attention,
        "critical": view.icon.critical,
        "warnings": list(snapshot.warnings),
    }
    for feature in features:
        data |= feature.json(snapshot)
    brief = [words for feature in features if (words := feature.brief(snapshot))]
    return Report(data, view.menu, brief, view.icon.percent)


def figures(values: Json) -> Json:
    """For JSON: fractions to three places."""
    return {name: round(value, 3) if isinstance(value, float) else value for name, value in values.items()}


def _menu(key: str, own: Iterable[Item], rows: Sequence[MenuRow], snapshot: "Snapshot | None") -> Menu:
    """The submenu of that key, or the top level. Without a snapshot it goes no deeper."""
    placed = [(_OWN_SECTION, item) for item in own]
    placed += [(row.place // _SECTION, _item(row, rows, snapshot)) for row in rows if row.under == key]
    menu: list[Item] = []
    for section, items in groupby(sorted(placed, key=itemgetter(0)), key=itemgetter(0)):
        if menu:
            menu.append(separator(f"section {section}"))
        menu += (item for _, item in items)
    return tuple(menu)


def _item(row: MenuRow, rows: Sequence[MenuRow], snapshot: "Snapshot | None") -> Item:
    key = row.item.key
    item = row.item._replace(
        label=joined(row.item.label, *(each.remark for each in rows if each.under == key))
    )
    if snapshot is None:
        return item
    own = row.submenu(snapshot) if row.submenu else item.children
    return item._replace(children=_menu(key, own, rows, snapshot))
