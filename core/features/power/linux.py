"""Holds over D-Bus. Each lasts as long as a connection or a descriptor, so it cannot outlive the tray."""

import os
import select
import threading
import time
from collections.abc import Callable, Generator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

from ...errors import TidelampError, describe
from ...system.dbus import (
    DAEMON,
    PATIENCE_SECONDS,
    PROPERTIES,
    Address,
    Body,
    DbusConnection,
    DbusError,
    Variant,
)
from . import lxqt
from .state import AWAKE
from .system_hold import USER_SWITCHED, Grant, Release, Report

NO_SAVER = "power-profiles-daemon is not running"
open_saver_setting = None

_APP, _WHY = "Tidelamp", "You asked it to keep this machine awake"
_SAVER = "power-saver"
_SUSPEND_ONLY = 4  # GNOME's flag; 8 would keep the screen lit
_GNOME = Address("org.gnome.SessionManager", "/org/gnome/SessionManager", "org.gnome.SessionManager")
_XFCE = "org.xfce.PowerManager"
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
_TITLES = {
    _GNOME: "the session manager",
    _POWER_MANAGER: "the power manager",
    _LOGIND: "logind",
    **dict.fromkeys(_PROFILES, "power-profiles-daemon"),
}
# The desktops' own inhibitors, each with its method to let go, and the arguments of its `Inhibit`.
_DESKTOPS = {
    _GNOME: ("Uninhibit", ("susu", _APP, 0, _WHY, _SUSPEND_ONLY)),
    _POWER_MANAGER: ("UnInhibit", ("ss", _APP, _WHY)),
}

_XFCE_SCREEN = "Xfce will not lock the screen meanwhile, so lock it before you leave."
_STRONG_LOCK = "A suspend that you ask for is refused too."
_WEAK_LOCK = "This logind still lets an idle timer of your own, such as swayidle, suspend it."


def keep_awake(_: Report) -> Grant:
    """Ask the desktop, because its idle timer is what suspends the machine; without one, ask logind."""
    with ExitStack() as stack:
        try:
            bus = stack.enter_context(DbusConnection())
        except OSError:
            return _lock_logind()
        for desktop, (undo, arguments) in _DESKTOPS.items():
            with _asking(desktop):
                if not _is_running(bus, desktop.name):
                    continue
                # This very process is addressed, because to its successor our cookie would be another's.
                owner = desktop._replace(name=bus.call(DAEMON, "GetNameOwner", "s", desktop.name)[0])
                cookie = _once_ready(partial(bus.call, owner, "Inhibit", *arguments))[0]
                stack.callback(_let_go, bus, owner, undo, cookie)
                is_xfce = desktop == _POWER_MANAGER and _is_running(bus, _XFCE)
                return Grant(stack.pop_all().close, _XFCE_SCREEN if is_xfce else None)
    return _lock_logind()


def is_lid_shut() -> bool | None:
    """Ask logind, which also knows the lids that have no ACPI button. `None` if it does not say."""
    with suppress(OSError, DbusError), DbusConnection(system=True) as bus:
        return _property(bus, _LOGIND, "LidClosed") is True
    return None


def watch_services(hold: str, on_change: Report) -> Release:
    """A service that restarts has forgotten its holds, and one that starts may be the one to ask."""
    services = {False: [*_DESKTOPS], True: [_LOGIND]} if hold == AWAKE else {True: _PROFILES}
    titles = {service.name: title for service, title in _TITLES.items()}

    def hear(member: str, body: Body) -> None:
        if member == "NameOwnerChanged" and (body[2] or hold == AWAKE):  # `hold_saver` reports a stop
            on_change(f"{titles[body[0]]} {'started' if body[2] else 'stopped'}")

    listeners = ExitStack()
    for is_system, addresses in services.items():
        with suppress(OSError, DbusError), ExitStack() as stack:  # the request will name a missing bus
            bus = stack.enter_context(DbusConnection(system=is_system))
            bus.on_signal = hear
            for each in addresses:
                _subscribe(bus, _owner_changes(each))
            stack.pop_all()
            listeners.callback(_listen(bus, on_change))
    return listeners.close


def has_saver() -> bool:
    with suppress(OSError, DbusError), DbusConnection(system=True) as bus:
        return _find_profiles(bus) is not None
    return False


def hold_saver(on_loss: Report) -> Release:
    with _asking(_PROFILES[0]), ExitStack() as stack:
        bus = stack.enter_context(_system_bus())
        if not (profiles := _find_profiles(bus)):
            raise TidelampError(NO_SAVER)
        _subscribe(bus, f"sender='{profiles.name}',path='{profiles.path}'")
        _subscribe(bus, _owner_changes(profiles))
        cookie = bus.call(profiles, "HoldProfile", "sss", _SAVER, "To make the battery last", _APP)

        def hear(member: str, body: Body) -> None:
            if reason := _loss(member, body, cookie):
                on_loss(reason)

        def check_profile(answer: Body | DbusError) -> None:
            """The daemon grants a hold even when its driver fails to switch."""
            match answer:
                case (("s", profile),) if profile != _SAVER:
                    on_loss("power-profiles-daemon did not switch")
                case _:
                    pass

        bus.on_signal = hear
        properties = profiles._replace(interface=PROPERTIES)
        bus.send_call(properties, "Get", "ss", profiles.interface, "ActiveProfile", then=check_profile)
        stack.pop_all()
    return _listen(bus, on_loss)


def _lock_logind() -> Grant:
    with _asking(_LOGIND), _system_bus() as bus:
        # Since systemd 257, which added this property, a lock also binds the user who took it.
        is_strong = False
        with suppress(DbusError):
            is_strong = _property(bus, _LOGIND, "BlockWeakInhibited") is not None
        if not is_strong and lxqt.sleeps_when_idle():
            raise TidelampError("LXQt sleeps when idle, whatever is asked; change that in its power settings")
        lock = bus.call(_LOGIND, "Inhibit", "ssss", "sleep", _APP, _WHY, "block")[0].to_raw_fd()
    return Grant(partial(os.close, lock), _STRONG_LOCK if is_strong else _WEAK_LOCK)


def _once_ready(call: Callable[[], Body]) -> Body:
    """Xfce's power manager takes its name on the bus before it can answer."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return call()
        except DbusError as error:
            if ".Unknown" not in error.name or time.monotonic() > deadline:
                raise
        time.sleep(0.1)


def _let_go(bus: DbusConnection, desktop: Address, method: str, cookie: int) -> None:
    """Closing the connection would do, but Xfce's power manager 4.18 can crash at that."""
    with suppress(OSError, DbusError):
        bus.call(desktop, method, "u", cookie)


def _listen(bus: DbusConnection, on_closed: Report) -> Release:
    """Serve the connection on a thread, which sleeps until a message comes."""
    released = threading.Event()

    def serve() -> None:
        with suppress(OSError), bus:
            while select.select([bus], [], []) and not released.is_set():
                bus.serve()
        if not released.is_set():
            on_closed("the bus closed")

    def release() -> None:
        released.set()
        bus.hang_up()

    threading.Thread(target=serve, name="power services", daemon=True).start()
    return release


def _loss(member: str, body: Body, cookie: Body) -> str | None:
    """Why a signal ends the saver's hold, if it does.

    tuned-ppd announces the release of every program's hold. A laptop's own key switches without a release.
    """
    if member == "NameOwnerChanged":
        return "power-profiles-daemon stopped"
    changed: dict[str, Variant] = body[1] if member == "PropertiesChanged" else {}
    is_switched = "ActiveProfile" in changed and changed["ActiveProfile"][1] != _SAVER
    return USER_SWITCHED if is_switched or (member, body) == ("ProfileReleased", cookie) else None


def _subscribe(bus: DbusConnection, rule: str) -> None:
    bus.call(DAEMON, "AddMatch", "s", f"type='signal',{rule}")


def _owner_changes(service: Address) -> str:
    return f"sender='{DAEMON.name}',member='NameOwnerChanged',arg0='{service.name}'"


def _property(bus: DbusConnection, service: Address, name: str) -> object:
    match bus.call(service._replace(interface=PROPERTIES), "Get", "ss", service.interface, name):
        case ((_, value),):
            return value
        case _:
            return None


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
def _asking(service: Address) -> Generator[None]:
    daemon = _TITLES[service]
    try:
        yield
    except TimeoutError as error:
        raise TidelampError(f"{daemon} does not answer") from error
    except DbusError as error:
        is_absent = error.name.endswith(("NameHasNoOwner", "ServiceUnknown"))
        raise TidelampError(f"{daemon} {'is not running' if is_absent else f'refused: {error}'}") from error
