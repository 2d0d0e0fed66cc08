"""Agents' settings that are read-only or laid out by hand."""

import json
import subprocess
from types import SimpleNamespace

import pytest

from support.agents import activities, payload
from support.hooked import snapshot
from support.needs import posix_only
from tidelamp.core.engine.feature import Click
from tidelamp.core.features.agents.connect.targets import connect_or_remove, connection_state

pytestmark = posix_only

OWN = '{ "env":{"KEY":"s\\u0065cret"},\n\n   "n": 1.10, "hooks": {"Stop": [ {"hooks":[]} ]}}'


@pytest.fixture
def settings(user):
    path = user.home / "dot-files/claude/settings.json"
    path.parent.mkdir(parents=True)
    path.write_text(OWN)
    (user.home / ".claude").symlink_to(path.parent)
    return path


@pytest.mark.parametrize("kind", ["file", "folder"])
def test_they_are_left_alone_and_the_json_to_paste_works(user, settings, kind):
    (settings if kind == "file" else settings.parent).chmod(0o555)
    before = snapshot(user.home / "dot-files")
    printed = user.run("connect", "claude-code", expect=1).stdout
    assert snapshot(user.home / "dot-files") == before
    assert str(user.home) not in printed
    assert set(json.loads(printed)) == {"hooks", "statusLine"}

    settings.parent.chmod(0o755)
    settings.chmod(0o644)
    settings.write_text(json.dumps(json.loads(OWN) | json.loads(printed)))
    assert connection_state("claude-code", user.folders) == (True, None)
    command = json.loads(printed)["hooks"]["PostToolUse"][0]["hooks"][0]["command"]
    subprocess.run(["sh", "-c", command], input=payload(), text=True, check=True)
    assert len(activities(user.folders, "tool")) == 1


def test_every_byte_outside_the_change_stays_even_after_an_edit(user, settings):
    settings.chmod(0o640)
    user.run("connect", "claude-code")
    assert settings.read_text().startswith(OWN.removesuffix(" ]}}"))
    settings.write_text(settings.read_text().replace("1.10", "2.50"))
    user.run("connect", "claude-code", "--remove")
    assert settings.read_text() == OWN.replace("1.10", "2.50")
    assert settings.stat().st_mode & 0o777 == 0o640


def test_the_menu_shows_the_json_to_paste_and_otherwise_connects_and_removes(user, settings):
    shown = []
    desktop = SimpleNamespace(ask_yes_no=lambda *_: True, show_text=lambda _, text: shown.append(text))
    for mode in (0o444, 0o644, 0o644):
        settings.chmod(mode)
        connect_or_remove(Click("claude-code", user.folders, desktop, None))
    cause, to_paste = shown[0].split("\n\n")
    assert "is read-only" in cause
    assert set(json.loads(to_paste)) == {"hooks", "statusLine"}
    assert [text.split()[0] for text in shown[1:]] == ["Connected", "Disconnected"]
    assert settings.read_text() == OWN
