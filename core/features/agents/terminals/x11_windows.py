"""Windows under any X11 window manager that follows EWMH."""

import struct
from contextlib import suppress

from ....errors import TidelampError
from ....system.x11 import XConnection, XRefusalError
from .windows import DesktopWindow

_GET_PROPERTY, _SEND_EVENT, _CLIENT_MESSAGE = 20, 25, 33
_QUERY_CLIENT_IDS, _LOCAL_PID = 4, 2
_TO_WINDOW_MANAGER = 0x180000  # SubstructureNotify and SubstructureRedirect
_FROM_PAGER = 2  # the user's own wish, which the prevention of focus stealing lets through
_ALL_WORKSPACES = 0xFFFFFFFF


class X11Windows:
    def __init__(self, display: XConnection) -> None:
        self._display = display

    def windows(self) -> list[DesktopWindow]:
        display = self._display
        # Unlike _NET_WM_PID, this is never the id of a process on another machine or in a sandbox.
        if (resources := display.extension(b"X-Resource")) is None:
            raise TidelampError("the X server does not say whose a window is")
        active = self._numbers(display.root, b"_NET_ACTIVE_WINDOW")[:1]
        ordinary = ((), (display.atom(b"_NET_WM_WINDOW_TYPE_NORMAL"),))
        found: list[DesktopWindow] = []
        for window in self._numbers(display.root, b"_NET_CLIENT_LIST"):
            with suppress(XRefusalError):
                owner = display.ask(resources, _QUERY_CLIENT_IDS, struct.pack("<3I", 1, window, _LOCAL_PID))
                if self._numbers(window, b"_NET_WM_WINDOW_TYPE")[:1] in ordinary:
                    pid = int.from_bytes(owner[44:48], "little")
                    found.append(DesktopWindow(str(window), pid, window in active, window))
        return found

    def activate(self, window: DesktopWindow) -> None:
        number = int(window.handle)
        # Some window managers would otherwise move the window to the workspace that is showing.
        for workspace in self._numbers(number, b"_NET_WM_DESKTOP")[:1]:
            if workspace != _ALL_WORKSPACES:
                self._tell_manager(self._display.root, b"_NET_CURRENT_DESKTOP", workspace)
        self._tell_manager(number, b"_NET_ACTIVE_WINDOW", _FROM_PAGER)

    def close(self) -> None:
        self._display.close()

    def _numbers(self, window: int, name: bytes) -> tuple[int, ...]:
        request = struct.pack("<5I", window, self._display.atom(name), 0, 0, 4096)
        value = self._display.ask(_GET_PROPERTY, 0, request)[32:]
        return struct.unpack(f"<{len(value) // 4}I", value)

    def _tell_manager(self, window: int, name: bytes, value: int) -> None:
        event = struct.pack("<BB2x3I16x", _CLIENT_MESSAGE, 32, window, self._display.atom(name), value)
        self._display.send(_SEND_EVENT, 0, struct.pack("<2I", self._display.root, _TO_WINDOW_MANAGER) + event)
