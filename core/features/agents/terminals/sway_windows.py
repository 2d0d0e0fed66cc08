"""Windows under sway, over its own socket."""

import json
import os
import socket
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .windows import DesktopWindow

_HEADER = struct.Struct("=6sII")
_RUN_COMMAND, _GET_TREE = 0, 4


class SwayWindows:
    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection

    def windows(self) -> list[DesktopWindow]:
        return list(_windows_in(self._ask(_GET_TREE)))

    def activate(self, window: DesktopWindow) -> None:
        self._ask(_RUN_COMMAND, f"[con_id={window.handle}] focus".encode())

    def close(self) -> None:
        self._connection.close()

    def _ask(self, kind: int, text: bytes = b"") -> Any:
        self._connection.sendall(_HEADER.pack(b"i3-ipc", len(text), kind) + text)
        with self._connection.makefile("rb") as replies:
            if len(header := replies.read(_HEADER.size)) < _HEADER.size:
                raise ConnectionResetError("sway has gone")
            return json.loads(replies.read(_HEADER.unpack(header)[1]).decode(errors="replace"))


def connect_to_sway() -> SwayWindows | None:
    """A service may lack `SWAYSOCK`, and a shell in tmux may have that of an earlier login."""
    runtime = os.environ.get("XDG_RUNTIME_DIR")
    others = Path(runtime).glob("sway-ipc.*.sock") if runtime else ()
    for path in filter(None, (os.environ.get("SWAYSOCK"), *others)):
        connection = socket.socket(socket.AF_UNIX)
        connection.settimeout(3)
        if connection.connect_ex(str(path)) == 0:
            return SwayWindows(connection)
        connection.close()
    return None


def _windows_in(node: dict[str, Any]) -> Iterator[DesktopWindow]:
    if node.get("pid"):
        yield DesktopWindow(str(node["id"]), node["pid"], node["focused"], node.get("window"))
    for child in (*node.get("nodes", ()), *node.get("floating_nodes", ())):
        yield from _windows_in(child)
