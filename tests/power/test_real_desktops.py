"""Keep awake beside Xfce's and LXQt's real power managers, on a private display. Run `make test-power`."""

import os
import subprocess
from contextlib import ExitStack

import pytest

from support.desktop_bus import call
from support.needs import need_programs
from support.real_daemons import BUS, LOGIND, is_running, locks, need_private_system, real_laptop
from support.waiting import wait_for
from tidelamp.tray_app.service.client import stop_tray

pytestmark = pytest.mark.slow
INHIBITOR = (
    "org.freedesktop.PowerManagement",
    "/org/freedesktop/PowerManagement/Inhibit",
    "org.freedesktop.PowerManagement.Inhibit",
)


@pytest.fixture
def start(user, monkeypatch):
    """Starts a program in a session with a display and a bus of its own."""
    need_private_system()
    need_programs("Xvfb")
    with ExitStack() as stack:

        def start(*command):
            process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
            stack.callback(process.kill)
            return process

        monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", BUS)
        monkeypatch.setenv("DISPLAY", ":" + start("Xvfb", "-displayfd", "1").stdout.readline().strip())
        bus = start("dbus-daemon", "--session", "--nofork", "--print-address")
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", bus.stdout.readline().strip())
        yield start


def test_xfces_inhibitor_is_held_through_a_restart_and_ends_with_the_tray(start, user):
    def inhibitors():
        return call(os.environ["DBUS_SESSION_BUS_ADDRESS"], *INHIBITOR, "GetInhibitors")[0]

    def is_locked():
        return ("sleep", "Tidelamp", "block") in locks()

    with real_laptop(user) as laptop:
        user.run("awake", "30")
        for _ in range(2):
            wait_for(is_locked)
            manager = start("xfce4-power-manager", "--no-daemon")
            wait_for(lambda: "Xfce will not lock" in user.run("awake").stdout)
            assert (inhibitors(), is_locked(), laptop.warnings()) == (["Tidelamp"], False, [])
            user.run("awake", "off")
            wait_for(lambda: not inhibitors())
            user.run("awake", "30")
            assert manager.poll() is None
            manager.kill()
            manager.wait()
        assert "Could not" not in user.run("why", "--limit", "100").stdout
        manager = start("xfce4-power-manager", "--no-daemon")
        wait_for(lambda: "Xfce will not lock" in user.run("awake").stdout)
        stop_tray(user.folders)
        laptop.tray.wait()
        assert (inhibitors(), manager.poll()) == ([], None)


def test_it_does_not_say_held_where_lxqt_goes_on_to_suspend(start, user, monkeypatch):
    monkeypatch.setenv("XDG_CURRENT_DESKTOP", "LXQt")
    settings = user.folders.config.parent / "lxqt/lxqt-powermanagement.conf"
    settings.parent.mkdir(parents=True)
    idle = "".join(
        f"idleness{each}Action=4\nidleness{each}Time=@Variant(\\0\\0\\0\\xf\\0\\0\\x13\\x88)\n"
        for each in ("AC", "Battery")
    )
    settings.write_text(f"[General]\nrunCheckLevel=1\nenableIdlenessWatcher=true\n{idle}")  # after 5 seconds
    with real_laptop(user) as laptop:
        # The real logind finds no way to sleep here, so LXQt would not ask it.
        laptop.daemons[LOGIND[0]].kill()
        wait_for(lambda: not is_running(LOGIND[0]))
        start("/usr/bin/python3", "-m", "dbusmock", "--system", "--template", "logind")
        wait_for(lambda: is_running(LOGIND[0]))
        start("lxqt-powermanagement")
        assert "LXQt sleeps when idle" in user.run("awake", "30", expect=1).stderr
        wait_for(
            lambda: call(BUS, *LOGIND[:2], "org.freedesktop.DBus.Mock", "GetMethodCalls", "s", "Suspend")[0],
            30,
        )
        assert user.json("status")["holds"] == []
