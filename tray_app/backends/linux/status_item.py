"""Serves the icon, its label and its tooltip as org.kde.StatusNotifierItem, and registers it.

GNOME shows the label but no tooltip.
"""

import math
import os
import time
from collections.abc import Callable
from functools import lru_cache

from ....core.engine.view import IconState, View
from ....core.system import dbus
from ....core.system.dbus import DAEMON, Address, Body, DbusConnection, DbusError, Reply, Variant
from ....core.system.session import desktop_names
from ....icons.draw import as_drawn, draw_icon
from ...desktop.markup import escape, plain_lines, qt_markup
from ..base import MIDDLE_CLICK, NO_VIEW, TITLE, Listener
from . import dbusmenu

PATH = "/StatusNotifierItem"
INTERFACE = "org.kde.StatusNotifierItem"
# Xfce and Waybar scale the largest down, to 22 px by default, and halving keeps it crisp.
_SIZES = (16, 22, 24, 32, 44)
_METHODS = {"Activate": "ii", "SecondaryActivate": "ii", "ContextMenu": "ii", "Scroll": "is"}
_SIGNALS = {"NewIcon": "", "NewToolTip": "", "XAyatanaNewLabel": "ss"}
# GNOME's extension drops a new icon that comes while it is still loading the last one.
# So an icon that changes this soon after a panel has read it is announced again this much later.
_LOADING_SECONDS = 3.0

BUS_NAME = f"{INTERFACE}-{os.getpid()}-1"
_DO_NOT_QUEUE = 4

WATCHER = Address("org.kde.StatusNotifierWatcher", "/StatusNotifierWatcher", "org.kde.StatusNotifierWatcher")
_WATCHERS_PROPERTIES = WATCHER._replace(interface=dbus.PROPERTIES)
HOST_QUESTION = (_WATCHERS_PROPERTIES, "Get", "ss", WATCHER.interface, "IsStatusNotifierHostRegistered")
_NO_HOST = (("b", False),)


class StatusItem:
    """Serves the icon and its menu on `bus`, and keeps them registered as watchers come and go.

    It tells `hosted` whether a panel shows them. It never waits for a reply, because a panel may call the
    icon before it answers.
    """

    def __init__(self, bus: DbusConnection, listener: Listener, hosted: Callable[[bool], None]) -> None:
        self._bus = bus
        self._menu = dbusmenu.DbusMenu(bus, listener)
        self._listener = listener
        self._hosted = hosted
        self._view = NO_VIEW
        self._registered = False
        self._read_at = -math.inf  # when a panel last read the icon
        self.repeat_at = math.inf  # when to announce it again
        bus.objects[PATH] = self._answer
        bus.on_signal = self._on_signal
        for rule in (f"interface='{WATCHER.interface}'", f"member='NameOwnerChanged',arg0='{WATCHER.name}'"):
            bus.send_call(DAEMON, "AddMatch", "s", f"type='signal',{rule}")
        bus.send_call(DAEMON, "RequestName", "su", BUS_NAME, _DO_NOT_QUEUE)

    def show(self, view: View, build: Callable[[], View] | None = None) -> None:
        """Announce what has changed. The arguments are those of `Tray.show`."""
        before, self._view = self._view, view
        with self._bus.batch():
            self._menu.show(view.menu, build)
            if view.icon != before.icon and _shown(view.icon) != _shown(before.icon):
                self._bus.emit(PATH, INTERFACE, "NewIcon")
                if time.monotonic() < self._read_at + _LOADING_SECONDS:
                    self.repeat_at = time.monotonic() + _LOADING_SECONDS
            if view.icon.label != before.icon.label:
                self._bus.emit(PATH, INTERFACE, "XAyatanaNewLabel", "ss", view.icon.label, "")
            if view.tooltip != before.tooltip:
                self._bus.emit(PATH, INTERFACE, "NewToolTip")

    def do_what_is_due(self, now: float) -> float:
        """Announce the icon again, or let the menu change shape, if it is time. Return when to call again."""
        if self.repeat_at <= now:
            self.repeat_at = math.inf
            self._bus.emit(PATH, INTERFACE, "NewIcon")
        return min(self.repeat_at, self._menu.release_when_due(now))

    def register(self) -> None:
        """Register, unless that is done. A watcher may take its name before it is ready, or drop an item."""
        if self._registered:
            self._bus.send_call(*HOST_QUESTION, then=lambda answer: self._hosted(says_hosted(answer)))
            return
        self._registered = True  # before the reply, as some panels show an item twice if it registers twice
        # Given the well-known name, a GNOME Shell that is still starting drops the item a moment later.
        name = self._bus.unique_name
        self._bus.send_call(WATCHER, "RegisterStatusNotifierItem", "s", name, then=self._on_registered)

    def _on_signal(self, member: str, body: Body) -> None:
        if member == "NameOwnerChanged" or (member.endswith("ItemUnregistered") and self._names_us(body)):
            self._registered = False
            self._hosted(False)
        if member == "NameOwnerChanged":
            self._bus.send_call(*HOST_QUESTION, then=self._join_new_watcher)
        elif member.startswith("StatusNotifierHost"):
            self.register()

    def _join_new_watcher(self, answer: Body | DbusError) -> None:
        """Register, unless its panel is yet to come. Waybar overlooks an item that comes just before it."""
        if answer != _NO_HOST:
            self.register()

    def _names_us(self, body: Body) -> bool:
        """Return whether a signal is about this item. Watchers may add `@` and a path to its bus name."""
        return any(str(item).replace("@", "/").partition("/")[0] == self._bus.unique_name for item in body)

    def _on_registered(self, answer: Body | DbusError) -> None:
        self._registered = not isinstance(answer, DbusError)
        if self._registered:
            self.register()  # which now asks whether a panel shows it
        else:
            self._hosted(False)

    def _properties(self) -> dict[str, Variant]:
        text = plain_lines(self._view.tooltip)
        markup = qt_markup(text) if "kde" in desktop_names() else escape(text)
        return {
            "Category": ("s", "Hardware"),
            "Id": ("s", "tidelamp"),
            "Title": ("s", TITLE),
            "Status": ("s", "Active"),
            "IconName": ("s", ""),
            "IconAccessibleDesc": ("s", TITLE),  # GNOME logs an error at each new icon without it
            "IconPixmap": ("a(iiay)", list(map(_pixmap, _shown(self._view.icon), _SIZES))),
            "ToolTip": ("(sa(iiay)ss)", ("", [], TITLE, markup)),
            "XAyatanaLabel": ("s", self._view.icon.label),
            "XAyatanaLabelGuide": ("s", ""),
            "ItemIsMenu": ("b", True),
            "Menu": ("o", dbusmenu.PATH),
        }

    def _answer(self, member: str, body: Body) -> Reply:
        if member == "Activate":  # Plasma ignores `ItemIsMenu`, and opens the menu when this fails
            raise dbus.refusal("NotSupported", "this icon only has a menu")
        if member == "SecondaryActivate":
            self._listener.clicked(MIDDLE_CLICK)
        if member in _METHODS:
            return Reply()
        if member == "Introspect":
            return Reply("s", (_description(self._properties()),))
        if member == "GetAll" or "IconPixmap" in body:
            self._read_at = time.monotonic()
        return dbus.answer_properties(member, body, self._properties())


def _description(properties: dict[str, Variant]) -> str:
    """Describe the interface in D-Bus's XML, for panels that build their proxies from it."""
    parts = [f'<property name="{key}" type="{kind}" access="read"/>' for key, (kind, _) in properties.items()]
    for tag, members in (("method", _METHODS), ("signal", _SIGNALS)):
        for name, signature in members.items():
            parts += [f'<{tag} name="{name}">', *(f'<arg type="{kind}"/>' for kind in signature), f"</{tag}>"]
    return f'<node><interface name="{INTERFACE}">{"".join(parts)}</interface></node>'


@lru_cache(maxsize=2)
def _shown(state: IconState) -> tuple[IconState, ...]:
    """Return what is drawn at each size. Large ones use the steps of 22 px, so that they halve cleanly."""
    return tuple(as_drawn(state, min(size, 22)) for size in _SIZES)


# It holds two states at each size, because an agent's mark comes and goes.
@lru_cache(maxsize=2 * len(_SIZES))
def _pixmap(state: IconState, size: int) -> tuple[int, int, bytes]:
    """Return the width, the height and the pixels, each with its alpha moved from last to first."""
    rgba = draw_icon(state, size).tobytes()
    argb = bytearray(b"\0" + rgba[:-1])
    argb[0::4] = rgba[3::4]
    return size, size, bytes(argb)


def says_hosted(answer: Body | DbusError) -> bool:
    """Return whether the answer to `HOST_QUESTION` is yes. A watcher without the property is a panel."""
    if isinstance(answer, DbusError):
        return answer.name.endswith(("UnknownProperty", "InvalidArgs"))
    return answer != _NO_HOST
