"""What a menu is made of. Labels are plain one-line text; each backend escapes them for its toolkit."""

from typing import NamedTuple


class Action(NamedTuple):
    """What a click asks for."""

    name: str
    argument: str = ""


class Item(NamedTuple):
    """A row. With neither an action nor children it only informs; with no label it is a separator."""

    key: str  # unique among its siblings, and the same for as long as the row means the same thing
    label: str
    action: Action | None = None
    children: tuple["Item", ...] = ()
    checked: bool | None = None
    radio: bool = False


Menu = tuple[Item, ...]

LOG_PULSE = Action("pulse")  # also what a click does in a tray that has no menus


def separator(key: str) -> Item:
    return Item(key, "")
