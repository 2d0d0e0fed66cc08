"""pystray's X icon, driven from the tray's own loop and drawn with transparency. It has no menu."""

# pyright: basic
# (pystray and python-xlib have no annotations)

import threading
from collections.abc import Callable
from typing import Any

import pystray
from PIL import Image
from Xlib import X
from Xlib.error import XError

from ....core.engine.view import View
from ....icons.draw import as_drawn, draw_icon
from ...desktop.markup import plain_lines
from ..base import TITLE

_PystrayIcon: Any = pystray.Icon


class XEmbedIcon(_PystrayIcon):
    def __init__(self, clicked: Callable[[], None]) -> None:
        super().__init__("tidelamp", title=TITLE)
        self._clicked = clicked
        self._view: View | None = None
        self._size = 0  # as last drawn; until then, the first Expose is still to come
        self._thread = threading.current_thread()
        self._display.set_error_handler(lambda *_: None)
        self._window.change_attributes(
            background_pixmap=X.ParentRelative,
            event_mask=X.ExposureMask | X.StructureNotifyMask | X.ButtonPressMask,
        )
        self._dock_window()

    def __del__(self) -> None:
        """`close` does this; pystray's version raises once the server has gone."""

    def fileno(self) -> int:
        return self._display.fileno()

    def serve(self, view: View) -> None:
        before, self._view = self._view, view
        if before is None or view.tooltip != before.tooltip:
            self._set_name(plain_lines(view.tooltip))
        if before and self._size and as_drawn(view.icon, self._size) != as_drawn(before.icon, self._size):
            self._draw()
        self._display.flush()
        while self._display.pending_events():
            event = self._display.next_event()
            if event.type == X.ButtonPress and event.detail in (X.Button1, X.Button3):
                self._clicked()
            elif event.type in (X.Expose, X.ConfigureNotify):
                self._message_handlers[event.type](event)
                self._display.flush()

    def close(self) -> None:
        self._display.close()

    def _set_name(self, text: str) -> None:
        """pystray's own title is Latin-1, and raises on a dash."""
        atom = self._display.get_atom
        self._window.change_property(atom("_NET_WM_NAME"), atom("UTF8_STRING"), 8, text.encode())

    def _draw(self) -> None:
        """Paint over the tray's own background, where pystray would paint black."""
        area = self._window.get_geometry()
        size = min(area.width, area.height)
        if self._view is None or size < 8:
            return
        self._size = size
        icon = draw_icon(self._view.icon, size)
        picture = self._background(area.width, area.height)
        picture.paste(icon, ((area.width - size) // 2, (area.height - size) // 2), icon)
        self._window.put_pil_image(self._gc, 0, 0, picture)

    def _background(self, width: int, height: int) -> Image.Image:
        self._window.clear_area()
        try:
            pixels = self._window.get_image(0, 0, width, height, X.ZPixmap, 0xFFFFFFFF).data
            return Image.frombytes("RGB", (width, height), pixels, "raw", "BGRX")
        except (XError, TypeError, ValueError):  # not on screen now, or not in 24-bit colour
            return Image.new("RGB", (width, height))
