"""The tray runs from a copy of the package, which is removed or replaced under it."""

import os
import shutil
import subprocess
import sys

import pytest

from support import desktop_bus
from support.headless import running_tray
from support.installation import Installation
from support.needs import linux_only, need_programs
from support.waiting import wait_for
from tidelamp.core.version import VERSION
from tidelamp.tray_app.service import upgrade
from tidelamp.tray_app.service.client import ask

pytestmark = linux_only


@pytest.fixture
def installed(home):
    return Installation(home)


@pytest.fixture
def bus(home, monkeypatch):
    """With no panel and no notification service."""
    need_programs("dbus-daemon")
    address, config = f"unix:path={home}/bus", home / "bus.conf"
    allowed = '<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>'
    config.write_text(
        f'<busconfig><listen>{address}</listen><policy context="default">{allowed}</policy></busconfig>'
    )
    with subprocess.Popen(["dbus-daemon", "--nofork", f"--config-file={config}"]) as daemon:
        wait_for((home / "bus").exists)
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", address)
        yield address
        daemon.terminate()


def click(user, name, argument=""):
    ask(user.folders, {"do": "click", "action": [name, argument]})


def warnings(user):
    return " ".join(user.json("status")["warnings"])


def running_version(user):
    ask(user.folders, {"do": "look"})
    return (ask(user.folders, {"do": "ping"}) or {}).get("version")


def starts(user):
    return user.folders.log_file.read_text("utf-8").count(" started")


def test_with_its_files_gone_it_logs_a_pulse_and_waits_for_a_whole_new_version(user, installed, home):
    (home / "orbit").mkdir()
    user.run("workspace", "add", "orbit")
    with installed.running(user) as tray:
        shutil.rmtree(installed.package)
        click(user, "pulse")
        wait_for(lambda: user.json("log"))
        wait_for(lambda: "then restart it" in warnings(user))

        installed.install("9.1", without="tray_app/backends/linux/tray.py")
        wait_for(lambda: "backends.linux.tray" in warnings(user))
        assert running_version(user) == VERSION

        installed.install("9.2")
        wait_for(lambda: running_version(user) == "9.2")
        assert (tray.poll(), starts(user), len(user.json("log"))) == (None, 2, 1)
        assert "restart" not in warnings(user)


def test_it_loads_nothing_of_the_other_version(user, installed, home):
    with installed.running(user):
        installed.install("9.1", without="tray_app/service/app.py")
        (installed.package / "core/features/agents/connect/agent_link.py").write_text(
            f"open({str(home / 'mixed')!r}, 'w')"
        )
        click(user, "connect", "codex")
        wait_for(lambda: user.json("status")["attention"])
        assert not (home / "mixed").exists()


def test_ticks_go_on_after_a_connect_that_could_not_load(sim, home, monkeypatch):
    monkeypatch.setattr(upgrade, "VERSION_FILE", home / "version.py")
    monkeypatch.setattr(sys, "meta_path", [upgrade.Upgrade(wake=lambda: None), *sys.meta_path])
    monkeypatch.delitem(sys.modules, "tidelamp.core.features.agents.connect.targets", raising=False)
    sim.read(80)
    upgrade.VERSION_FILE.touch()
    sim.tick(running_actions=["connect"])
    sim.read(61, 60)
    assert sim.view().icon.percent == 60


def test_with_its_files_gone_a_first_repeating_reminder_stops_nothing_else(user, installed):
    with installed.running(user):
        shutil.rmtree(installed.package)
        user.run("schedule", "add", "stretch", "0 * * * *", "Stand up")
        click(user, "pause", "30")
        assert "stretch.toml is skipped: Tidelamp's files were removed" in warnings(user)
        installed.install("9.1")
        wait_for(lambda: running_version(user) == "9.1")
        assert "skipped" not in warnings(user)


@pytest.fixture
def dialog(home, monkeypatch):
    """One that stays open until the file `answer` is written."""
    os.mkfifo(home / "answer")
    zenity = home / "zenity"
    zenity.write_text(f"#!/bin/sh\ntouch '{home}/asked'\nexec cat '{home}/answer'\n")
    zenity.chmod(0o755)
    monkeypatch.setenv("PATH", f"{zenity.parent}:{os.environ['PATH']}")
    monkeypatch.setenv("WAYLAND_DISPLAY", str(home / "no-compositor"))


def test_with_its_files_gone_it_still_asks_for_a_note_and_logs_it(user, installed, home, dialog):
    with installed.running(user):
        shutil.rmtree(installed.package)
        click(user, "pulse_with_note")
        wait_for((home / "asked").exists)
        (home / "answer").write_text("during the upgrade\n")
        wait_for(lambda: [pulse["note"] for pulse in user.json("log")] == ["during the upgrade"])


def test_it_waits_for_an_open_dialog(user, installed, home, dialog):
    with installed.running(user):
        click(user, "pulse_with_note")
        wait_for((home / "asked").exists)
        installed.install("9.1")
        with pytest.raises(AssertionError, match="gave up"):
            wait_for(lambda: running_version(user) != VERSION, seconds=4)
        (home / "answer").write_text("typed meanwhile\n")
        wait_for(lambda: running_version(user) == "9.1")
    assert [pulse["note"] for pulse in user.json("log")] == ["typed meanwhile"]


def test_a_click_that_must_wait_its_turn_says_so(user, dialog):
    with running_tray(user):
        click(user, "pulse_with_note")
        click(user, "pulse_with_note")
        assert "still under way" in warnings(user)


def test_a_failed_click_shows_without_a_notification_service(user, installed, bus):
    def row(*labels):
        rows = wait_for(lambda: desktop_bus.read_menu(bus))
        for label in labels:
            rows = (found := rows[desktop_bus.find_row(rows, label)]).children
        return found

    def click_row(*labels):
        desktop_bus.call_menu(bus, "Event", "isvu", row(*labels).id, "clicked", ("s", ""), 0)

    actions = installed.package / "tray_app/service/actions.py"
    with actions.open("a") as file:  # so that it fails on the worker's own thread
        file.write("def Click(*_): raise InputError('no clicks today')\n")
    with installed.running(user):
        click_row("Log pulse")
        wait_for(lambda: user.json("status")["attention"])
        assert row("Journal · no clicks today")
        assert "no clicks today" in warnings(user)
        click_row("Settings", "Pause")
        wait_for(lambda: not user.json("status")["attention"])
