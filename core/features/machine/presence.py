"""Whether somebody is at the machine, from the time since the last key or pointer movement."""

import os
import sys
from collections.abc import Callable, Iterator

from ...beliefs.event import INFERRED, Event, absent
from ...beliefs.moment import Moment
from ...beliefs.notable import at_or_below
from ...beliefs.quantity import decaying_field
from ...engine.alerts import Condition
from ...engine.sampler import Sensor
from ...formats.times import MINUTE

AWAY = "user away"
AWAY_BELOW = 0.125  # attendedness after a quarter of an hour without input

_INPUT = decaying_field("input", "Input", 2 * MINUTE)._replace(plain_title="Typing and pointing")
_ATTENDEDNESS = decaying_field("attendedness", "Attendedness", 5 * MINUTE)._replace(
    plain_title="You", meanings={0: "away", AWAY_BELOW: "perhaps nearby", 0.5: "here"}
)
_SOURCE = "idle timer"

IdleTimer = Callable[[], float]  # seconds since the last input


class PresenceSensor:
    def __init__(self) -> None:
        self._timer: IdleTimer | None = None

    def read(self, now: Moment) -> Iterator[Event]:
        timer, self._timer = self._timer or find_idle_timer(), None  # one that fails is looked for afresh
        if timer is None:
            yield from (absent(topic, _SOURCE, now) for topic in ("input", "attendedness"))
            return
        idle_seconds = timer()
        self._timer = timer
        yield Event("input", _SOURCE, _INPUT.level_after(idle_seconds), now)
        yield Event("attendedness", _SOURCE, _ATTENDEDNESS.level_after(idle_seconds), now, INFERRED)


def find_idle_timer() -> IdleTimer | None:
    if sys.platform == "win32":
        return _windows_idle_seconds
    if sys.platform == "darwin":
        return _macos_timer()
    # Under Wayland the X server sees only the input of its own windows.
    if not os.environ.get("WAYLAND_DISPLAY"):
        from .idle_x11 import x11_timer

        return x11_timer()
    from .idle_mutter import mutter_timer

    return mutter_timer()


def _windows_idle_seconds() -> float:
    import ctypes

    assert sys.platform == "win32"
    last_input = (ctypes.c_uint32 * 2)(8, 0)  # LASTINPUTINFO: its size, and a tick count
    if not ctypes.windll.user32.GetLastInputInfo(last_input):
        raise ctypes.WinError()
    return (ctypes.windll.kernel32.GetTickCount() - last_input[1]) % 2**32 / 1000


def _macos_timer() -> IdleTimer:
    import ctypes

    graphics = ctypes.CDLL("/System/Library/Frameworks/CoreGraphics.framework/CoreGraphics")
    since = graphics.CGEventSourceSecondsSinceLastEventType
    since.argtypes, since.restype = [ctypes.c_int32, ctypes.c_uint32], ctypes.c_double
    hid_system_state, any_input_event = 1, 0xFFFFFFFF
    return lambda: since(hid_system_state, any_input_event)


PARTS = (
    _INPUT,
    _ATTENDEDNESS,
    Sensor("idle time", PresenceSensor().read),
    Condition(
        AWAY,
        lambda snapshot, before: at_or_below(
            snapshot.beliefs["attendedness"].number, AWAY_BELOW, 0.2, before
        ),
        lambda _: "There has been no input for a quarter of an hour.",
        ("attendedness",),
    ),
)
