"""Opens the Windows menu as a click does, reads it, and chooses a row with the arrow keys."""

# pyright: basic
# (pystray has no annotations)

import ctypes
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import wintypes
from typing import Any

from pystray._util import win32

from ....core.errors import TidelampError
from ....core.system.locks import attempts

assert sys.platform == "win32"

_WM_KEYDOWN = 0x100
_VK_RETURN, _VK_ESCAPE, _VK_DOWN = 0x0D, 0x1B, 0x28
_MF_HILITE, _MF_BYPOSITION = 0x80, 0x400
_PATIENCE_SECONDS = 10

_user32 = ctypes.WinDLL("user32")


class ToolkitMenu:
    source = "the open Windows menu"

    def __init__(self, tray: Any) -> None:
        self._icon = tray._icon

    def labels(self) -> list[str]:
        with self._opened(closing_key=_VK_ESCAPE) as menu:
            return [label for label in _texts(menu) if label]

    def click(self, label: str) -> None:
        with self._opened(closing_key=_VK_RETURN) as menu:
            wanted = _texts(menu).index(label)
            for _ in _texts(menu):
                if (before := _selected(menu)) == wanted:
                    return
                self._press(_VK_DOWN)
                _wait(lambda before=before: _selected(menu) != before, "the menu takes no keys")
            if _selected(menu) != wanted:
                raise TidelampError("the row cannot be selected")

    @contextmanager
    def _opened(self, closing_key: int) -> Iterator[Any]:
        win32.PostMessage(self._icon._hwnd, win32.WM_NOTIFY, 0, win32.WM_LBUTTONUP)
        _wait(lambda: self._icon._menu_handle, "the menu does not open")
        yield wintypes.HMENU(self._icon._menu_handle[0])
        self._press(closing_key)
        _wait(lambda: not self._icon._menu_handle, "the menu does not close")

    def _press(self, key: int) -> None:
        """Send a key to this program's own menu, whichever window has the keyboard."""
        win32.PostMessage(self._icon._menu_hwnd, _WM_KEYDOWN, key, 0)


def _texts(menu: Any) -> list[str]:
    texts, text = [], ctypes.create_unicode_buffer(1024)
    for position in range(_user32.GetMenuItemCount(menu)):
        length = _user32.GetMenuStringW(menu, position, text, len(text), _MF_BYPOSITION)
        texts.append(text.value.replace("&&", "&") if length else "")
    return texts


def _selected(menu: Any) -> int | None:
    positions = range(_user32.GetMenuItemCount(menu))
    return next((at for at in positions if _user32.GetMenuState(menu, at, _MF_BYPOSITION) & _MF_HILITE), None)


def _wait(condition: Callable[[], object], failure: str) -> None:
    if not any(condition() for _ in attempts(_PATIENCE_SECONDS, 0.02)):
        raise TidelampError(failure)
