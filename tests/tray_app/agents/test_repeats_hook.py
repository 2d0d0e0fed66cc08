"""Repeated code is caught in an agent's turn: by the hooks that `connect` installs, and by the tray."""

import json
import os
import subprocess

import pytest

from support.agents import payload, runs
from support.git import Repository
from support.headless import running_tray
from support.needs import posix_only
from support.repeats import SLUG, SLUG_COPY
from support.waiting import wait_for
from tidelamp.core.features.patterns import feature
from tidelamp.core.features.patterns.summary import load_latest, memory_folder
from tidelamp.core.features.workspaces.registry import Workspaces
from tidelamp.core.system.locks import FileLock
from tidelamp.tray_app.agents import repeats_hook
from tidelamp.tray_app.agents.body_tools import BodyTools
from tidelamp.tray_app.agents.mcp_setup import add_command
from tidelamp.tray_app.service.live import current_report

pytestmark = posix_only


class Agent(Repository):
    """Runs the commands in Claude Code's settings as it would, in a repository that has a function."""

    def __init__(self, user, *options):
        super().__init__(user.home.resolve() / "orbit")
        self.commit(SLUG, "util.py")
        self.user = user
        user.run("connect", "claude-code", *options)

    def handler(self, event):
        settings = json.loads((self.user.home / ".claude/settings.json").read_text())
        return settings["hooks"][event][0]["hooks"][0]

    def send(self, event, **fields):
        text = payload(event, cwd=str(self.path), **fields)
        command = self.handler(event)["command"]
        done = subprocess.run(command, shell=True, input=text, text=True, capture_output=True, check=True)
        assert not done.stderr
        return done.stdout and json.loads(done.stdout)

    def paste(self, name="new.py", text=SLUG_COPY):
        self.send("UserPromptSubmit")
        (self.path / name).write_text(text)
        self.send("PostToolUse", tool_name="Bash")


@pytest.fixture
def agent(user):
    return Agent(user, "--check-repeats")


def test_it_is_told_once_and_the_turn_goes_on_meanwhile(agent, user):
    agent.paste()
    answer = agent.send("Stop")
    assert answer["decision"] == "block"
    assert "- new.py:1: `make_slug` repeats `util.slugify`; call that (util.py:1)" in answer["reason"]
    assert [run.state for run in runs(user.folders)] == ["working"]
    agent.paste(text=f"# moved down\n{SLUG_COPY}")
    assert not agent.send("Stop")
    assert [run.reason for run in runs(user.folders)] == ["finished"]


def test_an_agent_that_was_sent_back_may_stop_whatever_it_has_written(agent):
    agent.paste()
    assert not agent.send("Stop", stop_hook_active=True)


def test_the_turns_commits_count_and_earlier_ones_do_not(agent, user, monkeypatch):
    agent.commit(SLUG_COPY.replace("make_slug", "older"), "old.py")
    agent.paste()
    agent.git("add", "new.py")
    agent.git("commit", "-m", "Copy")
    agent.commit("more")
    monkeypatch.chdir(agent.path)
    assert [each["path"] for each in BodyTools(user.folders).check_repeats()["repeats"]] == ["new.py"]
    assert [line.split(":")[0] for line in agent.send("Stop")["reason"].split("\n- ")[1:]] == ["new.py"]


def test_an_amended_commit_counts_only_for_what_the_turn_added(agent):
    agent.commit(SLUG_COPY, "new.py")
    agent.paste(text=f"{SLUG_COPY}\n\n{SLUG_COPY.replace('make_slug', 'third')}")
    agent.git("commit", "--all", "--amend", "--no-edit")
    assert [line.split("`")[1] for line in agent.send("Stop")["reason"].split("\n- ")[1:]] == ["third"]


def test_a_file_that_it_moved_in_counts_whatever_its_age(agent):
    agent.paste()
    os.utime(agent.path / "new.py", (0, 0))
    assert "- new.py:1: " in agent.send("Stop")["reason"]


def test_it_is_not_told_of_what_the_user_wrote_or_a_merge_brought(agent):
    agent.git("checkout", "-b", "theirs")
    agent.commit(SLUG_COPY, "theirs.py")
    agent.git("checkout", "-")
    (agent.path / "mine.py").write_text(SLUG_COPY)
    agent.paste("other.py", "ANSWER = 42\n")
    agent.git("merge", "--no-ff", "-m", "Merge", "theirs")
    assert not agent.send("Stop")


def test_its_commits_count_although_a_merge_follows(agent):
    agent.git("checkout", "-b", "theirs")
    agent.commit(SLUG_COPY, "theirs.py")
    agent.git("checkout", "-")
    agent.paste()
    agent.git("add", "new.py")
    agent.git("commit", "-m", "Copy")
    agent.git("merge", "-m", "Merge", "theirs")
    assert [line.split(":")[0] for line in agent.send("Stop")["reason"].split("\n- ")[1:]] == ["new.py"]


@pytest.mark.parametrize("making", [("init", "../next"), ("worktree", "add", "../next")])
def test_its_commits_count_in_a_work_tree_that_it_has_just_made(agent, making):
    agent.send("UserPromptSubmit")
    agent.git(*making)
    agent.path = agent.path.with_name("next")
    (agent.path / "a.py").write_text(SLUG)
    (agent.path / "new.py").write_text(SLUG_COPY)
    agent.git("add", "--all")
    agent.git("commit", "-m", "Copy")
    assert "- new.py:1: `make_slug` repeats" in agent.send("Stop")["reason"]


def test_a_failure_lets_it_stop(agent, user):
    agent.paste()
    (agent.path / ".git/index").write_text("damaged")
    assert not agent.send("Stop")
    assert [run.reason for run in runs(user.folders)] == ["finished"]


def test_a_time_out_lets_it_stop(agent, user, monkeypatch):
    agent.paste()
    monkeypatch.setattr(repeats_hook, "PATIENCE_SECONDS", 0.2)
    with FileLock(memory_folder(user.folders, agent.path) / "repeats.lock"):
        assert not repeats_hook.send_back(str(user.folders.data), "any", str(agent.path))
    wait_for(lambda: load_latest(user.folders, agent.path), what="the check to end")


def test_connecting_again_keeps_the_check_and_the_tick_switches_it(agent, user, sim):
    user.run("connect", "claude-code")
    assert "async" not in agent.handler("Stop")
    (tick,) = feature._telling_rows(sim.engine.snapshot)
    assert (tick.label, tick.checked) == ("Claude Code", True)
    feature._switch_telling(feature.Click(tick.action.argument, user.folders, None, sim.engine.snapshot))
    agent.paste()
    assert not agent.send("Stop")


@pytest.mark.parametrize("target", ["opencode", "git"])
def test_what_cannot_be_told_is_refused(agent, user, target):
    refusal = user.run("connect", target, "--check-repeats", cwd=agent.path, expect=2)
    assert "cannot be told of repeats" in refusal.stderr


def test_the_tray_shows_a_turns_repeats_until_they_are_mended(user):
    agent = Agent(user)
    Workspaces(user.folders).add(agent.path)

    def rows_about_repeats():
        return [line for line in user.run("status").stdout.splitlines() if "1 new" in line]

    with running_tray(user):
        agent.paste()
        agent.git("add", "new.py")
        agent.git("commit", "-m", "Copy")
        assert not agent.send("Stop")
        wait_for(lambda: any("finished" in row for row in rows_about_repeats()), what="the run's row")
        assert "Repeated code · 1 new" in str(current_report(user.folders).menu)
        agent.send("UserPromptSubmit")
        os.unlink(agent.path / "new.py")
        agent.send("PostToolUse", tool_name="Bash")
        agent.send("Stop")
        wait_for(lambda: not rows_about_repeats(), what="the count to go")


def test_no_check_starts_after_reading_or_on_a_low_battery(user, sim, monkeypatch):
    agent, checked = Agent(user), []
    monkeypatch.setattr(feature, "_check_turns", checked.extend)
    agent.send("PostToolUse", tool_name="Read")
    agent.send("Stop")
    sim.tick(files_changed=True)
    sim.read(9, 9, 9)
    agent.paste()
    agent.send("Stop")
    sim.tick(files_changed=True)
    assert not checked
    sim.read(80, 80, 80)
    assert len(wait_for(lambda: checked, what="the check that waited")) == 1


def test_the_mcp_line_names_moved_folders(monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", "/my data")
    words = add_command("codex")
    assert words[words.index("XDG_DATA_HOME=/my data") - 1] == "--env"
    assert words[-3:] == ["--", "tidelamp", "mcp"]


def test_the_body_counts_a_pulse_that_is_kept_for_its_journal(user, monkeypatch):
    monkeypatch.chdir(Repository(user.home.resolve() / "orbit").path)
    project = Workspaces(user.folders).add(os.getcwd())
    project.journal.mkdir(parents=True)  # nothing can be written there
    user.run("pulse", "kept")
    assert BodyTools(user.folders).body()["workspace"]["last_pulse_at"]
