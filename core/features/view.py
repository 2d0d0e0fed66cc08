"""Builds the one view of a snapshot, which the icon, the menu, commands, status bars and MCP all read."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import groupby

from ..engine.feature import Feature
from ..engine.snapshot import Snapshot
from ..engine.view import IconState, Item, Json, Menu, MenuRow, Report, View, joined, separator
from ..formats.times import iso_utc
from .submenus import ORDER, OTHERS, USUAL_ORDER

_ROOM_IN_A_BAR = 2  # for so many features' words


def build_view(features: Sequence[Feature], snapshot: Snapshot, *, submenus: bool = True) -> View:
    """Return the icon, the tooltip and the menu. Without `submenus` this is cheap enough for every tick."""
    icon = IconState(cycle=0, percent=None)
    for feature in features:
        icon = feature.icon(snapshot, icon)
    rows = [row for feature in features for row in feature.rows(snapshot)]
    rows.sort(key=lambda row: (row.under != "", _position(row.under, row.slot or row.item.key)))
    tooltip = "\n".join(row.tooltip for row in rows if row.tooltip)
    return View(icon, tooltip, _menu("", (), rows, snapshot if submenus else None))


def build_report(
    features: Sequence[Feature], snapshot: Snapshot, *, running: bool, submenus: bool = True
) -> Report:
    """Return the menu and the status, for commands. `running` says whether a tray made the snapshot."""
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
    briefs = {feature: words for feature in features if (words := feature.brief(snapshot))}
    is_crowded = len(briefs) > _ROOM_IN_A_BAR
    brief = [words for feature, words in briefs.items() if not (is_crowded and feature.brief_gives_way)]
    return Report(data, view.menu, brief, view.icon.percent)


@cache
def _position(submenu: str, slot: str) -> tuple[int, int]:
    """Return the number of the section that holds `slot`, and its place in that section."""
    sections = enumerate(ORDER.get(submenu, USUAL_ORDER))
    places = {name: (section, n) for section, names in sections for n, name in enumerate(names)}
    return places.get(slot, places[OTHERS])


def _menu(key: str, own: Iterable[Item], rows: Sequence[MenuRow], snapshot: Snapshot | None) -> Menu:
    """Build the submenu of that key, or the top level. Without a snapshot it goes no deeper."""
    placed = [(_position(key, OTHERS), item) for item in own]
    for row in rows:
        if row.under == key:
            placed.append((_position(key, row.slot or row.item.key), _item(row, rows, snapshot)))
    menu: list[Item] = []
    for section, items in groupby(sorted(placed, key=lambda each: each[0]), key=lambda each: each[0][0]):
        if menu:
            menu.append(separator(f"section {section}"))
        menu += (item for _, item in items)
    return tuple(menu)


def _item(row: MenuRow, rows: Sequence[MenuRow], snapshot: Snapshot | None) -> Item:
    """Return a row's item, with the remarks and the children that other features put under it."""
    key = row.item.key
    item = row.item._replace(
        label=joined(row.item.label, *(each.remark for each in rows if each.under == key))
    )
    if row.tooltip and not row.under:
        item = item._replace(as_text=item.label)
    if snapshot is None:
        return item
    own = row.submenu(snapshot) if row.submenu else item.children
    return item._replace(children=_menu(key, own, rows, snapshot))
