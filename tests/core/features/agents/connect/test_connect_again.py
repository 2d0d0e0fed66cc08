"""Events that not every version of an agent knows, or that earlier hooks lack."""

import json

import pytest

from support.agents import payload, runs
from support.needs import posix_only
from tidelamp.core.activity.spool import Spool
from tidelamp.core.engine.feature import Verdict
from tidelamp.core.features.agents.connect.targets import checks, connect, disconnect, installed_agents
from tidelamp.tray_app.agents.hook import spool_event

pytestmark = posix_only


@pytest.fixture(autouse=True)
def no_real_agents(home, monkeypatch):
    monkeypatch.setenv("PATH", str(home / "bin"))
    for name in ("COPILOT_HOME", "OPENCODE_CONFIG_DIR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(autouse=True)
def heard_from(folders):
    """Until then `doctor` does not call an agent's hooks ok."""
    for agent in ("claude-code", "codex"):
        spool_event(Spool(folders.data), agent, payload().encode())
    assert len(runs(folders)) == 2


def install(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def check_of(title, folders):
    return next(check for check in checks(folders) if check.subject == f"Hooks for {title}")


@pytest.mark.parametrize(
    ("place", "script", "named"),
    [
        ("bin/claude", "echo '2.1.78 (Claude Code)'", True),
        (".local/bin/claude", "echo '10.0.0 (Claude Code)'", True),
        ("bin/claude", "echo '2.1.9 (Claude Code)'", False),
        ("bin/claude", "exit 1", False),
        ("bin/other", "", False),
    ],
)
def test_an_event_is_named_only_to_a_claude_code_that_knows_it(home, folders, place, script, named):
    install(home / place, script)
    assert ("Failed turns will not be seen" in connect("claude-code", folders)) is not named
    assert ("StopFailure" in (home / ".claude/settings.json").read_text()) is named
    assert check_of("Claude Code", folders).verdict is Verdict.OK


def test_a_newer_claude_code_is_to_be_connected_again_and_a_hidden_one_loses_nothing(home, folders):
    connect("claude-code", folders)
    install(home / "bin/claude", "echo 2.1.358")
    _, verdict, text = check_of("Claude Code", folders)
    assert (verdict, "tidelamp connect claude-code" in text) == (Verdict.PROBLEM, True)
    connect("claude-code", folders)
    (home / "bin/claude").unlink()
    assert check_of("Claude Code", folders).verdict is Verdict.OK
    assert "already" in connect("claude-code", folders)
    disconnect("claude-code", folders)
    assert list((home / ".claude").iterdir()) == []


def test_hooks_with_fewer_events_are_out_of_date_and_codex_keeps_its_trust_in_them(home, folders):
    path = home / ".codex/hooks.json"
    connect("codex", folders)
    hooks = json.loads(path.read_text())["hooks"]
    fewer = {event: groups for event, groups in hooks.items() if not event.startswith("Subagent")}
    path.write_text(json.dumps({"hooks": fewer}))
    _, verdict, text = check_of("Codex", folders)
    assert (verdict, "out of date" in text) == (Verdict.PROBLEM, True)
    connect("codex", folders)
    assert json.loads(path.read_text())["hooks"] == hooks
    assert check_of("Codex", folders).verdict is Verdict.OK


def test_agents_are_found_by_program_or_settings_folder(home, monkeypatch, tmp_path):
    assert installed_agents() == []
    install(home / "bin/claude", "")
    (home / ".config/opencode").mkdir(parents=True)
    assert installed_agents() == ["claude-code", "opencode"]
    (home / ".copilot").mkdir()
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    assert installed_agents() == ["claude-code", "codex", "copilot", "opencode"]
