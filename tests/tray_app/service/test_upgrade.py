"""The tray runs from a copy of the package, which is removed or replaced under it."""

import json
import os
import shutil
import subprocess

import pytest

from support import desktop_bus
from support.headless import running_tray
from support.installation import Installation
from support.needs import linux_only, need_programs
from support.user import SCRIPTS
from support.waiting import wait_for
from tidelamp.core.version import VERSION
from tidelamp.tray_app.service.client import about_tray, ask, notify_tray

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
    notify_tray(user.folders)
    return (about_tray(user.folders) or {}).get("version")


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
        assert b"restart" not in subprocess.check_output([installed.program, "status", "--json"])


def test_with_its_files_gone_a_first_repeating_reminder_stops_nothing_else(user, installed):
    with installed.running(user):
        shutil.rmtree(installed.package)
        user.run("schedule", "add", "stretch", "0 * * * *", "Stand up")
        click(user, "pause", "30")
        assert "skipped" not in warnings(user)
        installed.install("9.1")
        wait_for(lambda: running_version(user) == "9.1")


@pytest.mark.parametrize("ending", ["quit", "start"])
def test_a_tray_of_another_version_is_not_believed_but_can_be_ended(user, installed, ending):
    installed.install("0.0.9")
    with running_tray(user, "sh", "-c", 'exec "$0"', installed.program) as other:
        for arguments in (["status"], ["status", "--format", "line"]):
            assert "run `tidelamp` to restart it" in user.run(*arguments, expect=1).stderr
        assert f"but {VERSION} is installed" in user.run("doctor").stdout
        with subprocess.Popen([SCRIPTS / "tidelamp", *["quit"] * (ending == "quit")]):
            try:
                assert other.wait(30) == 0
                wait_for(lambda: running_version(user) == (None if ending == "quit" else VERSION))
            finally:
                user.run("quit")


def test_a_status_bar_outlives_an_upgrade(user, installed):
    command = [SCRIPTS / "tidelamp", "status", "--json", "--follow"]
    with installed.running(user), subprocess.Popen(command, stdout=subprocess.PIPE) as bar:
        try:
            assert json.loads(bar.stdout.readline())["running"]
            installed.install("9.1")
            wait_for(lambda: running_version(user) == "9.1")
            assert False in (json.loads(line)["running"] for line in bar.stdout)
            with pytest.raises(subprocess.TimeoutExpired):
                bar.wait(2)
        finally:
            bar.kill()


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
