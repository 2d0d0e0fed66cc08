"""Which commits are the user's, and which files are uncommitted, in real repositories."""

import shutil
import sys
import time

import pytest

from support.git import Repository
from support.needs import posix_only
from support.week import at
from tidelamp.core.errors import TidelampError
from tidelamp.core.formats.times import local_day
from tidelamp.core.git import run, work
from tidelamp.core.git.work import Checkout

ME = "Ada Example <ada@example.invalid>"


@pytest.fixture
def orbit(home):
    (home / ".gitconfig").write_text("[user]\nemail = ada@example.invalid\nname = Ada Example\n")
    commit(repository := Repository(home / "orbit"), "Begin", at(30, "09:00"))
    return repository


def commit(repository, message, when=None, *options, author=ME, committed=None):
    when = when or at(1, "10:00")
    dates = {"GIT_AUTHOR_DATE": f"@{when:.0f} +0000", "GIT_COMMITTER_DATE": f"@{committed or when:.0f} +0000"}
    repository.git("commit", "--allow-empty", "-m", message, f"--author={author}", *options, env=dates)


def subjects(repository):
    return [each.subject for each in Checkout.at(repository.path).own_commits(at(20, "00:00"))]


@pytest.mark.parametrize(
    ("author", "is_mine"),
    [
        ("A. E. <ADA@example.invalid>", True),
        ("Ada Example <ada@work.invalid>", True),
        ("Ada Example <12+lovelace@users.noreply.github.com>", True),
        ("ada <12+ada@users.noreply.github.com>", True),
        ("ada <12-ada@users.noreply.gitlab.com>", True),
        ("Maiden Name <old@example.invalid>", True),
        ("Countess <new@example.invalid>", True),
        ("Ada <ada@elsewhere.invalid>", False),
        ("Bo Other <13+bo@users.noreply.github.com>", False),
        ("Nobody <>", False),
    ],
)
def test_the_user_is_known_under_other_addresses_and_names(orbit, author, is_mine):
    mailmap = (f"Countess <new@example.invalid> <{each}@example.invalid>\n" for each in ("ada", "old"))
    (orbit.path / ".mailmap").write_text("".join(mailmap))
    commit(orbit, "Work", author=author)
    assert subjects(orbit) == ["Work"] * is_mine


def test_the_mailmap_tells_a_namesake_apart(orbit):
    (orbit.path / ".mailmap").write_text("Ada B. Example <sales@example.invalid>\n")
    commit(orbit, "Theirs", author="Ada Example <sales@example.invalid>")
    commit(orbit, "Mine", author="Ada Example <ada@work.invalid>")
    assert subjects(orbit) == ["Mine"]


def test_a_bare_repository_is_on_the_branch_of_its_work_tree(orbit, home):
    orbit.git("clone", "--bare", ".", str(home / "bare.git"))
    orbit.git("-C", str(home / "bare.git"), "worktree", "add", "-b", "topic", str(home / "topic"))
    assert Checkout.at(home / "bare.git").changes().branch == "topic"


def test_a_single_name_needs_more_than_the_name(orbit):
    orbit.git("config", "--global", "user.name", "Test")
    for address in ("test@example.invalid", "namesake@example.invalid"):  # this clone signs with the first
        commit(orbit, address, author=f"Test <{address}>")
    assert subjects(orbit) == ["test@example.invalid"]


def test_a_full_name_needs_no_space_in_japanese(orbit):
    orbit.git("config", "user.name", "山田太郎")
    commit(orbit, "Work", author="山田太郎 <taro@work.invalid>")
    assert subjects(orbit) == ["Work"]


def test_a_co_author_has_the_commit_too(orbit):
    for subject, partner in (("Paired", ME), ("Theirs", "Cy Third <cy@example.invalid>")):
        trailers = f"Co-Authored-By: no address\nCo-authored-by: {partner}"
        commit(orbit, f"{subject}\n\n{trailers}", author="Bo Other <bo@example.invalid>")
    assert subjects(orbit) == ["Paired"]


@pytest.mark.parametrize("lines", ["We paired on this.\n{}", "{}\nCloses #12"])
def test_a_co_author_is_found_beside_other_text(orbit, lines):
    commit(
        orbit, "Paired\n\n" + lines.format(f"Co-authored-by: {ME}"), author="Bo Other <bo@example.invalid>"
    )
    assert subjects(orbit) == ["Paired"]


def test_odd_dates_hide_nothing(orbit):
    commit(orbit, "Before", at(3, "10:00"))
    commit(orbit, "Flat clock", 978307200)
    commit(orbit, "Committed in 2001", at(2, "10:00"), committed=978307200)
    commit(orbit, "Written in the future", at(-4000, "10:00"), committed=at(2, "11:00"))
    commit(orbit, "Written in 1970", 1, committed=at(2, "12:00"))
    assert subjects(orbit) == ["Before", "Committed in 2001", "Written in the future", "Written in 1970"]


def test_a_long_history_is_read_beyond_its_newest_commits(orbit, monkeypatch):
    monkeypatch.setattr(work, "NEWEST_COMMITS", 2)
    for days in (4, 3, 2, 1):
        commit(orbit, str(days), at(days, "10:00"))
    assert subjects(orbit) == ["4", "3", "2", "1"]


@pytest.mark.parametrize("content", ["", "\0" * 41, "1" * 40 + "\n"])
@pytest.mark.parametrize("ref", ["heads/old", "remotes/origin/old"])
def test_a_broken_ref_hides_no_other(orbit, ref, content):
    commit(orbit, "Work")
    (broken := orbit.path / ".git/refs" / ref).parent.mkdir(parents=True, exist_ok=True)
    broken.write_text(content)
    assert subjects(orbit) == ["Work"]


def test_the_commits_of_the_current_branch_outlive_a_crash_that_empties_its_ref(orbit):
    commit(orbit, "Work")
    (orbit.path / ".git/refs/heads/main").write_text("")
    assert subjects(orbit) == ["Work"]


def test_a_commit_that_was_reworded_after_a_push_counts_once(orbit):
    commit(orbit, "Frist")
    orbit.git("update-ref", "refs/remotes/origin/main", "HEAD")
    for subject in ("Fisrt", "First"):
        commit(orbit, subject, None, "--amend")
    assert subjects(orbit) == ["First"]
    orbit.git("reset", "--hard", "origin/main")
    assert subjects(orbit) == ["Frist"]


def test_amending_and_rewording_hide_no_other_commit_of_the_same_second(orbit):
    for subject in ("One", "Two", "Three"):
        commit(orbit, subject)
        commit(orbit, subject, None, "--amend")
    editors = {"GIT_SEQUENCE_EDITOR": "sed -i.old 2s/pick/reword/", "GIT_EDITOR": "echo Second >"}
    orbit.git("rebase", "-i", "--no-ff", "HEAD~3", env=editors)
    assert sorted(subjects(orbit)) == ["One", "Second", "Three"]


@pytest.mark.parametrize("how", ["rebase", "reset"])
def test_days_keep_their_commits_when_a_branch_is_squashed_in_place(orbit, how):
    orbit.commit("Parse")
    commit(orbit, "Parse", at(5, "10:00"), "--amend", "--date", f"@{at(5, '10:00'):.0f}")
    for days in (4, 3):
        commit(orbit, "fixup! Parse", at(days, "10:00"))
    if how == "rebase":
        orbit.git("rebase", "-i", "--autosquash", "HEAD~3", env={"GIT_SEQUENCE_EDITOR": "true"})
    else:
        orbit.git("reset", "--soft", "HEAD~2")
    assert subjects(orbit) == ["Parse", "fixup! Parse", "fixup! Parse"]


def test_a_branch_that_was_begun_afresh_or_archived_under_a_tag_keeps_its_commits(orbit):
    orbit.git("checkout", "-b", "topic")
    commit(orbit, "Work", time.time())
    orbit.git("checkout", "-B", "topic", "main")
    assert subjects(orbit) == ["Work"]
    orbit.git("tag", "archive/topic", "topic@{1}")
    orbit.git("reflog", "expire", "--expire=all", "--all")
    assert subjects(orbit) == ["Work"]


def test_committing_earlier_work_again_is_no_new_work(orbit):
    assert Checkout.at(orbit.path).days_of_rework() == set()
    commit(orbit, "Picked, after a conflict", at(5, "10:00"), committed=at(1, "12:00"))
    assert Checkout.at(orbit.path).days_of_rework() == {local_day(at(1, "12:00"))}


def test_a_commit_that_was_undone_on_its_own_day_is_no_work(orbit):
    commit(orbit, "Oops", at(3, "10:00"))
    orbit.git("reset", "--hard", "HEAD~1", env={"GIT_COMMITTER_DATE": f"@{at(3, '10:05'):.0f} +0000"})
    assert subjects(orbit) == []


def test_a_work_tree_cut_off_by_a_rename_is_not_taken_for_committed(orbit, home):
    orbit.git("worktree", "add", home / "tree")
    (home / "tree/new.py").touch()
    renamed = Repository(orbit.path.rename(home / "renamed"))
    with pytest.raises(TidelampError, match="git worktree repair"):
        Checkout.at(renamed.path).changes()
    renamed.git("worktree", "repair")
    assert len(Checkout.at(renamed.path).changes().files) == 1


def test_detached_work_trees_and_fetched_branches_count(orbit, home):
    orbit.git("worktree", "add", "--detach", home / "tree")
    commit(Repository(home / "tree"), "Detached", at(2, "10:00"))
    orbit.git("clone", orbit.path, home / "laptop")
    commit(Repository(home / "laptop"), "From the laptop")
    orbit.git("fetch", home / "laptop", "main:refs/remotes/origin/main")
    assert subjects(orbit) == ["Detached", "From the laptop"]


def test_a_deleted_branch_counts_but_not_what_was_amended_or_undone(orbit):
    orbit.git("checkout", "-b", "topic")
    commit(orbit, "Frist", at(3, "10:00"))
    orbit.git("checkout", "main")
    orbit.git("checkout", "topic")
    commit(orbit, "First", at(3, "10:00"), "--amend")
    commit(orbit, "Oops", at(3, "11:00"))
    orbit.git("reset", "--hard", "HEAD~1")
    commit(orbit, "Second", at(2, "10:00"))
    orbit.git("checkout", "main")
    assert subjects(orbit) == ["First", "Second"]
    orbit.git("branch", "-D", "topic")
    assert subjects(orbit) == ["First", "Second"]


def test_uncommitted_files_of_work_trees_count_once_and_a_deleted_tree_has_none(orbit, home):
    for tree in (inner := orbit.path / ".claude/worktrees/a", outer := home / "b", gone := home / "c"):
        orbit.git("worktree", "add", tree)
    assert Checkout.at(orbit.path).changes().files == ()
    for tree in (inner, outer, gone):
        (tree / "new.py").touch()
    shutil.rmtree(gone)
    assert len(Checkout.at(orbit.path).changes().files) == 2
    assert len(Checkout.at(orbit.path).changes(apart=[outer.resolve()]).files) == 1
    assert Checkout.at(outer).changes().files == ("new.py",)


@posix_only
def test_a_submodules_files_count_and_its_filters_are_not_run(orbit, home):
    Repository(home / "lib").commit("one")
    orbit.git("-c", "protocol.file.allow=always", "submodule", "add", home / "lib", "lib")
    commit(orbit, "Add lib")
    assert Checkout.at(orbit.path).changes().files == ()
    Repository(orbit.path / "lib").git("config", "filter.trap.clean", f"touch {home}/ran; cat")
    (orbit.path / ".git/modules/lib/info/attributes").write_text("* filter=trap\n")
    (orbit.path / "lib/notes.txt").write_text("two")
    assert Checkout.at(orbit.path).changes().files == ("lib/notes.txt",)
    assert not (home / "ran").exists()


@posix_only
def test_apples_stub_is_not_taken_for_git(orbit, home, monkeypatch):
    (folder := home / "bin").mkdir()
    for name, script in (
        ("git", 'echo "xcrun: error: invalid path" >&2; exit 1'),
        ("xcode-select", "exit 2"),
    ):
        (folder / name).write_text(f"#!/bin/sh\n: > {home}/ran-{name}\n{script}\n")
        (folder / name).chmod(0o700)
    monkeypatch.setenv("PATH", str(folder))
    with monkeypatch.context() as mac:
        mac.setattr(sys, "platform", "darwin")
        mac.setattr(shutil, "which", lambda _: "/usr/bin/git")
        run._require_developer_tools.cache_clear()
        with pytest.raises(TidelampError, match="xcode-select --install"):
            run.run_git(orbit.path, "status")
    assert not (home / "ran-git").exists()  # each run would open Apple's dialog
    with pytest.raises(TidelampError, match="xcode-select --install"):
        Checkout.at(orbit.path).changes()
