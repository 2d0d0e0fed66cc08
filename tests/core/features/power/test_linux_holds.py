"""The holds and their commands, against small stand-ins for the daemons on a private bus."""

import json
import os
import select
import subprocess
import threading
from contextlib import ExitStack, suppress

import pytest

from support.headless import running_tray
from support.needs import linux_only, need_programs
from support.waiting import wait_for
from tidelamp.core.errors import TidelampError
from tidelamp.core.features.power.system_hold import USER_SWITCHED, this_system

pytestmark = linux_only
LOGIND, PROFILES = "org.freedesktop.login1", "net.hadess.PowerProfiles"
POWER_MANAGER = "org.freedesktop.PowerManagement"


class Daemon:
    """Owns `names`, and answers each call with a cookie, a lock, a refusal or nothing."""

    def __init__(self, address, names, answer):
        from jeepney.bus_messages import message_bus
        from jeepney.io.blocking import open_dbus_connection

        self.bus = open_dbus_connection(address, enable_fds=True)
        self.answer, self.calls, self._locks = answer, [], []
        for name in names:
            self.bus.send_and_get_reply(message_bus.RequestName(name))
        threading.Thread(target=self._serve, daemon=True).start()

    def is_locked(self):
        return any(not select.select([lock], [], [], 0)[0] for lock in self._locks)

    def _serve(self):
        from jeepney import MessageType, new_error, new_method_return

        with suppress(OSError), self.bus:
            while call := self.bus.receive():
                if call.header.message_type is not MessageType.method_call:
                    continue
                self.calls.append(call.body)
                if self.answer == "cookie":
                    self.bus.send(new_method_return(call, "u", (1,)))
                elif self.answer == "refusal":
                    self.bus.send(new_error(call, "org.freedesktop.DBus.Error.AccessDenied", "s", ("no",)))
                elif self.answer == "lock":
                    ours, theirs = os.pipe()
                    self._locks.append(ours)
                    self.bus.send(new_method_return(call, "h", (theirs,)))
                    os.close(theirs)


@pytest.fixture
def daemon(monkeypatch):
    need_programs("dbus-daemon")
    command = ["dbus-daemon", "--session", "--nofork", "--print-address"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as bus, ExitStack() as stack:
        stack.callback(bus.terminate)
        address = bus.stdout.readline().strip()
        for kind in ("SESSION", "SYSTEM"):
            monkeypatch.setenv(f"DBUS_{kind}_BUS_ADDRESS", address)
        yield lambda *names, answer="cookie": Daemon(address, names, answer)


@pytest.mark.parametrize(
    ("names", "flags"),
    [(["org.gnome.SessionManager"], (4,)), (["org.kde.Solid.PowerManagement", POWER_MANAGER], ())],
)
def test_the_desktops_own_way_comes_first_and_leaves_the_screen_alone(daemon, names, flags):
    desktop, logind = daemon(*names), daemon(LOGIND, answer="lock")
    this_system().keep_awake()()
    assert (desktop.calls[0][3:], logind.calls) == (flags, [])


def test_xfces_call_is_passed_over_for_loginds_lock_on_sleep_alone(daemon):
    xfce, logind = daemon(POWER_MANAGER), daemon(LOGIND, answer="lock")
    release = this_system().keep_awake()
    assert (xfce.calls, logind.calls[0][::3], logind.is_locked()) == ([], ("sleep", "block"), True)
    release()
    wait_for(lambda: not logind.is_locked())


@pytest.mark.parametrize(("answer", "cause"), [("refusal", "refused: no"), (None, "does not answer")])
def test_a_daemon_that_refuses_or_hangs_is_named(daemon, monkeypatch, answer, cause):
    daemon(LOGIND, PROFILES, answer=answer)
    monkeypatch.setattr("tidelamp.core.dbus.PATIENCE_SECONDS", 3 if answer else 0.5)
    with pytest.raises(TidelampError, match=f"^logind {cause}$"):
        this_system().keep_awake()
    with pytest.raises(TidelampError, match=f"^power-profiles-daemon {cause}$"):
        this_system().hold_saver(print)


@pytest.mark.parametrize("name", [PROFILES, "org.freedesktop.UPower.PowerProfiles"])
def test_the_saver_hears_of_another_profile_under_either_name(daemon, name):
    from jeepney import DBusAddress, new_signal

    assert not this_system().has_saver()
    profiles, losses = daemon(name), []
    release = this_system().hold_saver(losses.append)
    emitter = DBusAddress("/" + name.replace(".", "/"), interface="org.freedesktop.DBus.Properties")
    for profile in ("power-saver", "balanced"):
        body = (name, {"ActiveProfile": ("s", profile)}, [])
        profiles.bus.send(new_signal(emitter, "PropertiesChanged", "sa{sv}as", body))
    assert wait_for(lambda: losses) == [USER_SWITCHED]
    release()
    assert profiles.calls[0][0] == "power-saver"


def test_the_tray_reports_a_missing_logind_tries_again_when_asked_and_lets_go_when_killed(daemon, user):
    user.write_settings("[power]\nawake_floor_percent = 0")
    with running_tray(user) as tray:
        refused = user.run("awake", "5", expect=1)
        assert refused.stderr.endswith("cannot keep the machine awake: logind is not running\n")
        assert user.json("status")["holds"] == []
        logind = daemon(LOGIND, answer="lock")
        assert json.loads(user.run("awake", "5", "--json").stdout)["held"]
        assert logind.is_locked()
        tray.kill()
        tray.wait()
        wait_for(lambda: not logind.is_locked())
