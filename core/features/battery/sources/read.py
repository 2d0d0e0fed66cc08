"""Reads the battery on any system, and listens for the plug on Linux.

psutil gives the base reading. It sees one pack and no watts, health or charge limit, so the system's own
source completes it, and overrules it where psutil is known to be wrong.
"""

import errno
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import psutil

from .. import plausible
from ..reading import BatteryReading, Pack, combine
from . import linux

if sys.platform == "win32":
    from .windows import complete
elif sys.platform == "linux":
    complete = linux.complete
else:
    from .macos import MacBattery

    complete = MacBattery().complete

_KOBJECT_UEVENT, _KERNEL_GROUP = 15, 1


def read_battery() -> BatteryReading:
    """Return the battery now. This never raises: whatever cannot be read is unknown."""
    base = read_psutil()
    try:
        return complete(base)
    except Exception:  # a system call that is missing or misbehaves must not cost us psutil's reading
        return base


def read_quickly() -> BatteryReading:
    """Return only the charge, state and plug of a machine with one pack, for the check between ticks."""
    return linux.read_quickly() if sys.platform == "linux" else read_psutil()


def read_psutil() -> BatteryReading:
    """Return psutil's reading. On mains it cannot tell charging from holding, so the state is unknown."""
    with suppress(Exception):  # psutil raises many kinds of error on a missing folder or an empty file
        if battery := psutil.sensors_battery():
            pack = Pack("Battery", plausible.percent(battery.percent))
            return combine([pack], battery.power_plugged, "psutil")
    return BatteryReading()


def watch_plug_events(on_change: Callable[[], None]) -> None:
    """Call `on_change`, on a thread of its own, whenever the Linux kernel says that a supply changed.

    Elsewhere, and in a sandbox that forbids listening, the regular readings notice the plug.
    """
    if sys.platform == "linux":
        with suppress(OSError):
            listener = socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, _KOBJECT_UEVENT)
            listener.bind((0, _KERNEL_GROUP))
            listen = partial(_listen, listener, on_change)
            threading.Thread(target=listen, name="plug-events", daemon=True).start()


def _listen(listener: socket.socket, on_change: Callable[[], None]) -> None:
    while True:
        try:
            if b"SUBSYSTEM=power_supply" in listener.recv(8192).split(b"\0"):
                on_change()
        except OSError as error:
            if error.errno != errno.ENOBUFS:
                return
            on_change()  # a burst overflowed the queue, and a plug event may be among those lost
