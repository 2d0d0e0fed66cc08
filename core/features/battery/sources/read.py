"""Reads the battery on any system, and listens for the plug.

psutil gives the base reading. It sees one pack and no watts, health or charge limit, so the system's own
source completes it, and overrules it where psutil is known to be wrong.
"""

import ctypes
import os
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import psutil

from .. import plausible
from ..reading import BatteryReading, Pack, combine

if sys.platform == "win32":
    from ....system.windows_power import power_setting
    from .windows import complete
elif sys.platform == "linux":
    from .linux import LinuxBattery

    _linux = LinuxBattery()
    complete = _linux.complete
else:
    from .macos import MacBattery

    complete = MacBattery().complete

_KOBJECT_UEVENT, _KERNEL_GROUP, _SOL_NETLINK, _NO_ENOBUFS = 15, 1, 270, 5
_WINDOWS_PLUG = "5d3e9a59-e9d5-4b00-a6bd-ff34ff516548"  # GUID_ACDC_POWER_SOURCE
_MAC_PLUG = b"com.apple.system.powersources.source"  # kIOPSNotifyPowerSource, which ignores the charge


def read_battery() -> BatteryReading:
    """Return the battery now. This never raises: whatever cannot be read is unknown."""
    base = read_psutil()
    try:
        return complete(base)
    except Exception:  # a system call that is missing or misbehaves must not cost us psutil's reading
        return base


def change_key() -> object:
    """Return a value that is cheaper than a reading, and changes with the plug or a point of charge."""
    if sys.platform == "linux":
        return _linux.change_key()
    reading = read_psutil()
    return reading.plugged, reading.percent and round(reading.percent)


def read_psutil() -> BatteryReading:
    """Return psutil's reading. On mains it cannot tell charging from holding, so the state is unknown."""
    with suppress(Exception):  # psutil raises many kinds of error on a missing folder or an empty file
        if battery := psutil.sensors_battery():
            pack = Pack("Battery", plausible.percent(battery.percent))
            return combine([pack], battery.power_plugged, "psutil")
    return BatteryReading()


def watch_plug_events(on_change: Callable[[], None]) -> bool:
    """Call `on_change`, on another thread, whenever the system says that the power supply changed.

    Return whether the system agreed to. A sandbox may not, and then the regular readings notice the plug.
    """
    with suppress(OSError):
        if sys.platform == "win32":
            return power_setting(_WINDOWS_PLUG, on_change).is_followed
        if sys.platform == "linux":
            listener = socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, _KOBJECT_UEVENT)
            listener.setsockopt(_SOL_NETLINK, _NO_ENOBUFS, 1)  # or a burst of events would end the listening
            listener.bind((0, _KERNEL_GROUP))
            descriptor, sign = listener.detach(), b"\0SUBSYSTEM=power_supply\0"
        else:
            pipe, token, sign = ctypes.c_int(), ctypes.c_int(), b""
            register = ctypes.CDLL("/usr/lib/libSystem.B.dylib").notify_register_file_descriptor
            if register(_MAC_PLUG, ctypes.pointer(pipe), 0, ctypes.pointer(token)):
                return False
            descriptor = pipe.value
        threading.Thread(target=_listen, args=(descriptor, sign, on_change), name="plug", daemon=True).start()
        return True
    return False


def _listen(descriptor: int, sign: bytes, on_change: Callable[[], None]) -> None:
    """Call `on_change` for each message that holds `sign`."""
    for message in iter(partial(os.read, descriptor, 8192), b""):
        if sign in message:
            on_change()
