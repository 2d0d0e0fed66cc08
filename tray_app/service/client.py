"""How other processes reach the running tray.

The channel is a Unix socket in the user's private data folder, or a named pipe on Windows; nothing
listens on the network. A request and its reply are one JSON object each. Connecting and saying
nothing is a ring: "look at your files now".
"""

import json
import os
import socket
import sys
from collections.abc import Generator
from contextlib import chdir, contextmanager, suppress
from typing import Any

from ...core.errors import TidelampError
from ...core.system.folders import Folders
from ...core.system.locks import FileLock

Message = dict[str, Any]

SOCKET_NAME = "control.sock"
PATIENCE_SECONDS = 8
_LONGEST_SOCKET_PATH = 100


def instance_lock(folders: Folders) -> FileLock:
    """Held for as long as a tray runs."""
    return FileLock(folders.data / "tray.lock")


def pipe_name(folders: Folders) -> str:
    return "\\\\.\\pipe\\tidelamp-" + str(folders.data).replace("\\", "/")


@contextmanager
def socket_address(folders: Folders) -> Generator[str]:
    """The socket's path, in a form short enough for the kernel however deep the data folder lies."""
    path = folders.data / SOCKET_NAME
    if len(os.fsencode(path)) <= _LONGEST_SOCKET_PATH:
        yield str(path)
    elif sys.platform == "linux":
        folder = os.open(folders.data, os.O_RDONLY)
        try:
            yield f"/proc/self/fd/{folder}/{SOCKET_NAME}"
        finally:
            os.close(folder)
    else:
        with chdir(folders.data):
            yield SOCKET_NAME


def notify_tray(folders: Folders) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            open(pipe_name(folders), "r+b", buffering=0).close()
        else:
            _connect(folders, patience_seconds=0).close()


def ask(folders: Folders, request: Message, patience_seconds: float = PATIENCE_SECONDS) -> Message | None:
    """The tray's reply, or `None` when no tray answers."""
    try:
        reply: Message = json.loads(_exchange(folders, json.dumps(request).encode(), patience_seconds))
    except (OSError, EOFError, ValueError):
        return None
    if "error" in reply:
        raise TidelampError(reply["error"])
    return reply


def is_running(folders: Folders) -> bool:
    return ask(folders, {"do": "ping"}) is not None


def stop_tray(folders: Folders) -> bool:
    """Quit the tray and wait until it has gone. False when none was running."""
    try:
        _exchange(folders, b'{"do": "quit"}', PATIENCE_SECONDS)
    except TimeoutError:
        raise TidelampError("the tray does not answer; end its process by hand") from None
    except (OSError, EOFError):
        return False
    with instance_lock(folders):
        return True


def read_to_end(connection: socket.socket, limit: int = 2**24) -> bytes:
    received = b""
    while len(received) < limit and (chunk := connection.recv(65536)):
        received += chunk
    return received


def _exchange(folders: Folders, request: bytes, patience_seconds: float) -> bytes:
    if sys.platform == "win32":
        from multiprocessing.connection import Client

        with Client(pipe_name(folders), "AF_PIPE") as pipe:
            pipe.send_bytes(request)
            if not pipe.poll(patience_seconds):
                raise TimeoutError
            return pipe.recv_bytes()
    with _connect(folders, patience_seconds) as connection:
        connection.sendall(request)
        connection.shutdown(socket.SHUT_WR)
        return read_to_end(connection)


def _connect(folders: Folders, patience_seconds: float) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.settimeout(patience_seconds)
        with socket_address(folders) as address:
            connection.connect(address)
    except OSError:
        connection.close()
        raise
    return connection
