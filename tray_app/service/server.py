"""The tray's end of the control channel."""

import json
import os
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, cast

from ...core.system.files import PRIVATE
from ...core.system.folders import Folders
from .client import SOCKET_NAME, Message, pipe_name, read_to_end, socket_address

_LONGEST_REQUEST = 65536
_REQUEST_SECONDS = 1


class Request(NamedTuple):
    """A message, and the way to answer it once. A ring has the message `{"do": "look"}`."""

    message: Message
    reply: Callable[[Message], None]


def serve(folders: Folders, on_request: Callable[[Request], None]) -> None:
    """Hand on each request, from a thread of its own. Only the holder of the instance lock may."""
    accept = _listen_on_pipe(folders) if sys.platform == "win32" else _listen_on_socket(folders)

    def keep_accepting() -> None:
        while True:
            try:
                on_request(accept())
            except OSError:
                time.sleep(0.05)  # out of descriptors, say: do not spin

    threading.Thread(target=keep_accepting, name="control", daemon=True).start()


def withdraw(folders: Folders) -> None:
    with suppress(OSError):
        (folders.data / SOCKET_NAME).unlink()


def _listen_on_socket(folders: Folders) -> Callable[[], Request]:
    withdraw(folders)  # one left by a tray that was killed
    listener = socket.socket(socket.AF_UNIX)
    with socket_address(folders) as address:
        listener.bind(address)
        os.chmod(address, PRIVATE)
    listener.listen(128)

    def accept() -> Request:
        connection, _ = listener.accept()
        connection.settimeout(_REQUEST_SECONDS)
        return _request(
            lambda: read_to_end(connection, _LONGEST_REQUEST), connection.sendall, connection.close
        )

    return accept


def _listen_on_pipe(folders: Folders) -> Callable[[], Request]:
    from multiprocessing.connection import Listener

    listener = Listener(pipe_name(folders), "AF_PIPE")

    def accept() -> Request:
        pipe = listener.accept()
        return _request(
            lambda: pipe.recv_bytes(_LONGEST_REQUEST) if pipe.poll(_REQUEST_SECONDS) else b"",
            pipe.send_bytes,
            pipe.close,
        )

    return accept


def _request(
    receive: Callable[[], bytes], send: Callable[[bytes], None], close: Callable[[], None]
) -> Request:
    def reply(message: Message) -> None:
        with suppress(OSError):
            send(json.dumps(message).encode())
        close()

    with suppress(OSError, EOFError, ValueError, RecursionError):
        request = json.loads(receive())
        if isinstance(request, dict):
            return Request(cast(Message, request), reply)
    close()
    return Request({"do": "look"}, reply=_no_reply)


def _no_reply(_: Message) -> None:
    """Whoever rang has hung up."""
