"""What a menu is made of. Labels are plain one-line text; each backend escapes them for its toolkit."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ..store.settings import Setting, Settings
    from .snapshot import Snapshot

NAME_LENGTH = 32  # longer names and notes are cut, so that the menu stays narrow
NOTE_LENGTH = 60


class Action(NamedTuple):
    """What a click asks for."""

    name: str
    argument: str = ""


class Item(NamedTuple):
    """With neither an action nor children it only informs; with no label it is a separator."""

    key: str  # unique among its siblings, and the same for as long as the row means the same thing
    label: str
    action: Action | None = None
    children: tuple["Item", ...] = ()
    checked: bool | None = None
    radio: bool = False
    as_text: str | None = None  # what `status` prints instead of a label that only makes sense on a button


Menu = tuple[Item, ...]

LOG_PULSE = Action("pulse")
SHOW_MENU = Action("show_menu")  # in a dialog: what a click does in a tray that has no menus


class MenuRow(NamedTuple):
    """An item that a feature puts in the menu."""

    item: Item
    submenu: "Callable[[Snapshot], Iterable[Item]] | None" = None  # built only when somebody looks
    under: str = ""  # the key of the submenu that takes it
    remark: str = ""  # a few words that it adds to that submenu's label, to be seen without opening it
    tooltip: str = ""  # its line in the tooltip and in `summary`
    slot: str = ""  # its name in the order of the menu, where that is not its key


def separator(key: str) -> Item:
    return Item(key, "")


def joined(*parts: str | None) -> str:
    """The parts that say something, as one label."""
    return " · ".join(filter(None, parts))


def plain_rows(**labels: str | None) -> list[Item]:
    """A row for each label that has something to say."""
    return [Item(key, label) for key, label in labels.items() if label]


def choosing(setting: "Setting[object]", value: object) -> Action:
    """The click that writes `value` into the settings file."""
    return Action("choose", f"{setting.key}={value}")


def setting_row(setting: "Setting[object]", settings: "Settings") -> Item:
    """A check box for a switch, or a submenu of radio rows for a choice."""
    key, value = setting.key, settings.get(setting)
    label = setting.label if isinstance(setting.label, str) else setting.label(settings)
    if not setting.choices:
        return Item(key, label, choosing(setting, not value), checked=bool(value))
    rows = (
        Item(word, text, choosing(setting, word), checked=word == value, radio=True)
        for word, text in setting.choices.items()
    )
    return Item(key, label, children=tuple(rows))
