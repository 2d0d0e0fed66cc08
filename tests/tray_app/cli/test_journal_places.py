"""Where a journal lives, what git and npm see of it, and moving it."""

import json
import os
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.git import Repository
from support.journals import touch
from support.needs import need_programs, posix_only
from tidelamp.core.features.journal.pulses import log_pulse
from tidelamp.core.features.workspaces.registry import Workspaces
from tidelamp.core.formats.times import DAY
from tidelamp.core.store.settings import Settings

OLD_LINE = "## 2026-01-02T10:00:00Z | DORMANT 0.100 — earlier\n"


@pytest.fixture
def orbit(home):
    repository = Repository(home / "orbit")
    repository.commit('{"name": "orbit", "version": "1.0.0"}', "package.json")
    return repository


def notes(user, *arguments, **options):
    return [pulse["note"] for pulse in user.json("log", *arguments, **options)]


def journal_of(user, folder):
    return Path(user.run("log", "--path", "--workspace", folder).stdout.strip())


def changed(repository):
    status = repository.git("status", "--porcelain", "-z", "--untracked-files").stdout.decode()
    return sorted(entry[3:] for entry in status.split("\0")[:-1])


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def listed_by_an_earlier_release(user, added=(), removed=()):
    rows = [{"path": str(path), "private": False, "is_mount": False} for path in added]
    saved = {"version": 1, "active": rows[0]["path"] if rows else "", "workspaces": rows}
    write(
        user.folders.data / "workspaces.json",
        json.dumps(saved | {"removed": [{"path": str(p)} for p in removed]}),
    )


def fossil(user, folder, note="secret"):
    user.run("--fossil", "--note", note, program="field-strength", cwd=folder)


@pytest.mark.parametrize("is_added", [False, True])
def test_a_new_journal_leaves_the_repository_untouched_and_is_easy_to_find(user, orbit, is_added):
    said = user.run("workspace", "add", "orbit").stderr if is_added else ""
    said += user.run("pulse", "secret", cwd=orbit.path).stderr
    journal = journal_of(user, "orbit")
    assert sorted(os.listdir(orbit.path)) == [".git", "package.json"]
    assert journal.is_relative_to(user.folders.data) and "secret" in journal.read_text("utf-8")
    assert str(journal) in said and "warning" not in said
    assert str(journal) in user.run("log", cwd=orbit.path).stderr
    fossil(user, orbit.path, "sampled")
    orbit.git("clean", "-fdx")
    assert notes(user, cwd=orbit.path) == ["secret", "sampled"]


def test_outside_git_the_journal_is_in_the_folder_until_that_becomes_a_repository(user, home):
    touch(home, "thesis/x")
    user.run("workspace", "add", "thesis")
    user.run("pulse", "secret")
    assert os.listdir(home / "thesis/memory") == ["pulse_log.md"]
    repository = Repository(home / "thesis")
    assert (notes(user), changed(repository)) == (["secret"], ["x"])


def test_a_folder_that_a_repository_of_dot_files_reaches_gets_no_journal(user, home):
    Repository(home)
    touch(home, "thesis/x")
    user.run("workspace", "add", "thesis")
    user.run("pulse", "secret")
    assert (notes(user), os.listdir(home / "thesis")) == (["secret"], ["x"])


@pytest.mark.parametrize("inside", ["", "apps/[web] 2"])
@pytest.mark.parametrize("how", ["field-strength", "--keep-out-of-git"])
def test_what_is_written_in_a_repository_is_hidden_and_the_users_files_are_not(user, orbit, inside, how):
    folder = orbit.path / inside
    touch(folder, "memory/mine.md", "data/mine.csv")
    before = changed(orbit)
    if how == "field-strength":
        fossil(user, folder)
    else:
        user.run("workspace", "add", how, folder)
        user.run("pulse", "secret")
    assert "secret" in (folder / "memory/pulse_log.md").read_text("utf-8")
    assert (folder / "data/last_coherence.json").exists()
    assert (changed(orbit), len(before), notes(user, "--workspace", folder)) == (before, 2, ["secret"])


def test_the_users_own_ignore_file_is_not_touched_where_git_alone_needs_a_rule(user, home):
    repository = Repository(home / "plain")
    for name in ("memory", "data"):
        (repository.path / name).mkdir()
        repository.commit("*.tmp", f"{name}/.gitignore")
    fossil(user, repository.path)
    assert changed(repository) == []
    user.run("workspace", "add", "--shared", "plain")
    assert changed(repository) == ["data/last_coherence.json", "memory/pulse_log.md"]


@pytest.mark.parametrize("own_file", [".npmignore", "memory/.gitignore", "memory/.npmignore"])
def test_npm_packs_the_users_files_and_no_journal(user, orbit, own_file):
    need_programs("npm")
    touch(orbit.path, "memory/mine.md", "memory/scratch.tmp")
    write(orbit.path / own_file, "*.tmp")
    fossil(user, orbit.path)
    command = [shutil.which("npm"), "pack", "--dry-run", "--offline", "--json"]
    [package] = json.loads(subprocess.run(command, cwd=orbit.path, capture_output=True, check=True).stdout)
    assert sorted(file["path"] for file in package["files"]) == ["memory/mine.md", "package.json"]
    assert "memory/pulse_log.md" not in changed(orbit)


@posix_only
def test_with_no_git_installed_notes_are_kept_from_it_all_the_same(user, orbit, home):
    other, bare_path = Repository(home / "other"), os.environ | {"PATH": str(home)}
    user.run("pulse", "secret", cwd=orbit.path, env=bare_path)
    user.run("--fossil", program="field-strength", cwd=other.path, env=bare_path)
    assert (notes(user, cwd=orbit.path), changed(orbit), changed(other)) == (["secret"], [], [])


@pytest.mark.parametrize("command", ["status", "log", "pulse", "workspace list", "recap"])
def test_an_earlier_releases_untracked_journal_stays_in_use_and_is_hidden(user, orbit, command):
    journal = write(orbit.path / "memory/pulse_log.md", OLD_LINE)
    listed_by_an_earlier_release(user, [orbit.path])
    user.run(*command.split())
    assert changed(orbit) == []
    user.run("pulse", "later")
    assert journal.read_text("utf-8").startswith(OLD_LINE) and notes(user)[::-1][0] == "later"


def test_the_journal_of_a_project_that_was_removed_earlier_is_hidden_too(user, orbit):
    write(orbit.path / "memory/pulse_log.md", OLD_LINE)
    listed_by_an_earlier_release(user, removed=[orbit.path])
    user.run("status")
    assert changed(orbit) == []


def test_a_tracked_journal_is_used_where_it_is_also_from_a_work_tree(user, orbit, home):
    (orbit.path / "memory").mkdir()
    orbit.commit(OLD_LINE, "memory/pulse_log.md")
    orbit.git("worktree", "add", home / "tree")
    user.run("pulse", "typed", cwd=home / "tree")
    user.run("pulse", "named", "--workspace", "tree")
    assert notes(user, cwd=orbit.path) == ["earlier", "typed", "named"]
    assert (changed(orbit), os.listdir(orbit.path / "memory")) == (["memory/pulse_log.md"], ["pulse_log.md"])
    assert "git rm --cached memory/" in user.run("workspace", "add", "--keep-out-of-git", "orbit").stderr
    assert "stays in git's history" in user.run("workspace", "add", "--private", "orbit").stderr


def test_the_flags_move_a_journal_whole_with_its_undo(user, orbit):
    user.run("workspace", "add", "orbit")
    user.run("pulse", "first")
    with journal_of(user, "orbit").open("ab") as journal:
        journal.write(b"my own text, caf\xe9\r\n")
    content = journal_of(user, "orbit").read_bytes()
    shown = ["data/last_coherence.json", "memory/pulse_log.md"]
    for flag, visible in (
        ("--shared", shown),
        ("--keep-out-of-git", []),
        ("--shared", shown),
        ("--private", []),
    ):
        user.run("pulse", "regretted")
        assert "warning" not in user.run("workspace", "add", flag, "orbit").stderr
        user.run("workspace", "add", "orbit")
        user.run("pulse", "--undo")
        assert (changed(orbit), notes(user, "--lost")) == (visible, [])
        assert [each.read_bytes() for each in user.home.rglob("pulse_log.md")] == [content]
    assert sorted(os.listdir(orbit.path)) == [".git", "package.json"]


def test_sharing_joins_a_journal_that_came_with_a_pull_and_doubles_nothing(user, orbit):
    user.run("pulse", "mine, café", cwd=orbit.path)
    with journal_of(user, "orbit").open("a", encoding="utf-8") as journal:
        journal.write(OLD_LINE)
    (orbit.path / "memory").mkdir()
    orbit.commit(OLD_LINE + "## 2026-01-03 10:00 theirs\n", "memory/pulse_log.md")
    user.run("workspace", "add", "--private", "orbit")
    assert (notes(user), changed(orbit)) == (["earlier", "mine, café"], [])
    user.run("workspace", "add", "--shared", "orbit")
    assert notes(user) == ["earlier", "theirs", "mine, café"]


def test_keeping_out_of_git_is_refused_outside_a_repository(user, tmp_path):
    said = user.run("workspace", "add", "--keep-out-of-git", tmp_path, expect=2).stderr
    assert "not in a git repository" in said
    assert [each["name"] for each in user.json("workspace", "list")] == ["default"]


@pytest.mark.parametrize("forgetting", ["workspace remove client", "erase --yes"])
def test_a_private_journal_stays_private_when_it_is_added_again(user, home, forgetting):
    touch(home, "client/x")
    user.run("workspace", "add", "--private", "client")
    user.run("pulse", "before")
    user.run(*forgetting.split())
    fossil(user, home / "client", "between")
    user.run("workspace", "add", "client")
    user.run("pulse", "after")
    assert (notes(user), os.listdir(home / "client")) == (["before", "between", "after"], ["x"])


def test_the_bridge_writes_in_a_repository_unless_that_was_made_private(user, orbit):
    user.write_settings("[coherence]\nbridge = true\n")
    user.run("pulse", cwd=orbit.path)
    (orbit.path / "data/state.json").unlink()
    user.run("workspace", "add", "--private", "orbit")
    user.run("pulse")
    assert not (orbit.path / "data/state.json").exists()


def test_old_pulses_come_back_too_when_git_cleans_a_journal_away(user, orbit, folders):
    user.run("workspace", "add", "--keep-out-of-git", "orbit")
    for days in (90, 45, 1):
        log_pulse(Workspaces(folders).active(), str(days), Settings(), time.time() - days * DAY)
    orbit.git("clean", "-fdx")
    user.run("pulse", "0")
    user.run("pulse", "--restore")
    assert (notes(user), changed(orbit)) == (["90", "45", "1", "0"], [])


def test_pulses_that_run_at_once_lose_nothing_while_the_journal_moves(user, orbit, home):
    other = Repository(home / "other")
    commands = [(each.path, "pulse", f"note {n}") for n in range(6) for each in (orbit, other)]
    for place, flag in ((3, "--shared"), (8, "--private")):
        commands.insert(place, (home, "workspace", "add", flag, "orbit"))
    with ThreadPoolExecutor(7) as pool:
        list(pool.map(lambda command: user.run(*command[1:], cwd=command[0]), commands))
    for each in (orbit, other):
        assert sorted(notes(user, cwd=each.path)) == [f"note {n}" for n in range(6)]
    assert len(notes(user, "--all")) == 12


def test_nothing_of_a_private_project_goes_to_a_tracked_journal_in_it_or_in_its_work_tree(user, orbit, home):
    user.run("workspace", "add", "--private", "orbit")
    nested = Repository(orbit.path / "nested")
    for repository in (orbit, nested):
        (repository.path / "memory").mkdir()
        repository.commit(OLD_LINE, "memory/pulse_log.md")
    orbit.git("worktree", "add", home / "tree")
    for folder in (nested.path, home / "tree"):
        user.run("pulse", "secret", "--workspace", folder)
        fossil(user, folder)
        assert changed(Repository(folder)) == []


def test_a_repository_around_the_data_folder_sees_none_of_it(user, orbit, home):
    dot_files = Repository(home)
    user.run("pulse", "secret", cwd=orbit.path)
    data = user.folders.data.relative_to(home).as_posix()
    assert [name for name in changed(dot_files) if name.startswith(data)] == []


def test_npm_packs_no_journal_of_a_package_outside_git(user, home):
    need_programs("npm")
    write(home / "plain/package.json", '{"name": "plain", "version": "1.0.0"}')
    fossil(user, home / "plain")
    command = [shutil.which("npm"), "pack", "--dry-run", "--offline", "--json"]
    [package] = json.loads(subprocess.check_output(command, cwd=home / "plain"))
    assert [file["path"] for file in package["files"]] == ["package.json"]
