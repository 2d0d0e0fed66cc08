"""Idle time from a local X server's MIT-SCREEN-SAVER extension."""

from collections.abc import Callable

from ...system.x11 import open_display

_QUERY_INFO = 1


def x11_timer() -> Callable[[], float] | None:
    if (display := open_display()) is None:
        return None
    if (opcode := display.extension(b"MIT-SCREEN-SAVER")) is None:
        display.close()
        return None
    root = display.root.to_bytes(4, "little")
    return lambda: int.from_bytes(display.ask(opcode, _QUERY_INFO, root)[16:20], "little") / 1000
