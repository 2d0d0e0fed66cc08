"""The icon, its label and its tooltip, served as org.kde.StatusNotifierItem."""

from functools import lru_cache

from ....core.engine.icon_state import IconState
from ....core.engine.view import View
from ....core.system.dbus import Body, DbusConnection, Reply, Variant, answer_properties, refusal
from ....core.system.session import desktop_names
from ....icons.draw import as_drawn, draw_icon
from ...desktop.markup import escape, plain_lines, qt_markup
from ..base import TITLE
from . import dbusmenu
from .introspection import introspect

PATH = "/StatusNotifierItem"
INTERFACE = "org.kde.StatusNotifierItem"
# Xfce and Waybar scale the largest down, to 22 px by default, and halving keeps it crisp.
_SIZES = (16, 22, 24, 32, 44)
_METHODS = {"Activate": "i i", "SecondaryActivate": "i i", "ContextMenu": "i i", "Scroll": "i s"}
_SIGNALS = {"NewIcon": "", "NewToolTip": "", "XAyatanaNewLabel": "s s"}

Pixmap = tuple[int, int, bytes]


class StatusItem:
    def __init__(self, bus: DbusConnection, view: View, menu: dbusmenu.DbusMenu) -> None:
        self._bus = bus
        self._view = view
        self.menu = menu
        self.menu.show(view.menu)
        bus.objects[PATH] = self._answer

    def show(self, view: View) -> None:
        before, self._view = self._view, view
        with self._bus.batch():
            self.menu.show(view.menu)
            if view.icon != before.icon and _shown(view.icon) != _shown(before.icon):
                self._bus.emit(PATH, INTERFACE, "NewIcon")
            if view.icon.label != before.icon.label:
                self._bus.emit(PATH, INTERFACE, "XAyatanaNewLabel", "ss", view.icon.label, "")
            if view.tooltip != before.tooltip:
                self._bus.emit(PATH, INTERFACE, "NewToolTip")

    def _properties(self) -> dict[str, Variant]:
        text = plain_lines(self._view.tooltip)
        markup = qt_markup(text) if "kde" in desktop_names() else escape(text)
        return {
            "Category": ("s", "Hardware"),
            "Id": ("s", "tidelamp"),
            "Title": ("s", TITLE),
            "Status": ("s", "Active"),
            "IconName": ("s", ""),
            "IconPixmap": ("a(iiay)", _pixmaps(_shown(self._view.icon))),
            "ToolTip": ("(sa(iiay)ss)", ("", [], TITLE, markup)),
            "XAyatanaLabel": ("s", self._view.icon.label),
            "XAyatanaLabelGuide": ("s", ""),
            "ItemIsMenu": ("b", True),
            "Menu": ("o", dbusmenu.PATH),
        }

    def _answer(self, member: str, body: Body) -> Reply:
        if member == "Activate":  # Plasma ignores `ItemIsMenu`, and opens the menu when this fails
            raise refusal("NotSupported", "this icon only has a menu")
        if member in _METHODS:
            return Reply()
        if member == "Introspect":
            return introspect(INTERFACE, _METHODS, _SIGNALS, self._properties())
        return answer_properties(member, body, self._properties())


def _shown(state: IconState) -> tuple[IconState, ...]:
    """For each size. The larger move in the steps of 22 px, so that a halved level is on whole pixels."""
    return tuple(as_drawn(state, min(size, 22)) for size in _SIZES)


@lru_cache(maxsize=2)  # an agent's mark comes and goes between two states
def _pixmaps(states: tuple[IconState, ...]) -> list[Pixmap]:
    return [(*icon.size, _to_argb(icon.tobytes())) for icon in map(draw_icon, states, _SIZES)]


def _to_argb(rgba: bytes) -> bytes:
    argb = bytearray(b"\0" + rgba[:-1])
    argb[0::4] = rgba[3::4]
    return bytes(argb)
