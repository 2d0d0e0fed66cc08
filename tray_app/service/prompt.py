"""`status --format line` from a running tray, for shell prompts.

Importing `pathlib`, `socket`, `json` or `argparse` would each cost about as much as starting Python.
So this knows only the usual case, and leaves any other to the command itself.
"""

import os
import sys

from ...core.system.xdg import xdg_home

_PATIENCE_SECONDS = 2
_REPLY_START = '{"lines": "'  # the status line, then any warnings


def print_line_from_tray() -> bool:
    """False, with nothing printed, unless a tray gives the line."""
    if sys.platform == "win32":
        return False
    from _json import scanstring

    base = (
        os.path.expanduser("~/Library/Application Support") if sys.platform == "darwin" else xdg_home("DATA")
    )
    try:
        reply = _ask(os.path.join(base, "tidelamp", "control.sock"))
        if not reply.startswith(_REPLY_START):
            return False
        line, *warnings = scanstring(reply, len(_REPLY_START))[0].split("\n")
        for warning in warnings:
            _write(2, f"warning: {warning}")
        _write(1, line)
    except (OSError, ValueError):
        return False
    return True


def _ask(address: str) -> str:
    import _socket

    connection, reply = _socket.socket(_socket.AF_UNIX), b""
    try:
        connection.settimeout(_PATIENCE_SECONDS)
        connection.connect(address)
        connection.sendall(b'{"do": "line"}')
        connection.shutdown(_socket.SHUT_WR)
        while chunk := connection.recv(65536):
            reply += chunk
    finally:
        connection.close()
    return reply.decode()


def _write(descriptor: int, line: str) -> None:
    encoding = sys.stdout.encoding if os.isatty(descriptor) else "utf-8"  # as `guarded` has it
    os.write(descriptor, f"{line}\n".encode(encoding, "replace"))
