"""Each release is installed from git's history and used, and then upgraded in place to the working tree.

Everything is seen from outside: commands, files, the store and what `tidelamp.core` exports.
One file holds all the tests, so that one worker does the installing.
"""

import json
import shlex
import shutil
from contextlib import ExitStack
from subprocess import DEVNULL
from types import SimpleNamespace

import pytest
from promises import surface, usage
from promises.comparing import broken_calls, losses
from promises.installs import Install, current_source, released_source
from promises.laptop import Laptop

from support.needs import linux_only, need_extra
from support.waiting import wait_for
from tidelamp.core.version import VERSION

# Each release's commit, and the version of the formats that it stores.
RELEASES = {
    "d329391e7c2746840de455c4e2f718918b604515": 1,
    "a6438c0cb5aa2d898aab2ebbe47cbec2b7455a7f": 2,
}
since_format_2 = pytest.mark.parametrize(
    "release", [commit for commit in RELEASES if RELEASES[commit] >= 2], indirect=True, ids=lambda c: c[:7]
)

pytestmark = linux_only


@pytest.fixture(scope="module", params=RELEASES, ids=lambda commit: commit[:7])
def release(request, tmp_path_factory):
    """What it left on the laptop, and what it says it offers."""
    need_extra("patterns")
    folder = tmp_path_factory.mktemp("release").resolve()
    source = released_source(request.param, folder / "released-source")
    install = Install.empty(folder / "environment")
    install.take(source)
    laptop = Laptop(folder / "laptop", install)
    usage.use_everything(laptop, RELEASES[request.param])
    shutil.copytree(laptop.folder, folder / "as-left", symlinks=True)

    def as_left():
        shutil.rmtree(laptop.folder)
        shutil.copytree(folder / "as-left", laptop.folder, symlinks=True)
        return Laptop(laptop.folder, install)

    words = surface.command_line(laptop)
    known = SimpleNamespace(source=source, as_left=as_left, words=words, api=surface.python_api(laptop))
    known.setting_names = surface.setting_names(laptop)
    known.setting_verdicts = surface.setting_verdicts(laptop, known.setting_names)
    known.answers = surface.answers(as_left(), words)
    known.install = install.copy_to(folder / "released-environment")
    install.take(current_source(folder / "current-source"))
    return known


@pytest.fixture
def laptop(release):
    """As the release left it, with the working tree installed where the release was."""
    return release.as_left()


def notes(laptop, *options):
    return [pulse["note"] for pulse in laptop.json("log", *options)]


def runs(laptop):
    return {run["project"]: run for run in laptop.json("status")["agents"]}


def move_low_mark(laptop, percent, is_low):
    (laptop.folder / "next").write_text(usage.SETTINGS.replace("= 35", f"= {percent}"), "utf-8")
    (laptop.folder / "next").replace(laptop.settings)
    wait_for(lambda: laptop.json("situation")["fps"]["charge low"]["tv"] == is_low, 90, "the new low mark")


def stored_rows(laptop):
    """Without the two tables whose rows are rewritten as time goes on."""
    tables = laptop.query("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
    names = {table["name"] for table in tables} - {"state", "work_days"}
    return {name: laptop.query(f"SELECT * FROM {name}") for name in names}


def test_every_key_row_and_value_that_programs_read_is_there(release, laptop):
    laptop.settings.write_text(usage.SETTINGS + "[mcp]\nall_projects = true\n", "utf-8")  # see CHANGELOG.md
    old, new = release.answers, surface.answers(laptop, release.words)
    # The second schema merges these two records into others, which the tray's test below reads.
    states = old["export json"]["state"]
    states[:] = [row for row in states if row["key"] not in ("agent_run_details", "pause_count")]
    lost = [line for command in old for line in losses(old[command], new[command], command)]
    assert not lost, "\n".join(lost)
    # The comparison is only as good as what the release had to show.
    assert [command for command, answer in old.items() if not answer] == []
    empty = {table for table, rows in old["export json"].items() if not rows}
    assert empty <= {"coherence_samples"}  # which 0.2.0 never wrote
    assert old["patterns mutate --json"]["kept"] and old["patterns scan --json"]["discoveries"]
    assert {run["project"] for run in old["status --json"]["agents"]} == {"drained", "spooled", "asking"}


def test_no_program_command_flag_or_choice_has_gone(release, laptop):
    old, new = release.words, surface.command_line(laptop)
    assert "--undo" in old["tidelamp_pulse option_strings"]
    assert [(place, word) for place in old for word in old[place] if word not in new.get(place, [])] == []
    module = laptop.execute(laptop.install.python, "-P", "-m", "tidelamp.tray_app", "--version")
    assert module.stdout.startswith("tidelamp ")


def test_every_setting_is_known_and_takes_what_it_took(release, laptop):
    old, new = release.setting_verdicts, surface.setting_verdicts(laptop, release.setting_names)
    assert old["coherence.bridge = false"]
    assert [name for name in release.setting_names if new[f"{name} = []"]] == [], "these are not read"
    assert [line for line, passed in old.items() if passed and not new[line]] == []


def test_the_python_api_takes_every_call_and_runs_the_released_examples(release, laptop):
    assert "UnifiedAwarenessClock.tick" in release.api
    assert broken_calls(release.api, surface.python_api(laptop)) == []
    page = release.source / "docs/library.md"
    assert ">>>" in page.read_text("utf-8")
    examples = laptop.execute(laptop.install.python, "-I", "-m", "doctest", page, expect=None)
    assert (examples.stdout, examples.returncode) == ("", 0)


def test_the_login_item_starts_a_tray_that_carries_on_where_the_release_stopped(release, laptop):
    before, rows = release.answers["status --json"], stored_rows(laptop)
    (given,) = usage.alerts_given(laptop)
    entry = (laptop.home / usage.LOGIN_ITEM).read_text("utf-8").splitlines()
    (command,) = [shlex.split(line.removeprefix("Exec=")) for line in entry if line.startswith("Exec=")]
    with laptop.tray(command):
        status = laptop.json("status")
        assert status["clock"]["cycle"] > 0
        assert losses(before["clock"], status["clock"], "clock") == []
        assert status["paused_until"] == before["paused_until"] > status["time"]
        assert status["felt"]["atmosphere"] == "storm"
        assert {run["project"] for run in status["agents"]} == {"drained", "spooled", "asking"}
        assert laptop.settings.read_text("utf-8") == usage.SETTINGS
        # The charge becomes low again in the same discharge, and only memory holds the alert back.
        laptop.run("pause", "0")
        move_low_mark(laptop, 10, is_low="N")
        move_low_mark(laptop, 35, is_low="Y")
        laptop.set_charge(5)
        wait_for(lambda: laptop.json("status")["critical"], 90, "a critical battery")
        alerts = wait_for(lambda: usage.alerts_given(laptop)[1:], 60, "the next alert")
    assert len(alerts) == 1, "the low battery was announced again, or an alert that is set to off was given"
    assert given not in alerts
    assert losses(rows, stored_rows(laptop), "store") == []


def test_installed_hooks_and_the_status_line_still_report(laptop):
    for agent in usage.AGENT_FILES:
        usage.send_event(laptop, agent, "PermissionRequest", f"new-{agent}")
    assert usage.show_status_line(laptop, "new-claude-code", 77) == "my own line\n"
    seen = runs(laptop)
    for agent in usage.AGENT_FILES:
        assert f"new-{agent}" in seen, f"the installed hook of {agent} recorded nothing"
        assert (seen[f"new-{agent}"]["agent"], seen[f"new-{agent}"]["state"]) == (agent, "waiting")
    assert seen["new-claude-code"]["context_used"] == 0.77


@since_format_2
def test_copilots_installed_hooks_still_report(laptop):
    hooks = json.loads((laptop.home / usage.OWN_FILE_AGENTS["copilot"]).read_text())["hooks"]
    payload = {"sessionId": "main", "cwd": "/projects/pilot", "notification_type": "permission_prompt"}
    text = json.dumps(payload | {"hook_event_name": "Notification"}, separators=(",", ":"))
    laptop.execute("bash", "-c", hooks["Notification"][0]["bash"], input=text)
    run = runs(laptop)["pilot"]
    assert (run["agent"], run["session"], run["reason"]) == ("copilot", "main", "approval")


def test_the_installed_git_hook_still_reports_and_runs_the_users_own(laptop):
    def commits():
        exported = laptop.run("export", "--format", "json", "--table", "activity", "--out", "-").stdout
        return [row["kind"] for row in json.loads(exported)["activity"]].count("commit")

    laptop.run("workspace", "remove", laptop.project)  # so that only the hook can know of the commit
    before = commits()
    laptop.git("commit", "--allow-empty", "-m", "Go on")
    assert commits() == before + 1
    assert (laptop.home / "own-hook-ran").read_text() == "ran\n" * 2


@pytest.mark.parametrize("connect_again", [False, True])
def test_all_that_was_installed_can_be_removed(laptop, connect_again):
    if connect_again:
        for name in (*usage.AGENT_FILES, "git"):
            laptop.run("connect", name)
        for agent in usage.AGENT_FILES:
            assert usage.installed_hook(laptop, agent, "Stop")  # one, or each event would count twice
    for name in (*usage.AGENT_FILES, "git"):
        laptop.run("connect", name, "--remove")
    laptop.run("autostart", "off")
    assert usage.agent_settings(laptop, "claude-code") == usage.OWN_CLAUDE_SETTINGS
    assert (laptop.project / ".git/hooks/post-commit").read_text() == usage.OWN_GIT_HOOK
    assert not (laptop.home / usage.LOGIN_ITEM).exists()
    folders = (laptop.home / ".claude", laptop.home / ".codex", laptop.project / ".git/hooks")
    files = [file for folder in folders for file in folder.rglob("*") if file.is_file()]
    assert [file for file in files if b"tidelamp" in file.read_bytes().lower()] == []


def test_released_pulses_can_be_undone_and_a_kept_one_lands(laptop):
    journal = laptop.project / "memory/pulse_log.md"
    *earlier, last = journal.read_bytes().splitlines(keepends=True)
    assert b"the last one" in last
    assert laptop.json("pulse", "--undo")["note"] == "the last one"
    assert journal.read_bytes() == b"".join(earlier)
    assert laptop.json("pulse", "--undo", "--workspace", "secret")["note"] == "in secret"
    assert list((laptop.home / "secret").iterdir()) == []

    (laptop.home / "unplugged").rename(laptop.home / "drive")
    laptop.run("pulse", "--workspace", "drive", "plugged in")
    assert notes(laptop, "--workspace", "drive") == ["in drive", "kept for the drive", "plugged in"]
    assert (laptop.home / "drive/memory/pulse_log.md").read_text("utf-8").count("kept for the drive") == 1


@since_format_2
def test_journals_in_repositories_stay_in_use_and_only_a_shared_one_shows_in_git(laptop):
    for name, shown in {"hidden": [], "clobbered": [], "committed": [" M memory/pulse_log.md"]}.items():
        laptop.run("pulse", "--workspace", name, "after the upgrade")
        assert "after the upgrade" in (laptop.home / name / "memory/pulse_log.md").read_text("utf-8")
        status = laptop.git("-C", laptop.home / name, "status", "--porcelain", "--untracked-files=all")
        assert [line for line in status.stdout.splitlines() if "memory" in line] == shown
    assert notes(laptop, "--workspace", "hidden") == ["in hidden", "after the upgrade"]


@since_format_2
def test_a_pulse_that_was_lost_before_the_upgrade_is_restored_from_its_copy(laptop):
    assert notes(laptop, "--workspace", "clobbered") == []
    laptop.run("pulse", "--restore", "--workspace", "clobbered")
    assert notes(laptop, "--workspace", "clobbered") == ["in clobbered"]


@since_format_2
def test_a_one_off_reminder_is_still_due_and_the_later_agents_can_be_removed(laptop):
    assert "Renew the lease" in laptop.run("schedule", "list").stdout
    for agent, file in usage.OWN_FILE_AGENTS.items():
        assert (laptop.home / file).exists()
        laptop.run("connect", agent, "--remove")
        assert not (laptop.home / file).exists()


def test_a_released_rewrite_and_a_rejection_can_be_taken_back(laptop):
    def found():
        return {finding["path"] for finding in laptop.json("patterns", "scan")["findings"]}

    assert found() == {"open.py"}
    laptop.run("patterns", "undo")
    assert (laptop.project / "applied.py").read_text() == usage.LOOP.format(name="applied_rows")
    laptop.run("patterns", "restore")
    assert found() == {"open.py", "applied.py", "rejected.py"}


def test_starting_the_tray_replaces_a_released_one_that_still_runs(release, laptop):
    def tray_line():
        return next(line for line in laptop.run("doctor").stdout.splitlines() if "Tray:" in line)

    with ExitStack() as stack, Laptop(laptop.folder, release.install).tray():
        assert "to restart it" in laptop.run("status", expect=1).stderr
        assert f"but {VERSION} is installed" in tray_line()
        stack.enter_context(laptop.process(laptop.command(), stdout=DEVNULL, stderr=DEVNULL))
        wait_for(lambda: f"version {VERSION} is running" in tray_line(), 60, "the new tray")
        assert laptop.json("status")["agents"]


def test_quit_stops_a_released_tray(release, laptop):
    with Laptop(laptop.folder, release.install).tray():
        laptop.run("quit")
        assert laptop.json("status")["agents"]
