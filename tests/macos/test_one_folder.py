"""The terminal has `XDG_*` and the login tray has not. The first release could store in both places."""

import os
import shutil
import sqlite3
import time
from contextlib import closing

import pytest

from support.agents import activities, payload
from support.headless import running_tray
from support.journals import add_private
from support.user import User
from tidelamp.core.activity.spool_files import SpoolFiles
from tidelamp.core.features.catalogue import all_parts
from tidelamp.core.features.history.erase import erase, strangers
from tidelamp.core.features.history.journals import Journals
from tidelamp.core.features.history.moving import folders as moving
from tidelamp.core.features.history.moving.files import FileMerge
from tidelamp.core.features.journal.journal import read_pulses
from tidelamp.core.features.journal.landing import land_waiting_pulses
from tidelamp.core.features.journal.losses import loss_problem
from tidelamp.core.features.journal.pulse_queue import PulseQueue, QueuedPulse
from tidelamp.core.features.journal.pulses import log_pulse
from tidelamp.core.features.journal.undo import undo_last_pulse
from tidelamp.core.features.workspaces.workspaces import Workspaces
from tidelamp.core.store.database import Store
from tidelamp.core.store.settings import Settings
from tidelamp.core.store.settings_file import load_settings
from tidelamp.core.system.folders import Folders
from tidelamp.core.system.locks import FileLock
from tidelamp.tray_app.agents.hook import spool_event

NOW = time.time()


def pulse(folders, workspace, note, minutes_ago):
    log_pulse(folders, Workspaces(folders).at(workspace), note, Settings(), NOW - 60 * minutes_ago)


def notes(folders, workspace):
    return [each.note for each in read_pulses(Workspaces(folders).at(workspace))]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def use(mac, folders, name, minutes_ago):
    """Something of each kind that is stored."""
    for project in ("secret", name):
        (mac.home / project).mkdir(exist_ok=True)
        Workspaces(folders).add(mac.home / project)
        if project == "secret":
            add_private(folders, mac.home / project)
    pulse(folders, "secret", f"private {name}", minutes_ago)
    pulse(folders, default := folders.data / "default-workspace", name, minutes_ago)
    spool_event(SpoolFiles(str(folders.data)), "codex", payload(session_id=name).encode())
    activities(folders, "tool")
    spool_event(SpoolFiles(str(folders.data)), "codex", payload(session_id=f"{name} spooled").encode())
    with Store(folders.database) as store:
        store.query("INSERT INTO battery_samples VALUES (?, 50, 'discharging', 5, 50, 90)", (minutes_ago,))
        store.query("INSERT INTO coherence_samples VALUES (?, ?, 0.5, 'x')", (minutes_ago, str(default)))
    write(folders.config / "schedules/tea.toml", f'cron = "0 16 * * *"\ntext = "{name}"\n')


@pytest.fixture
def both(mac):
    use(mac, mac.xdg_folders, "terminal", 20)
    use(mac, mac.folders, "tray", 10)
    write(mac.xdg_folders.settings_file, '[alerts]\nlow_percent = 30\n[icon]\nstyle = "number"\n')
    write(mac.folders.settings_file, "[alerts]\nlow_percent = 25 # mine\n")
    return mac


def move(mac):
    return moving.move_into(mac.folders, [mac.xdg_folders.data, mac.xdg_folders.config], all_parts())


def query(folders, sql):
    with closing(sqlite3.connect(folders.database)) as store:
        return store.execute(sql).fetchall()


def sessions_with_a_call(folders):
    activities(folders, "tool")  # takes in the spool
    return sorted(
        session for (session,) in query(folders, "SELECT session FROM activity WHERE kind = 'tool'")
    )


def assert_all_is_there_once(own):
    assert [each.name for each in Workspaces(own).all()] == ["terminal", "tray", "secret", "default"]
    assert notes(own, "default") == ["terminal", "tray"]
    assert notes(own, "secret") == ["private terminal", "private tray"]
    assert len(list(Journals(own).pulses())) == 4  # as an export has them
    assert not any(loss_problem(own, each, NOW) for each in Workspaces(own).all())
    sessions = sessions_with_a_call(own)
    assert sessions == ["terminal", "terminal spooled", "tray", "tray spooled"]
    for table in ("work_days", "project_days"):
        assert query(own, f"SELECT sum(tool_calls) FROM {table}") == [(4,)]
    assert query(own, "SELECT time FROM battery_samples") == [(10,), (20,)]
    assert query(own, "SELECT workspace FROM coherence_samples") == [(str(Workspaces(own).default.path),)] * 2
    assert load_settings(own.settings_file, all_parts).settings.chosen == {
        "alerts.low_percent": 25,
        "icon.style": "number",
    }
    assert len(list(own.config.glob("schedules/*.toml"))) == 2


def test_a_command_brings_both_together_and_the_login_tray_sees_it_all(both):
    told = both.run("pause", "1").stderr
    assert "alerts.low_percent" in told
    assert_all_is_there_once(both.folders)
    assert "low_percent = 30" in next(both.folders.data.glob("earlier/*/settings.toml")).read_text()
    with both.login_tray():
        both.run("hook", "--data", both.xdg_folders.data, input=payload("PermissionRequest"))
        assert (done := both.run("status")).stderr == ""
        assert "needs approval" in done.stdout
        assert both.json("status")["running"]


def test_a_move_that_is_cut_short_is_finished_by_the_next(both, monkeypatch):
    carry, left = FileMerge._carry_file, [0]

    def fail_in_turn(*arguments):
        carry(*arguments)
        left[0] -= 1
        if left[0] < 0 and "/spool/" not in str(arguments[1]):
            raise OSError("the disk is full")

    monkeypatch.setattr(FileMerge, "_carry_file", fail_in_turn)
    for tries in range(100):
        left[0] = tries
        try:
            move(both)
            break
        except OSError:
            continue
    assert tries > 8
    assert_all_is_there_once(both.folders)


def test_undo_and_a_waiting_pulse_follow_the_default_workspace(mac):
    earlier = mac.xdg_folders
    pulse(earlier, "default", "kept", 30)
    pulse(earlier, "default", "undone", 20)
    queue = PulseQueue(earlier)
    queue.save(QueuedPulse(Workspaces(earlier).default, NOW - 3600, "waited", 0, name=queue.new_name()))
    move(mac)
    land_waiting_pulses(mac.folders)
    assert notes(mac.folders, "default") == ["waited", "kept", "undone"]
    for _ in range(2):
        undo_last_pulse(mac.folders, Workspaces(mac.folders).default, NOW)
    assert notes(mac.folders, "default") == ["kept"]


def test_a_copy_made_by_hand_counts_once(mac):
    use(mac, mac.xdg_folders, "terminal", 20)
    activities(mac.xdg_folders, "tool")
    shutil.copytree(mac.xdg_folders.data, mac.folders.data)
    pulse(mac.folders, "secret", "later", 1)
    move(mac)
    assert notes(mac.folders, "secret") == ["private terminal", "later"]
    assert sessions_with_a_call(mac.folders) == ["terminal", "terminal spooled"]
    assert query(mac.folders, "SELECT sum(tool_calls) FROM work_days") == [(2,)]


def test_a_folder_that_is_private_in_either_stays_private(mac):
    (project := mac.home / "orbit").mkdir()
    add_private(mac.xdg_folders, project)
    Workspaces(mac.folders).add(project)
    move(mac)
    assert Workspaces(mac.folders).active().private


@pytest.mark.parametrize("linked", ["folder", "file", "from Library"])
def test_linked_settings_still_count(mac, linked):
    dotfile, earlier = mac.home / "dotfiles/settings.toml", mac.xdg_folders.settings_file
    write(earlier if linked == "from Library" else dotfile, text := "[alerts]\nlow_percent = 30\n")
    link, target = {
        "folder": (earlier.parent, "../dotfiles"),
        "file": (earlier, "../../dotfiles/settings.toml"),
        "from Library": (mac.folders.settings_file, earlier),
    }[linked]
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(target)
    move(mac)
    assert mac.folders.settings_file.read_text() == earlier.read_text() == text
    assert linked == "from Library" or mac.folders.settings_file.samefile(dotfile)


def test_nothing_moves_under_a_running_tray(both):
    with FileLock(both.xdg_folders.data / "tray.lock"):
        assert move(both) == []
    assert notes(both.xdg_folders, "default") == ["terminal"]


def test_erase_finds_the_kept_copy(both):
    move(both)
    assert strangers(both.folders) == []
    assert erase(both.folders, kept=[]) == []
    assert not both.folders.data.exists()


@pytest.mark.slow
def test_the_login_tray_finds_the_usual_earlier_folders_by_itself(both):
    with both.login_tray():
        assert "private terminal" in [each["note"] for each in both.json("log", "--workspace", "secret")]
    assert "is now part of" in (both.home / "tray.log").read_text()


@pytest.mark.slow
def test_commands_reach_an_older_tray_until_it_has_gone(mac):
    as_before = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    with running_tray(User(mac.home), env=as_before):
        mac.run("pulse", "before")
        assert "a tray still runs there" in mac.findings("Folders")[0][1]
        mac.run("quit")
    assert [each["note"] for each in mac.json("log")] == ["before"]
    assert mac.findings("Folders") == []
    assert mac.xdg_folders.data.samefile(Folders.in_library().data)
