"""The one view of a snapshot. The icon, the menu, the commands, the status bars and MCP all read it."""

from collections.abc import Sequence
from typing import NamedTuple

from ..times import iso_utc
from .feature import Feature, Json
from .icon_state import IconState
from .menu import ACTIONS, NOTICES, Item, Menu, MenuRow, separator
from .report import Report
from .snapshot import Snapshot

_SECTION = 100


class View(NamedTuple):
    icon: IconState
    tooltip: str  # plain text, perhaps several lines
    menu: Menu


def build_view(features: Sequence[Feature], snapshot: Snapshot, *, submenus: bool = True) -> View:
    """Without `submenus` it is what shows at a glance, which is cheap enough for every tick."""
    icon = IconState(cycle=0, percent=None)
    for feature in features:
        icon = feature.icon(snapshot, icon)
    rows = sorted((row for feature in features for row in feature.rows(snapshot)), key=lambda row: row.place)
    top = [row for row in rows if not row.under]
    menu: list[Item] = []
    for above, row in zip([None, *top], top, strict=False):
        if above and row.place >= ACTIONS and above.place // _SECTION != row.place // _SECTION:
            menu.append(separator(f"section {row.place // _SECTION}"))
        menu.append(_with_submenu(row, rows, snapshot) if submenus else row.item)
    return View(icon, "\n".join(row.item.label for row in top if row.place < NOTICES), tuple(menu))


def build_report(features: Sequence[Feature], snapshot: Snapshot, *, running: bool) -> Report:
    view = build_view(features, snapshot)
    data: Json = {
        "running": running,
        "time": iso_utc(snapshot.now),
        "summary": view.tooltip.split("\n"),
        "attention": view.icon.attention,
        "critical": view.icon.critical,
        "warnings": list(snapshot.warnings),
        "holds": [hold._asdict() | {"since": iso_utc(hold.since)} for hold in snapshot.holds],
    }
    for feature in features:
        data |= feature.json(snapshot)
    brief = [words for feature in features if (words := feature.brief(snapshot))]
    return Report(data, view.menu, brief, view.icon.percent)


def figures(values: Json) -> Json:
    """For JSON: fractions to three places."""
    return {name: round(value, 3) if isinstance(value, float) else value for name, value in values.items()}


def _with_submenu(row: MenuRow, rows: Sequence[MenuRow], snapshot: Snapshot) -> Item:
    own = row.submenu(snapshot) if row.submenu else ()
    lent = (_with_submenu(other, rows, snapshot) for other in rows if other.under == row.item.key)
    return row.item._replace(children=(*own, *lent))
