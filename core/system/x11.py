"""A connection to the local X server.

The few requests are spoken directly: libX11 ends the process when its server goes away, and
python-xlib would add several megabytes to the tray.
"""

import os
import re
import socket
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_COOKIE = b"MIT-MAGIC-COOKIE-1"
_INTERN_ATOM, _QUERY_EXTENSION = 16, 98
_ERROR, _REPLY = 0, 1


class XRefusalError(OSError):
    """An error reply, such as for a window that has closed. The connection is still good."""


class XConnection(NamedTuple):
    server: socket.socket
    root: int  # the first screen's root window

    def send(self, opcode: int, detail: int, body: bytes) -> None:
        body = _padded(body)
        self.server.sendall(struct.pack("<BBH", opcode, detail, 1 + len(body) // 4) + body)

    def ask(self, opcode: int, detail: int, body: bytes) -> bytes:
        """The whole reply."""
        self.send(opcode, detail, body)
        # Every client is sent keyboard-mapping events.
        while (packet := _receive(self.server, 32))[0] != _REPLY:
            if packet[0] == _ERROR:
                raise XRefusalError(f"the X server refused request {opcode}")
        return packet + _receive(self.server, 4 * int.from_bytes(packet[4:8], "little"))

    def atom(self, name: bytes) -> int:
        return int.from_bytes(self._ask_by_name(_INTERN_ATOM, name)[8:12], "little")

    def extension(self, name: bytes) -> int | None:
        """Its opcode, if the server has it."""
        present, opcode = self._ask_by_name(_QUERY_EXTENSION, name)[8:10]
        return opcode if present else None

    def close(self) -> None:
        self.server.close()

    def _ask_by_name(self, opcode: int, name: bytes) -> bytes:
        return self.ask(opcode, 0, struct.pack("<H2x", len(name)) + name)


def open_display() -> XConnection | None:
    display = re.fullmatch(r"(?:unix)?:(\d+)(?:\.\d+)?", os.environ.get("DISPLAY", ""))
    return _connect(display[1]) if display else None


def _connect(number: str) -> XConnection | None:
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
                return XConnection(server, struct.unpack_from("<I", setup, screen)[0])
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


def _receive(server: socket.socket, count: int) -> bytes:
    received = b""
    while len(received) < count:
        if not (chunk := server.recv(count - len(received))):
            raise ConnectionResetError("the X server has gone")
        received += chunk
    return received


def _padded(value: bytes) -> bytes:
    return value + bytes(-len(value) % 4)
