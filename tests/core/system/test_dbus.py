import os
import subprocess
import threading

import pytest

from support.needs import need_programs

pytest.importorskip("jeepney", reason="D-Bus is used on Linux only")

from tidelamp.core.features.machine import idle_linux
from tidelamp.core.features.machine.idle_linux import linux_idle_seconds
from tidelamp.core.system.dbus import DAEMON, Address, DbusConnection, Reply


@pytest.fixture
def address(monkeypatch):
    need_programs("dbus-daemon")
    command = ["dbus-daemon", "--session", "--nofork", "--print-address"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as daemon:
        address = daemon.stdout.readline().strip()
        for kind in ("SESSION", "SYSTEM"):
            monkeypatch.setenv(f"DBUS_{kind}_BUS_ADDRESS", address)
        yield address
        daemon.terminate()


def test_a_descriptor_arrives_over_the_system_bus_and_is_not_inherited(address, monkeypatch, tmp_path):
    from jeepney import new_method_return
    from jeepney.io.blocking import open_dbus_connection

    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", f"unix:path={tmp_path}/none")
    (tmp_path / "lock").write_text("held")
    with (
        open_dbus_connection(address, enable_fds=True) as service,
        DbusConnection(system=True) as bus,
        (tmp_path / "lock").open() as lock,
    ):
        answers = []
        bus.send_call(Address(service.unique_name, "/", "a.b"), "Inhibit", then=answers.append)
        while (call := service.receive(timeout=5)).body:  # the bus first signals its name
            pass
        service.send(new_method_return(call, "h", (lock,)))
        while not answers:
            bus.serve()
    with answers[0][0].to_file("r") as received:
        assert received.read() == "held"
        assert not os.get_inheritable(received.fileno())


def test_idle_time_comes_from_mutter_once_it_is_there(address, monkeypatch):
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    assert linux_idle_seconds() is None
    with DbusConnection() as mutter:
        mutter.call(DAEMON, "RequestName", "su", "org.gnome.Mutter.IdleMonitor", 0)
        asked = []
        mutter.objects["/org/gnome/Mutter/IdleMonitor/Core"] = lambda member, _: (
            asked.append(member) or Reply("t", (2500,))
        )

        def serve():
            while not asked:
                mutter.serve()

        server = threading.Thread(target=serve)
        server.start()
        assert linux_idle_seconds() == 2.5
        server.join()
    assert asked == ["GetIdletime"]
    assert linux_idle_seconds() is None


def test_a_mutter_that_hangs_is_a_failure_and_not_an_absent_sensor(address, monkeypatch):
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    monkeypatch.setattr("tidelamp.core.system.dbus.PATIENCE_SECONDS", 0.5)
    idle_linux._session_bus.cache_clear()
    with DbusConnection() as mutter:
        mutter.call(DAEMON, "RequestName", "su", "org.gnome.Mutter.IdleMonitor", 0)
        with pytest.raises(TimeoutError):
            linux_idle_seconds()
