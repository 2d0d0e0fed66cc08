"""What `connect` writes may be shared in any way, now or later, so it is the same on every machine."""

import json
import os
import shutil
import subprocess
import sys

from support.agents import activities, payload
from support.git import Repository
from support.needs import posix_only
from support.user import User, move_home
from tidelamp.core.features.agents.connect.hook_script import local_folder
from tidelamp.core.features.agents.connect.targets import TARGETS, connect, connection_state

pytestmark = posix_only


def connect_all(user, monkeypatch):
    """Return each file that was written outside Tidelamp's own folder."""
    monkeypatch.chdir(Repository(user.home / "orbit").path)
    before = set(user.home.rglob("*"))
    for target in TARGETS:
        connect(target, user.folders)
    new = (path for path in set(user.home.rglob("*")) - before if path.parent != local_folder())
    return {path.relative_to(user.home): path.read_text() for path in new if path.is_file()}


def test_two_machines_get_the_same_files_with_no_path_of_either(user, tmp_path, monkeypatch):
    first = connect_all(user, monkeypatch)
    move_home(monkeypatch, tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "elsewhere"))
    assert connect_all(User(tmp_path), monkeypatch) == first
    assert len(first) == len(TARGETS) + 1  # git has two hooks
    assert [name for name, text in first.items() if sys.prefix in text] == []


def test_settings_from_another_machine_work_once_connected_even_with_no_path(user, tmp_path, monkeypatch):
    connect("codex", user.folders)
    shutil.copytree(user.home / ".codex", tmp_path / ".codex")
    move_home(monkeypatch, tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "elsewhere"))
    folders, settings = User(tmp_path).folders, tmp_path / ".codex/hooks.json"
    shared = settings.read_text()
    command = json.loads(shared)["hooks"]["PostToolUse"][0]["hooks"][0]["command"]
    assert "tidelamp connect codex" in connection_state("codex", folders).problem
    connect("codex", folders)
    assert settings.read_text() == shared
    subprocess.run(
        ["/bin/sh", "-c", command], input=payload().encode(), env={"HOME": tmp_path, "PATH": "/none"}
    )
    assert len(activities(folders, "tool")) == 1


def test_a_home_folder_that_is_a_repository_takes_only_the_settings(user):
    home = Repository(user.home)
    connect("codex", user.folders)
    home.git("add", "--all")
    assert os.fsdecode(home.git("diff", "--cached", "--name-only").stdout).split() == [".codex/hooks.json"]
