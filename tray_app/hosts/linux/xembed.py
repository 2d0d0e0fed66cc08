"""Watches the X server for an XEmbed tray (trayer, i3bar), and keeps an icon in it while there is one."""

# pyright: basic
# (python-xlib has no annotations)

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import Any

from Xlib import X, error
from Xlib.display import Display

from ....core.engine.menu import SHOW_MENU, Action
from ....core.engine.view import View


@contextmanager
def _x_failures() -> Iterator[None]:
    try:
        yield
    except (error.DisplayError, error.ConnectionClosedError, error.XauthError, OSError) as failure:
        raise ConnectionError(str(failure)) from failure


class XEmbedTray:
    """Raises `ConnectionError` when the X server cannot be reached."""

    def __init__(self, clicked: Callable[[Action], None]) -> None:
        self._clicked = clicked
        self._icon: Any = None
        self._owner: Any = X.NONE
        with _x_failures():
            with redirect_stdout(sys.stderr):  # Xlib prints its warnings
                self._display: Any = Display()
            self._display.set_error_handler(lambda *_: None)  # a tray's window may vanish at any moment
            self._selection = self._display.intern_atom(
                f"_NET_SYSTEM_TRAY_S{self._display.get_default_screen()}"
            )
            # A new tray announces itself to the root window.
            self._display.screen().root.change_attributes(event_mask=X.StructureNotifyMask)
            self._follow_owner()

    @property
    def found(self) -> bool:
        return self._owner != X.NONE

    def sources(self) -> list[int]:
        """The sockets to wait on before the next `show`."""
        return [self._display.fileno(), *([self._icon.fileno()] if self._icon else [])]

    def show(self, view: View) -> bool:
        """Catch up with the server and with `view`, and say whether the icon is in a tray."""
        with _x_failures():
            while self._display.pending_events():
                self._display.next_event()
                self._follow_owner()
            if self.found:
                try:
                    self._icon = self._icon or self._make_icon()
                    self._icon.serve(view)
                except error.XError:
                    self._close_icon()
        return self._icon is not None

    def close(self) -> None:
        self._close_icon()
        with suppress(ConnectionError), _x_failures():
            self._display.close()

    def _follow_owner(self) -> None:
        owner = self._display.get_selection_owner(self._selection)
        if owner != self._owner:
            self._close_icon()
            self._owner = owner
            if self.found:
                owner.change_attributes(event_mask=X.StructureNotifyMask)
                self._display.flush()

    def _make_icon(self) -> Any:
        os.environ["PYSTRAY_BACKEND"] = "xorg"  # or it loads GTK where it finds it
        from .xembed_icon import XEmbedIcon

        return XEmbedIcon(lambda: self._clicked(SHOW_MENU))

    def _close_icon(self) -> None:
        icon, self._icon = self._icon, None
        if icon:
            with suppress(ConnectionError), _x_failures():
                icon.close()
