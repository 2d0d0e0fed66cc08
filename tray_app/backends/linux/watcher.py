"""Keeps the icon registered with the StatusNotifierWatcher, whenever that comes and goes."""

import os
from collections.abc import Callable

from ....core.system.dbus import DAEMON, PROPERTIES, Address, Body, DbusConnection, DbusError

WATCHER = Address("org.kde.StatusNotifierWatcher", "/StatusNotifierWatcher", "org.kde.StatusNotifierWatcher")
HOST_QUESTION = (
    WATCHER._replace(interface=PROPERTIES),
    "Get",
    "ss",
    WATCHER.interface,
    "IsStatusNotifierHostRegistered",
)
_SIGNALS = (
    f"sender='{DAEMON.name}',member='NameOwnerChanged',arg0='{WATCHER.name}'",
    f"interface='{WATCHER.interface}',member='StatusNotifierHostRegistered'",
    f"interface='{WATCHER.interface}',member='StatusNotifierHostUnregistered'",
    f"interface='{WATCHER.interface}',member='StatusNotifierItemUnregistered'",
)
_DO_NOT_QUEUE = 4


class Registration:
    """Tells `hosted` whether a panel shows the icon. It never waits: a panel may call before it answers."""

    def __init__(self, bus: DbusConnection, hosted: Callable[[bool], None]) -> None:
        self._bus = bus
        self._hosted = hosted
        self._registered = False
        bus.on_signal = self._on_signal
        for rule in _SIGNALS:
            bus.send_call(DAEMON, "AddMatch", "s", f"type='signal',{rule}")
        bus.send_call(
            DAEMON, "RequestName", "su", f"org.kde.StatusNotifierItem-{os.getpid()}-1", _DO_NOT_QUEUE
        )
        self._register()

    def retry(self) -> None:
        """For a watcher that took its name before it was ready to answer, or that dropped the item."""
        if self._registered:
            self._ask_for_host()
        else:
            self._register()

    def _on_signal(self, member: str, body: Body) -> None:
        if member == "NameOwnerChanged":
            self._registered = False
            self._hosted(False)
            if body[-1]:
                self._register()
        elif member.startswith("StatusNotifierHost"):
            self.retry()
        elif member == "StatusNotifierItemUnregistered" and self._names_us(body):
            self._registered = False
            self._hosted(False)

    def _names_us(self, body: Body) -> bool:
        """Watchers write an item as its bus name, with or without `@` and the path."""
        return any(str(item).replace("@", "/").partition("/")[0] == self._bus.unique_name for item in body)

    def _register(self) -> None:
        self._registered = True  # already, because some panels show an item twice if it registers twice
        # Given the well-known name, a GNOME Shell that is still starting drops the item a moment later.
        name = self._bus.unique_name
        self._bus.send_call(WATCHER, "RegisterStatusNotifierItem", "s", name, then=self._on_registered)

    def _on_registered(self, answer: Body | DbusError) -> None:
        self._registered = not isinstance(answer, DbusError)
        if self._registered:
            self._ask_for_host()
        else:
            self._hosted(False)

    def _ask_for_host(self) -> None:
        self._bus.send_call(*HOST_QUESTION, then=lambda answer: self._hosted(says_hosted(answer)))


def says_hosted(answer: Body | DbusError) -> bool:
    """Read the answer to `HOST_QUESTION`. A watcher that lacks the property is part of its panel."""
    if isinstance(answer, DbusError):
        return answer.name.endswith(("UnknownProperty", "InvalidArgs"))
    return answer != (("b", False),)
