"""What `connect` writes may be shared in any way, now or later, so it is the same on every machine."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from support.agents import activities, payload
from support.git import Repository
from support.needs import posix_only
from support.user import User, move_home
from tidelamp.core.errors import TidelampError
from tidelamp.core.features.agents.connect.hook_script import local_folder
from tidelamp.core.features.agents.connect.targets import TARGETS, connect, connection_state
from tidelamp.tray_app.agents.mcp_setup import register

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


@pytest.mark.parametrize("agent", ["gemini", "opencode", "qwen"])
def test_the_mcp_server_is_registered_with_no_path_where_settings_hold_it(user, tmp_path, monkeypatch, agent):
    (tmp_path / agent).write_text(f'#!/bin/sh\necho "$@" >{tmp_path}/words\n')
    (tmp_path / agent).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.path.dirname(sys.executable)}")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "elsewhere"))
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    register(agent)
    assert os.path.isabs((tmp_path / "words").read_text().split()[-2])  # PATH has it only while it is active

    monkeypatch.delenv("VIRTUAL_ENV")
    register(agent)
    words = (tmp_path / "words").read_text()
    assert words.endswith(" tidelamp mcp\n") and "/" not in words


def test_an_agent_that_is_off_the_path_gets_the_command_to_run(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(TidelampError, match="codex is not on PATH; where it is, run `codex mcp add"):
        register("codex")


def test_removing_says_that_the_mcp_server_stays(user):
    assert "Left in place: any MCP server" in user.run("connect", "codex", "--remove", "--mcp").stderr
