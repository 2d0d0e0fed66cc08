"""A login item that starts another installation of Tidelamp."""

import json
import sys

import pytest

from support.headless import running_tray
from support.needs import linux_only
from support.user import SCRIPTS
from support.waiting import wait_for
from tidelamp.core.system.launcher import other_copy_in
from tidelamp.tray_app.service.client import ask

pytestmark = linux_only


@pytest.fixture
def other(home):
    program = home / "clone/.venv/bin/tidelamp"
    program.parent.mkdir(parents=True)
    program.write_text("#!/bin/sh\n")
    program.chmod(0o755)
    program.with_name("python").symlink_to(sys.executable)
    return program


@pytest.fixture
def entry(home, other):
    file = home / ".config/autostart/tidelamp.desktop"
    file.parent.mkdir(parents=True)
    file.write_text(f"[Desktop Entry]\nType=Application\nExec={other}\n")
    return file


def test_a_copy_is_told_by_its_folder_however_it_is_named(other, home, monkeypatch):
    ours, link, python = str(SCRIPTS / "tidelamp"), home / "tidelamp", str(other.with_name("python"))
    link.symlink_to(ours)
    module = ["-P", "-m", "tidelamp.tray_app"]
    for command in ([ours], [str(link)], [str(SCRIPTS / "tidelampw")], [sys.executable, *module]):
        assert other_copy_in(command) is None
    assert other_copy_in(["/home/me/start-my-lamp.sh"]) is None  # nobody knows what that starts
    assert other_copy_in(["env", "LANG=C", str(other)]) == str(other)
    assert other_copy_in([python, *module]) == python
    for folder, expected in ((other.parent, str(other)), (home, None)):
        monkeypatch.setenv("PATH", str(folder))
        assert other_copy_in(["tidelamp"]) == expected


def test_the_commands_report_it_and_move_it_only_on_request(user, other, entry):
    assert user.json("autostart")["other_copy"] == str(other)
    assert f"another copy of Tidelamp, {other}" in user.run("autostart").stderr
    [check] = (each for each in user.json("doctor") if each["subject"] == "Start at login")
    assert check["verdict"] == "note" and str(other) in check["text"]
    assert f"in place of {other}" in user.run("autostart", "on").stderr
    state = user.json("autostart")
    assert (state["on"], state["other_copy"], state["command"]) == (True, None, [str(SCRIPTS / "tidelamp")])


def test_the_menu_reports_it_and_a_click_moves_it(user, other, entry):
    def menu():
        ask(user.folders, {"do": "look"})
        return json.dumps(ask(user.folders, {"do": "status"})["menu"])

    with running_tray(user):
        wait_for(lambda: "Start this copy at login" in menu())
        assert str(other) in entry.read_text()
        ask(user.folders, {"do": "click", "action": ["login", "on"]})
        wait_for(lambda: "Start this copy at login" not in menu())
    assert f"Exec={SCRIPTS}/tidelamp\n" in entry.read_text()
