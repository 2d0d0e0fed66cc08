"""Idle time from a local X server's MIT-SCREEN-SAVER extension.

The three requests are spoken directly: libX11 ends the process when its server goes away, and
python-xlib would add several megabytes to the tray.
"""

import os
import re
import socket
import struct
from collections.abc import Callable, Iterator
from pathlib import Path

_COOKIE = b"MIT-MAGIC-COOKIE-1"
_EXTENSION = b"MIT-SCREEN-SAVER"
_QUERY_EXTENSION, _QUERY_INFO = 98, 1
_ERROR, _REPLY = 0, 1


def x11_timer() -> Callable[[], float] | None:
    display = re.fullmatch(r"(?:unix)?:(\d+)(?:\.\d+)?", os.environ.get("DISPLAY", ""))
    opened = _open_display(display[1]) if display else None
    if opened is None:
        return None
    server, root = opened
    header = struct.pack("<BxHH2x", _QUERY_EXTENSION, 2 + len(_EXTENSION) // 4, len(_EXTENSION))
    present, opcode = _request(server, header + _EXTENSION)[8:10]
    if not present:
        server.close()
        return None
    query = struct.pack("<BBHI", opcode, _QUERY_INFO, 2, root)
    return lambda: int.from_bytes(_request(server, query)[16:20], "little") / 1000


def _open_display(number: str) -> tuple[socket.socket, int] | None:
    """A connection, and its first screen's root window."""
    for cookie in (*_cookies(number), b""):
        name = _COOKIE if cookie else b""
        server = socket.socket(socket.AF_UNIX)
        server.settimeout(5)
        try:
            server.connect(f"/tmp/.X11-unix/X{number}")
            hello = struct.pack("<cxHHHH2x", b"l", 11, 0, len(name), len(cookie))
            server.sendall(hello + _padded(name) + _padded(cookie))
            accepted, words = struct.unpack("<B5xH", _receive(server, 8))
            setup = _receive(server, 4 * words)
            if accepted == 1:
                vendor_length, formats = struct.unpack_from("<H3xB", setup, 16)
                screen = 32 + vendor_length + -vendor_length % 4 + 8 * formats
                return server, struct.unpack_from("<I", setup, screen)[0]
        except OSError:
            pass
        server.close()
    return None


def _cookies(number: str) -> Iterator[bytes]:
    try:
        entries = Path(os.environ.get("XAUTHORITY") or Path.home() / ".Xauthority").read_bytes()
    except OSError:
        return
    at = 0
    while at < len(entries):
        at += 2  # the address family
        fields: list[bytes] = []
        for _ in range(4):
            length = int.from_bytes(entries[at : at + 2], "big")
            fields.append(entries[at + 2 : at + 2 + length])
            at += 2 + length
        _, display, name, cookie = fields
        if name == _COOKIE and display in (b"", number.encode()):
            yield cookie


def _request(server: socket.socket, request: bytes) -> bytes:
    server.sendall(request)
    while (packet := _receive(server, 32))[0] != _REPLY:  # every client is sent keyboard-mapping events
        if packet[0] == _ERROR:
            raise OSError("the X server refused to tell the idle time")
    return packet


def _receive(server: socket.socket, count: int) -> bytes:
    received = b""
    while len(received) < count:
        if not (chunk := server.recv(count - len(received))):
            raise ConnectionResetError("the X server has gone")
        received += chunk
    return received


def _padded(value: bytes) -> bytes:
    return value + bytes(-len(value) % 4)
