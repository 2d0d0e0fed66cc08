"""A real session bus that a test can stop, and a StatusNotifierWatcher that misbehaves on request."""

import subprocess
import threading
from contextlib import suppress

from support.desktop_bus import WATCHER
from support.needs import need_programs


class SessionBus:
    def __init__(self, folder):
        need_programs("dbus-daemon")
        self.address = f"unix:path={folder}/bus"
        self.daemon = None

    def start(self):
        command = ["dbus-daemon", "--session", "--nofork", "--print-address", f"--address={self.address}"]
        self.daemon = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.daemon.stdout.readline()

    def stop(self):
        if self.daemon:
            with self.daemon:
                self.daemon.kill()


class Watcher:
    """It keeps the items that registered, and the signals that they sent."""

    def __init__(self, address, *, has_host=True, refusals=0):
        from jeepney import MatchRule, message_bus
        from jeepney.io.threading import open_dbus_connection

        self.items, self.signals = [], []
        self._has_host, self._refusals = has_host, refusals
        self._bus = open_dbus_connection(address, auth_timeout=20)
        for interface in ("org.kde.StatusNotifierItem", "com.canonical.dbusmenu"):
            self._bus.send(message_bus.AddMatch(MatchRule(type="signal", interface=interface)))
        self._bus.send(message_bus.RequestName(WATCHER))
        self._thread = threading.Thread(target=self._serve)
        self._thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._bus.interrupt()
        self._thread.join()
        self._bus.close()

    def set_host(self, present):
        self._has_host = present
        self._emit("StatusNotifierHostRegistered" if present else "StatusNotifierHostUnregistered")

    def drop_item(self):
        self._emit("StatusNotifierItemUnregistered", "s", (f"{self.items.pop()}/StatusNotifierItem",))

    def _emit(self, *signal):
        from jeepney import DBusAddress, new_signal

        self._bus.send(new_signal(DBusAddress("/StatusNotifierWatcher", interface=WATCHER), *signal))

    def _serve(self):
        from jeepney import HeaderFields, new_error, new_method_return
        from jeepney.io.threading import ReceiveStopped

        with suppress(ReceiveStopped, ConnectionError):
            while message := self._bus.receive():
                member = message.header.fields.get(HeaderFields.member)
                if member == "Get":
                    self._bus.send(new_method_return(message, "v", (("b", self._has_host),)))
                elif member == "RegisterStatusNotifierItem" and self._refusals:
                    self._refusals -= 1
                    self._bus.send(new_error(message, "org.freedesktop.DBus.Error.UnknownMethod"))
                elif member == "RegisterStatusNotifierItem":
                    self.items.append(message.body[0])
                    self._bus.send(new_method_return(message))
                elif member not in (None, "NameAcquired"):
                    self.signals.append((member, *message.body))
