"""Keeps the menu as numbered rows, so that a panel can change an open menu in place.

Panels fetch the whole menu again, and may lose a click, when rows are added or renumbered. So a row
keeps its number for as long as its key lasts, and one that goes away is at first only hidden.
"""

from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from ....core.engine.view import Item, Menu

ROOT_ID = 0
HIDDEN_ROWS_KEPT = 8  # in each submenu
_RESTING_IDS = 256  # a freed number is reused only after this many, so a late click hits no other row


# A row's key and kind, which must stay the same for it to keep its number. No toolkit changes a row's kind.
_Identity = tuple[str, object]


@dataclass(eq=False, slots=True)
class NumberedRow:
    id: int
    item: Item
    visible: bool = True
    children: list["NumberedRow"] = field(default_factory=list["NumberedRow"])
    laid_out: Menu | None = None  # the menu that the children last matched; an equal one needs no update


class RowChanges(NamedTuple):
    edited: list[tuple[NumberedRow, Item, bool]]  # with the item and the visibility that each had before
    rearranged: list[NumberedRow]  # rows whose children were added to, dropped or reordered


class Rows:
    def __init__(self) -> None:
        self.root = NumberedRow(ROOT_ID, Item("", ""))
        self.by_id = {ROOT_ID: self.root}
        self._freed: deque[int] = deque()

    def update(self, menu: Menu, *, keep_shape: bool = False) -> RowChanges:
        """Make the rows show `menu`. With `keep_shape`, their text changes but none comes, goes or moves."""
        changes = RowChanges([], [])
        self._update_children(self.root, menu, keep_shape, changes)
        return changes

    def _update_children(
        self, parent: NumberedRow, menu: Menu, keep_shape: bool, changes: RowChanges
    ) -> None:
        if menu == parent.laid_out:
            return
        parent.laid_out = None if keep_shape else menu
        wanted = _identify(menu)
        rows = dict(zip(_identify(tuple(row.item for row in parent.children)), parent.children, strict=True))
        for identity, row in rows.items():
            item = wanted.get(identity, row.item)
            visible = row.visible if keep_shape else identity in wanted
            if (item, visible) != (row.item, row.visible):
                changes.edited.append((row, row.item, row.visible))
            row.item, row.visible = item, visible
            if visible and item.children:
                self._update_children(row, item.children, keep_shape, changes)
        if not keep_shape and [identity for identity in rows if identity in wanted] != list(wanted):
            shown = [rows.get(identity) or self._add(item) for identity, item in wanted.items()]
            parent.children = self._with_hidden_rows(shown, parent.children)
            changes.rearranged.append(parent)

    def _with_hidden_rows(self, shown: list[NumberedRow], before: list[NumberedRow]) -> list[NumberedRow]:
        """Put each hidden row back behind the row that it used to follow."""
        position, room = 0, HIDDEN_ROWS_KEPT
        for row in before:
            if row.visible:
                position = shown.index(row) + 1
            elif room:
                shown.insert(position, row)
                position, room = position + 1, room - 1
            else:
                self._drop(row)
        return shown

    def _add(self, item: Item) -> NumberedRow:
        reuse = len(self._freed) > _RESTING_IDS
        row = NumberedRow(self._freed.popleft() if reuse else len(self.by_id) + len(self._freed), item)
        self.by_id[row.id] = row
        row.children = [self._add(child) for child in item.children]
        return row

    def _drop(self, row: NumberedRow) -> None:
        for child in row.children:
            self._drop(child)
        del self.by_id[row.id]
        self._freed.append(row.id)


def _identify(menu: Menu) -> dict[_Identity, Item]:
    """Return the items by their identity."""
    found: dict[_Identity, Item] = {}
    for item in menu:
        kind = (bool(item.label), bool(item.children), item.checked is None, item.radio)
        key = item.key
        while (key, kind) in found:  # a key used twice by mistake must not cost a row
            key += "\n"
        found[key, kind] = item
    return found
