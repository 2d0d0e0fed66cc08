import json
import shutil

import pytest

from support.git import Repository
from support.headless import running_tray
from support.needs import linux_only
from tidelamp.core.features.agents.catalogue import TITLES

pytestmark = linux_only
OWN_SETTINGS = '{"statusLine": {"type": "command", "command": "echo mine"}}\n'
LOGIN_ITEM = ".config/autostart/tidelamp.desktop"


@pytest.fixture
def settings(user):
    file = user.home / ".claude/settings.json"
    file.parent.mkdir()
    file.write_text(OWN_SETTINGS)
    return file


def connected(user, name):
    repository = Repository(user.home / name)
    user.run("connect", "git", cwd=repository.path)
    return repository


def mentions(*folders):
    files = (file for folder in folders for file in folder.rglob("*") if file.is_file())
    return [file for file in files if b"tidelamp" in file.read_bytes().lower()]


def test_all_hooks_the_login_item_and_the_tray_go_and_the_data_stays(user, settings):
    workspace, past, committed_in = (connected(user, name) for name in ("orbit", "past", "no workspace"))
    for command in ("workspace add past", "workspace remove past", "workspace add orbit", "autostart on"):
        user.run(*command.split())
    for agent in TITLES:
        user.run("connect", agent)
    committed_in.commit("one")
    user.run("pulse", "stays")
    hooked = [user.home / name for name in (".claude", ".codex", ".copilot", ".config/opencode")]
    hooked += [each.path / ".git" for each in (workspace, past, committed_in)]
    assert all(map(mentions, hooked))

    with running_tray(user) as tray:
        user.run("status")
        said = user.run("uninstall").stderr
        assert tray.wait(20) == 0

    assert mentions(*hooked) == [] and settings.read_text() == OWN_SETTINGS
    assert not (user.home / LOGIN_ITEM).exists()
    assert user.folders.database.exists()
    assert [pulse["note"] for pulse in user.json("log")] == ["stays"]
    did, _, left = said.partition("Left in place")
    assert did.count("Disconnected") == len(hooked) and "Stopped the tray" in did and LOGIN_ITEM in did
    assert str(user.folders.data) in left and "orbit/memory/pulse_log.md" in left
    assert "Disconnected" not in user.run("uninstall").stderr


def test_with_nothing_set_up_it_makes_nothing(user):
    assert "no login item" in user.run("uninstall").stderr
    assert list(user.home.iterdir()) == []


def test_what_cannot_be_undone_is_named_and_the_rest_still_goes(user, settings):
    away = connected(user, "away")
    user.run("workspace", "add", "away")
    shutil.move(away.path, user.home.with_name(f"{user.home.name}-unplugged"))
    user.run("connect", "codex")
    user.run("autostart", "on")
    user.write_settings("[not toml")
    settings.write_text("{ broken")
    said = user.run("uninstall", expect=1).stderr
    assert f"Not done: {settings}" in said and f"{away.path}, which is out of reach" in said
    assert mentions(user.home / ".codex", (user.home / LOGIN_ITEM).parent) == []
    assert settings.read_text() == "{ broken"


def test_a_hook_of_the_users_own_writing_is_left(user, settings):
    own = json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "tidelamp hook; x"}]}]}})
    settings.write_text(own)
    assert "whatever you set up by hand" in user.run("uninstall").stderr
    assert settings.read_text() == own
