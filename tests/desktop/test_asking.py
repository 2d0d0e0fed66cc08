"""The note dialog and adding a project, with a real zenity."""

import shutil

import psutil
import pytest

from support.desktop import private_desktop
from support.git import Repository
from support.headless import running_tray
from support.needs import linux_only
from support.waiting import wait_for
from tidelamp.tray_app.service.client import ask

pytestmark = [pytest.mark.desktop, linux_only]

OK = ("Tab", "Tab", "Return")  # from a list, past Cancel


@pytest.fixture(scope="module")
def xfce():
    with private_desktop("xfce") as started:
        yield started


def windows(desktop, title):
    return desktop.run(
        "xdotool", "search", "--onlyvisible", "--name", f"^{title}", check=False
    ).stdout.split()


def answer(desktop, title, picture, *keys):
    window = wait_for(lambda: windows(desktop, title))[0]
    desktop.xdotool("windowactivate", "--sync", window, "sleep", 0.5)
    desktop.screenshot(picture)
    program = int(
        desktop.run("xdotool", "getwindowpid", window).stdout
    )  # the next may get the same window id
    desktop.xdotool("key", *keys)
    wait_for(lambda: not psutil.pid_exists(program))


def test_pulse_ask_logs_the_note_in_the_workspace_that_is_chosen(xfce, user, tmp_path):
    for name in ("comet", "orbit"):
        (tmp_path / name).mkdir()
        user.run("workspace", "add", tmp_path / name)
    cancelled = xfce.start("tidelamp", "pulse", "--ask")
    answer(xfce, "Log pulse", "note", "Escape")
    assert cancelled.wait(20) == 1
    asking = xfce.start("tidelamp", "pulse", "--ask")
    answer(xfce, "Log pulse", "note", "Tab", "Tab", "Tab", "Return")
    answer(xfce, "Log pulse", "note-workspaces", *OK)
    answer(xfce, "Log pulse", "note-again", "h", "i", "Return")
    assert asking.wait(20) == 0
    assert [pulse["note"] for pulse in user.json("log", "--workspace", "comet")] == ["hi"]
    assert user.json("log", "--workspace", "orbit") == []


def test_adding_a_repository_from_the_menu_asks_only_for_the_folder(xfce, user, tmp_path):
    repository = Repository(tmp_path / "orbit")
    chooser = tmp_path / "zenity"  # answers the folder chooser, which keys cannot drive reliably
    real = f'exec {shutil.which("zenity")} "$@"'
    chooser.write_text(f'#!/bin/sh\n[ "$2" = --file-selection ] || {real}\necho {repository.path}\n')
    chooser.chmod(0o755)
    with running_tray(user, env=xfce.env | {"PATH": f"{tmp_path}:{xfce.env['PATH']}"}):
        ask(user.folders, {"do": "click", "action": ["add_workspace", ""]})
        [added] = wait_for(
            lambda: [each for each in user.json("workspace", "list") if each["name"] == "orbit"]
        )
    user.run("pulse", "a note")
    assert (bool(repository.git("status", "--short").stdout), added["private"]) == (False, True)
