"""Holds over D-Bus. Each lasts as long as a connection or a descriptor, so it cannot outlive the tray."""

import os
import select
import threading
from collections.abc import Generator
from contextlib import ExitStack, contextmanager, suppress

from ...dbus import DAEMON, Address, Body, DbusConnection, DbusError, Variant
from ...errors import TidelampError, describe
from .system_hold import USER_SWITCHED, OnLoss, Release

NO_SAVER = "power-profiles-daemon is not running"
open_saver_setting = None

_APP, _WHY = "Tidelamp", "You asked it to keep this machine awake"
_SAVER = "power-saver"
_SUSPEND_ONLY = 4  # GNOME's flag; 8 would keep the screen lit
_GNOME = Address("org.gnome.SessionManager", "/org/gnome/SessionManager", "org.gnome.SessionManager")
_PLASMA = "org.kde.Solid.PowerManagement"
_POWER_MANAGER = Address(
    "org.freedesktop.PowerManagement",
    "/org/freedesktop/PowerManagement/Inhibit",
    "org.freedesktop.PowerManagement.Inhibit",
)
_LOGIND = Address("org.freedesktop.login1", "/org/freedesktop/login1", "org.freedesktop.login1.Manager")
_PROFILES = [
    Address(name, "/" + name.replace(".", "/"), name)
    for name in ("org.freedesktop.UPower.PowerProfiles", "net.hadess.PowerProfiles")
]


def keep_awake() -> Release:
    """The desktop's own way comes first, because logind's can also block a suspend that the user asks for."""
    with suppress(OSError, DbusError), ExitStack() as stack:
        bus = stack.enter_context(DbusConnection())
        if _is_running(bus, _GNOME.name):
            bus.call(_GNOME, "Inhibit", "susu", _APP, 0, _WHY, _SUSPEND_ONLY)
            return stack.pop_all().close
        if _is_running(bus, _PLASMA):  # Xfce has the same call, but keeps the screen lit for it
            bus.call(_POWER_MANAGER, "Inhibit", "ss", _APP, _WHY)
            return stack.pop_all().close
    with _asking("logind"), _system_bus() as bus:
        lock = bus.call(_LOGIND, "Inhibit", "ssss", "sleep", _APP, _WHY, "block")[0].to_raw_fd()
    return lambda: os.close(lock)


def has_saver() -> bool:
    with suppress(OSError, DbusError), DbusConnection(system=True) as bus:
        return _find_profiles(bus) is not None
    return False


def hold_saver(on_loss: OnLoss) -> Release:
    with _asking("power-profiles-daemon"), ExitStack() as stack:
        bus = stack.enter_context(_system_bus())
        if not (profiles := _find_profiles(bus)):
            raise TidelampError(NO_SAVER)
        bus.call(profiles, "HoldProfile", "sss", _SAVER, "To make the battery last", _APP)
        released = threading.Event()

        def hear(member: str, body: Body) -> None:
            if not released.is_set() and (reason := _loss(member, body)):
                on_loss(reason)

        bus.on_signal = hear
        for rule in (
            f"sender='{profiles.name}',path='{profiles.path}'",
            f"sender='{DAEMON.name}',member='NameOwnerChanged',arg0='{profiles.name}'",
        ):
            bus.call(DAEMON, "AddMatch", "s", f"type='signal',{rule}")
        stack.pop_all()

    def listen() -> None:
        with suppress(OSError), bus:
            while select.select([bus], [], []):
                bus.serve()
        if not released.is_set():
            on_loss("the system bus closed")

    def release() -> None:
        released.set()
        bus.hang_up()

    threading.Thread(target=listen, name="power profiles", daemon=True).start()
    return release


def _loss(member: str, body: Body) -> str | None:
    """A laptop's own key changes the profile without releasing anything."""
    if member == "NameOwnerChanged":
        return "power-profiles-daemon stopped"
    changed: dict[str, Variant] = body[1] if member == "PropertiesChanged" else {}
    is_switched = "ActiveProfile" in changed and changed["ActiveProfile"][1] != _SAVER
    return USER_SWITCHED if is_switched or member == "ProfileReleased" else None


def _find_profiles(bus: DbusConnection) -> Address | None:
    """It is never started from here: starting it stops TLP."""
    return next((each for each in _PROFILES if _is_running(bus, each.name)), None)


def _is_running(bus: DbusConnection, name: str) -> bool:
    return bus.call(DAEMON, "NameHasOwner", "s", name)[0]


def _system_bus() -> DbusConnection:
    try:
        return DbusConnection(system=True)
    except OSError as error:
        raise TidelampError(f"the system bus is out of reach ({describe(error)})") from error


@contextmanager
def _asking(daemon: str) -> Generator[None]:
    try:
        yield
    except TimeoutError as error:
        raise TidelampError(f"{daemon} does not answer") from error
    except DbusError as error:
        is_absent = error.name.endswith(("NameHasNoOwner", "ServiceUnknown"))
        raise TidelampError(f"{daemon} {'is not running' if is_absent else f'refused: {error}'}") from error
