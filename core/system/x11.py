"""Lends out one python-xlib connection to the local X server.

The connection stays open, because opening one costs far more than the requests that are made on it.
"""

# pyright: basic
# (python-xlib has no annotations)

import os
import re
import threading
from collections.abc import Callable, Generator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from Xlib import ext, xauth
from Xlib.display import Display
from Xlib.error import ConnectionClosedError, DisplayError, XError

from ..errors import TidelampError
from .threads import in_background

T = TypeVar("T")

_PATIENCE_SECONDS = 2
_NO_DISPLAY = "there is no local display here"
_displays: dict[str, Display] = {}
_lock = threading.Lock()

# This silences the warnings that python-xlib prints to stdout, where they would spoil a command's JSON.
xauth.print = lambda *_: None  # pyright: ignore[reportAttributeAccessIssue]
# A connection loads a module for every extension that is listed here, which costs memory for good.
_extensions = ext.__extensions__  # pyright: ignore[reportAttributeAccessIssue]
_extensions[:] = [each for each in _extensions if each[0] in ("MIT-SCREEN-SAVER", "X-Resource")]


@contextmanager
def local_display() -> Generator[Any]:
    """Lend the display to one thread at a time, and turn its errors into `TidelampError`.

    A forwarded display is refused, because its windows and its idle time belong to another machine.
    """
    if not (local := re.fullmatch(r"(?:unix)?(:\d+)(?:\.\d+)?", os.environ.get("DISPLAY", ""))):
        raise TidelampError(_NO_DISPLAY)
    try:
        with _lock:
            yield _connection(f"unix/{local[1]}")
    except (DisplayError, ConnectionClosedError) as error:
        raise TidelampError(_NO_DISPLAY) from error
    except XError as error:
        raise TidelampError("the X server refused a request") from error


def in_time(work: Callable[[], T]) -> T:
    """Return the result of work with the display, or raise `TidelampError` if the X server has frozen.

    python-xlib has no time limits, so the work gets a thread, which ends when the server answers or is gone.
    """
    try:
        return in_background(work).result(_PATIENCE_SECONDS)
    except TimeoutError:
        raise TidelampError("the X server does not answer") from None


def _connection(name: str) -> Display:
    """Return the open connection, or a new one if there is none or its server has gone."""
    with suppress(KeyError, ConnectionClosedError):
        while _displays[name].pending_events():  # Every client is sent keyboard events, which would pile up.
            _displays[name].next_event()
        return _displays[name]
    _displays[name] = Display(name)
    _displays[name].display.recv_buffer_size = 4096  # it would map 128 KiB afresh for each reply
    return _displays[name]
