"""Lists and raises windows under sway, through `swaymsg`."""

import json
import os
import socket
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .integrations import DesktopWindow
from .processes import output_of

TITLE = "sway"


def is_running() -> bool:
    return bool(_find_socket())


def windows() -> list[DesktopWindow]:
    return list(_windows_in(json.loads(output_of(["swaymsg", "-s", _find_socket(), "-t", "get_tree"]))))


def activate(window: DesktopWindow) -> None:
    output_of(["swaymsg", "-s", _find_socket(), f"[con_id={window.handle}] focus"])


def _find_socket() -> str:
    """Return the path of a socket on which sway listens, or nothing.

    `SWAYSOCK` is not enough: a service may lack it, and a shell in tmux may have that of an earlier login.
    """
    runtime = os.environ.get("XDG_RUNTIME_DIR")
    others = Path(runtime).glob("sway-ipc.*.sock") if runtime else ()
    for path in filter(None, (os.environ.get("SWAYSOCK"), *map(str, others))):
        with socket.socket(socket.AF_UNIX) as probe:
            probe.settimeout(3)  # A sway that has frozen takes no more connections.
            if probe.connect_ex(path) == 0:
                return path
    return ""


def _windows_in(node: dict[str, Any]) -> Iterator[DesktopWindow]:
    if node.get("pid"):
        yield DesktopWindow(str(node["id"]), node["pid"], node["focused"], node.get("window"))
    for child in (*node.get("nodes", ()), *node.get("floating_nodes", ())):
        yield from _windows_in(child)
