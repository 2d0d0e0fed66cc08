"""Hearing of a plug or unplug from the Linux kernel, without polling."""

import errno
import socket
import sys
import threading
from collections.abc import Callable

_KOBJECT_UEVENT = 15
_KERNEL_GROUP = 1


def watch_plug_events(on_change: Callable[[], None]) -> bool:
    """Call `on_change`, on a daemon thread, whenever a power supply changes. False where we cannot."""
    if sys.platform != "linux":
        return False
    try:
        listener = socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, _KOBJECT_UEVENT)
    except OSError:
        return False
    try:
        listener.bind((0, _KERNEL_GROUP))
    except OSError:
        listener.close()
        return False
    threading.Thread(target=_listen, args=(listener, on_change), name="plug-events", daemon=True).start()
    return True


def _listen(listener: socket.socket, on_change: Callable[[], None]) -> None:
    with listener:
        while True:
            try:
                concerns_us = b"SUBSYSTEM=power_supply" in listener.recv(8192).split(b"\0")
            except OSError as error:
                if error.errno != errno.ENOBUFS:
                    return
                concerns_us = True  # a burst overflowed the queue, and ours may be among the lost
            if concerns_us:
                on_change()
