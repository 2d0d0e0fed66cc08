"""Builds the one view of a snapshot, which the icon, the menu, commands, status bars and MCP all read."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby
from textwrap import TextWrapper

from ..engine.feature import Feature
from ..engine.snapshot import Snapshot
from ..engine.view import IconState, Item, Json, Menu, MenuRow, Report, View, joined, separator
from ..formats.text import one_line
from ..formats.times import iso_utc
from .submenus import BATTERY, BELIEFS, ORDER, OTHERS, USUAL_ORDER

TOP_WIDTH, SUBMENU_WIDTH = 48, 72  # the longest labels, in characters
_SHORTEST_NAME = 20
_WRAPPER = TextWrapper(SUBMENU_WIDTH, break_on_hyphens=False, max_lines=4, placeholder="…")
_ROOM_IN_A_BAR = 2  # for so many features' words


def build_view(
    features: Sequence[Feature], snapshot: Snapshot, *, submenus: bool = True, whole: bool = False
) -> View:
    """Return the icon, the tooltip and the menu, whose labels fit its width unless they must be `whole`.

    Without `submenus` this is cheap enough for every tick.
    """
    icon = IconState(cycle=0, percent=None)
    for feature in features:
        icon = feature.icon(snapshot, icon)
    rows = [row for feature in features for row in feature.rows(snapshot)]
    if not any(row.item.key == BATTERY and not row.under for row in rows):
        rows = [_moved_from_battery(row) if row.under == BATTERY else row for row in rows]
    rows.sort(key=lambda row: (row.under != "", _position(row.under, row.slot or row.item.key)))
    tooltip = "\n".join(row.tooltip for row in rows if row.tooltip)
    menu = _menu("", (), rows, snapshot if submenus else None)
    remarks = {row.remark for row in rows}
    return View(icon, tooltip, menu if whole else tuple(_fitted(menu, TOP_WIDTH, remarks)))


def build_report(
    features: Sequence[Feature], snapshot: Snapshot, *, running: bool, submenus: bool = True
) -> Report:
    """Return the menu and the status, for commands. `running` says whether a tray made the snapshot."""
    view = build_view(features, snapshot, submenus=submenus, whole=True)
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


def _moved_from_battery(row: MenuRow) -> MenuRow:
    """Find a place for a row of the battery's submenu, on a machine that has no battery."""
    return row._replace(under="" if row.item.key in _places("") else BELIEFS)


@cache
def _places(submenu: str) -> dict[str, tuple[int, int]]:
    """Return, for each slot of a submenu, the number of its section and its place in that section."""
    sections = enumerate(ORDER.get(submenu, USUAL_ORDER))
    return {name: (section, n) for section, names in sections for n, name in enumerate(names)}


def _position(submenu: str, slot: str) -> tuple[int, int]:
    """Return the place of a slot. A key such as "device 2" has the place of its first word."""
    places = _places(submenu)
    return places.get(slot) or places.get(slot.partition(" ")[0], places[OTHERS])


def _menu(key: str, own: Iterable[Item], rows: Sequence[MenuRow], snapshot: Snapshot | None) -> Menu:
    """Build the submenu of that key, or the top level. Without a snapshot it goes no deeper."""
    placed = [(_position(key, item.key), item) for item in own]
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
    item, children = row.item, row.item.children
    label = joined(item.label, *(each.remark for each in rows if each.under == item.key))
    if snapshot:
        children = _menu(item.key, row.submenu(snapshot) if row.submenu else children, rows, snapshot)
    as_text = label if row.tooltip and not row.under else item.as_text
    return item._replace(label=label, children=children, as_text=as_text)


def _fitted(menu: Menu, width: int, remarks: Collection[str]) -> Iterator[Item]:
    """Yield the rows with no label too wide. In a submenu, a row that only informs goes on below."""
    for item in menu:
        if len(item.label) <= width and not item.children:
            yield item
        elif width == SUBMENU_WIDTH and not (item.action or item.children):
            lines = _WRAPPER.wrap(item.label)
            yield from (Item(item.key + "+" * n, line) for n, line in enumerate(lines))
        else:
            children = tuple(_fitted(item.children, SUBMENU_WIDTH, remarks))
            yield item._replace(label=_shortened(item.label, width, remarks), children=children)


def _shortened(label: str, width: int, remarks: Collection[str]) -> str:
    """Cut the name that begins a label, then drop its last details. Remarks are news, so they go last."""
    name, *parts = label.split(" · ")
    for detail in reversed([part for part in parts if part not in remarks]):
        if len(parts) > 1 and len(joined(name[:_SHORTEST_NAME], *parts)) > width:  # a lone one is cut
            parts.remove(detail)
    room = max(_SHORTEST_NAME, width + len(name) - len(joined(name, *parts)))
    return one_line(joined(one_line(name, room), *parts), width)
