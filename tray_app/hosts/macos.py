"""The icon in the macOS menu bar, on pystray's status item. AppKit is touched on the main thread only."""

# pyright: basic, reportMissingImports=false
# (pystray and PyObjC have no annotations, and PyObjC is installed on macOS only)

from typing import Any

import AppKit
import pystray
from PyObjCTools import AppHelper

from ...core.engine.icon_state import IconState
from ...core.engine.view import View
from ...core.errors import TidelampError
from ...core.programs.children import run_child
from ...core.text import one_line
from ...icons.draw import as_drawn
from ..desktop.markup import plain_lines
from .base import LABEL_LIMIT, TITLE, Listener, Notification
from .native import NativeTray, current_label, icon_png, pystray_menu

_POINTS = 20  # the menu bar is 22 points high or more
_NOTIFY = """on run argv
display notification (item 3 of argv) with title (item 2 of argv)
end run"""
_NOTIFY_SECONDS = 10


class MacTray(NativeTray):
    def __init__(self, listener: Listener) -> None:
        super().__init__(listener)
        self._icon: Any = None
        self._menu: Any = None
        self.menu_is_open = False

    def notify(self, notification: Notification) -> None:
        """Through osascript, because only a signed bundle may use the notification centre itself."""
        title, body, *_ = notification.notice
        words = ["end-of-options", one_line(title, LABEL_LIMIT) or TITLE, plain_lines(body)]
        finished = run_child(["/usr/bin/osascript", "-e", _NOTIFY, *words], seconds=_NOTIFY_SECONDS)
        if finished.code:
            raise TidelampError(f"macOS refused a notification: {one_line(finished.complaint)}")

    def withdraw(self, key: str) -> None:
        """osascript cannot."""

    def fill_menu(self) -> None:
        if self.view is None:
            return
        rows: list[Any] = []  # pystray finds the clicked row here, by the item's tag
        self._menu.removeAllItems()
        for row in pystray_menu(self.view.menu, self.listener.clicked):
            self._menu.addItem_(self._icon._create_menu_item(row, rows))
            rows.append(row)
        self._icon._menu_handle = (self._menu, rows)

    def _serve(self) -> None:
        app = AppKit.NSApplication.sharedApplication()
        app.setActivationPolicy_(AppKit.NSApplicationActivationPolicyAccessory)  # no Dock icon
        # These two are held here because AppKit does not retain them.
        delegate = TidelampDelegate.alloc().init()
        activity = AppKit.NSProcessInfo.processInfo().beginActivityWithOptions_reason_(
            AppKit.NSActivityUserInitiatedAllowingIdleSystemSleep, "App Nap would delay low-battery warnings"
        )
        delegate.tray = self
        app.setDelegate_(delegate)
        self._icon = pystray.Icon("tidelamp")
        self._icon._handler = lambda row: row  # pystray's wrapper would rebuild the menu
        self._menu = AppKit.NSMenu.alloc().initWithTitle_(TITLE)
        self._menu.setAutoenablesItems_(False)
        self._menu.setDelegate_(delegate)
        self._icon._status_item.setMenu_(self._menu)
        self._wake()
        try:
            app.run()  # pystray's own `run` adds a set-up thread, and ends the process on Ctrl-C
        finally:
            self._icon._status_bar.removeStatusItem_(self._icon._status_item)
            AppKit.NSProcessInfo.processInfo().endActivity_(activity)

    def _wake(self) -> None:
        if self._menu is not None:
            AppHelper.callAfter(self.catch_up)

    def _draw(self, view: View, before: View | None) -> None:
        button = self._icon._status_item.button()
        if before is None or as_drawn(view.icon, 2 * _POINTS) != as_drawn(before.icon, 2 * _POINTS):
            button.setImage_(_image(view.icon))
        if before is None or view.icon.label != before.icon.label:
            button.setTitle_(view.icon.label)
            button.setImagePosition_(AppKit.NSImageLeft if view.icon.label else AppKit.NSImageOnly)
        if before is None or view.tooltip != before.tooltip:
            button.setToolTip_(plain_lines(view.tooltip))
        if before is None:
            self.fill_menu()
            self.listener.attached()
        elif self.menu_is_open:
            self._relabel(self._menu, view)

    def _relabel(self, menu: Any, view: View) -> None:
        rows = self._icon._menu_handle[1]
        for item in menu.itemArray():
            if not item.isSeparatorItem() and (label := current_label(view.menu, rows[item.tag()])):
                item.setTitle_(label)
            if item.hasSubmenu():
                self._relabel(item.submenu(), view)

    def _end_loop(self) -> None:
        self._menu.cancelTracking()
        self._icon._stop()


class TidelampDelegate(AppKit.NSObject):
    """Of the application and of the top-level menu. Objective-C class names are global, hence the prefix."""

    tray: MacTray

    def menuNeedsUpdate_(self, _menu: Any) -> None:
        self.tray.fill_menu()

    def menuWillOpen_(self, _menu: Any) -> None:
        self.tray.menu_is_open = True

    def menuDidClose_(self, _menu: Any) -> None:
        self.tray.menu_is_open = False

    def applicationWillTerminate_(self, _notification: Any) -> None:
        self.tray.listener.logging_out()


def _image(state: IconState) -> Any:
    """With a drawing for ordinary screens and one for Retina; pystray scales to the first and blurs."""
    image = AppKit.NSImage.alloc().initWithSize_((_POINTS, _POINTS))
    for scale in (1, 2):
        png = icon_png(state, scale * _POINTS)
        bitmap = AppKit.NSBitmapImageRep.imageRepWithData_(AppKit.NSData.dataWithBytes_length_(png, len(png)))
        bitmap.setSize_((_POINTS, _POINTS))
        image.addRepresentation_(bitmap)
    image.setAccessibilityDescription_(TITLE)
    return image
