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

NAME_LENGTH = 32  # longer names and notes are cut, so that the menu stays narrow
NOTE_LENGTH = 60

LOG_PULSE = Action("pulse")  # also what a click does in a tray that has no menus


def separator(key: str) -> Item:
    return Item(key, "")


def joined(*parts: str | None) -> str:
    """The parts that say something, as one label."""
    return " · ".join(filter(None, parts))


def plain_rows(**labels: str | None) -> list[Item]:
    """A row for each label that has something to say."""
    return [Item(key, label) for key, label in labels.items() if label]
