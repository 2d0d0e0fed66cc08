"""Everyday ways of working, each of which `recap`, `export` and the page in Chromium must report alike."""

import json
import re
import time
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from support.git import Repository
from support.week import Week, at
from tidelamp.core.activity.kinds import Activity, Kind, Work
from tidelamp.core.features.agents.intake import take_in
from tidelamp.core.formats.times import local_day


@pytest.fixture
def life(folders, home):
    return Week(folders, home, empty=True)


def agreed(page, first=20, last=0):
    """Each project's commits and agents' minutes between those days ago, which all three must give."""
    user, days = page.user, [local_day(at(each, "12:00")) for each in (first, last)]
    recap = user.json("recap", "--since", days[0], "--until", days[1])["projects"]
    told = {
        each["name"]: (len(each["commits"]) + each["unlisted_commits"], each["agent_minutes"])
        for each in recap
    }
    subjects = sorted(commit["subject"] for each in recap for commit in each["commits"])

    tables = json.loads(user.run("export", "--format", "json", "--out", "-").stdout)
    totals = defaultdict(Counter)
    for row in (row for row in tables["project_days"] if days[0] <= row["day"] <= days[1]):
        assert row["name"] == Path(row["path"]).name
        totals[row["name"]].update(commits=row["commits"], seconds=row["agent_seconds"])
    assert {
        name: (each["commits"], round(each["seconds"] / 60)) for name, each in totals.items() if +each
    } == told
    in_all = sum(row["commits"] for row in tables["work_days"] if days[0] <= row["day"] <= days[1])
    assert in_all == sum(commits for commits, _ in told.values())
    listed = (row for row in tables["commits"] if days[0] <= row["time"][:10] <= days[1])
    assert sorted(row["subject"] for row in listed) == subjects

    page.open(f"#{'week' if first - last == 6 else 'month'}/{days[1]}")
    minutes = {name: re.match(r"\d*", row[2])[0] for name, row in page.projects().items()}
    assert {name: (int(row[0]), int(minutes[name] or 0)) for name, row in page.projects().items()} == told
    assert sorted(page.texts(".commit p")) == subjects
    return told


def repository(life, path):
    life.commit(made := Repository(path), at(60, "09:00"), "Begin")
    return made


def test_work_in_one_added_folder_of_a_repository_is_that_folders(page, user, life, home):
    mono = repository(life, home / "mono")
    for name in ("web", "payments-api"):
        (mono.path / "apps" / name).mkdir(parents=True)
        user.run("workspace", "add", mono.path / "apps" / name)
    life.agent(mono.path / "apps/web", at(1, "10:00"), 30)
    life.commit(mono, at(1, "11:00"), "Style the button", folder="apps/web")
    assert agreed(page) == {"web": (1, 30)}


def test_work_in_an_added_work_tree_is_the_work_trees(page, user, life, home):
    orbit = repository(life, home / "orbit")
    orbit.git("worktree", "add", home / "billing")
    for name in ("orbit", "billing"):
        user.run("workspace", "add", home / name)
    life.agent(home / "billing", at(1, "10:00"), 30)
    life.commit(Repository(home / "billing"), at(1, "11:00"), "Bill by the month")
    (home / "billing/draft.py").touch()
    assert agreed(page) == {"billing": (1, 30)}


def test_the_repositories_in_an_added_folder_are_found_and_a_second_clone_repeats_nothing(
    page, user, life, home
):
    for name in ("orbit", "work/comet"):
        life.commit(made := repository(life, home / "code" / name), at(1, "11:00"), f"Mend {name}")
    made.git("clone", made.path, home / "code/comet-again")
    user.run("workspace", "add", home / "code")
    assert agreed(page) == {"orbit": (1, 0), "comet": (1, 0)}


def test_a_commit_from_another_machine_counts_in_only_one_clone(page, user, life, home):
    life.commit(laptop := repository(life, home / "laptop"), at(1, "11:00"), "Mend it")
    for name in ("orbit", "orbit-review"):
        laptop.git("clone", laptop.path, home / "code" / name)
    user.run("workspace", "add", home / "code")
    assert agreed(page) == {"orbit": (1, 0)}


def test_work_trees_added_without_their_repository_keep_what_no_reflog_places(page, user, life, home):
    life.commit(laptop := repository(life, home / "laptop"), at(1, "11:00"), "Mend it")
    laptop.git("clone", "--bare", ".", home / "orbit.git")
    for name in ("billing", "review"):
        laptop.git("-C", home / "orbit.git", "worktree", "add", home / name)
        user.run("workspace", "add", home / name)
    life.commit(Repository(home / "review"), at(1, "12:00"), "Review it")
    assert agreed(page) == {"billing": (1, 0), "review": (1, 0)}


def test_a_search_that_finds_nothing_says_that_old_commits_are_not_there(page, user, life, home):
    life.commit(orbit := repository(life, home / "code/orbit"), at(500, "11:00"), "Ancient")
    user.run("workspace", "add", orbit.path.parent)
    page.open("#week/?search=ancient")
    assert "Commits from before" in page.find("#found").text


def test_commits_too_old_for_the_page_are_not_said_to_be_gone_from_git(page, user, life, home, store):
    life.commit(orbit := repository(life, home / "orbit"), then := at(500, "11:00"), "Ancient")
    user.run("workspace", "add", orbit.path)
    seen = Activity(then, Kind.COMMIT, "commit", "orbit", repository=str(orbit.path.resolve()))
    take_in(store, [seen], then, "#000000")
    page.open(f"#day/{local_day(then)}")
    assert "The lamp also counted 1 commit. Commits from before" in page.find("#found").text


def test_a_submodule_is_found_once_a_commit_was_made_in_it(page, user, life, home):
    orbit = repository(life, home / "orbit")
    for name in ("lib", "vendored"):
        orbit.git("-c", "protocol.file.allow=always", "submodule", "add", repository(life, home / name).path)
    life.commit(Repository(orbit.path / "lib"), at(1, "11:00"), "Mend the library")
    orbit.git("add", ".")
    life.commit(orbit, at(1, "12:00"), "Use it")
    user.run("workspace", "add", orbit.path)
    assert agreed(page) == {"orbit": (1, 0), "lib": (1, 0)}
    assert "vendored" not in page.texts("#project option")


@pytest.mark.parametrize("has_expired", [False, True])
def test_a_squashed_and_deleted_branch_keeps_its_week(page, user, life, home, store, has_expired):
    orbit = repository(life, home / "orbit")
    user.run("workspace", "add", orbit.path)
    seen = Activity(
        0, Kind.COMMIT, "commit", "orbit", work=Work.GENERATIVE, repository=str(orbit.path.resolve())
    )
    orbit.git("checkout", "-b", "topic")
    for days in (12, 11, 10):
        life.commit(orbit, at(days, "11:00"), f"Step {days}")
        take_in(store, [seen._replace(time=at(days, "11:00"))], time.time(), "#000000")
    orbit.git("checkout", "main")
    orbit.git("merge", "--squash", "topic")
    life.commit(orbit, at(3, "11:00"), "The whole topic")
    orbit.git("branch", "-D", "topic")
    if has_expired:
        orbit.git("reflog", "expire", "--expire=all", "--all")
    assert agreed(page, 14, 8) == {"orbit": (3, 0)}
    said = page.find("#found").text, user.run("recap", "--since", "14d", "--format", "markdown").stdout
    assert ["git no longer lists" in each for each in said] == [has_expired] * 2
    assert agreed(page) == {"orbit": (4, 0)}


def test_amending_on_a_later_day_is_no_new_commit(page, user, life, home, store):
    orbit = repository(life, home / "orbit")
    user.run("workspace", "add", orbit.path)
    life.commit(orbit, at(2, "11:00"), "Frist")
    orbit.git("commit", "--amend", "-m", "First", env={"GIT_COMMITTER_DATE": f"@{at(1, '11:00'):.0f} +0000"})
    seen = Activity(at(1, "11:00"), Kind.COMMIT, "commit", "orbit", repository=str(orbit.path.resolve()))
    take_in(store, [seen], time.time(), "#000000")
    assert agreed(page) == {"orbit": (1, 0)}


def test_a_renamed_project_keeps_its_hours_under_its_new_name(page, user, life, home):
    orbit = repository(life, home / "orbit")
    user.run("workspace", "add", orbit.path)
    life.agent(orbit.path, at(1, "10:00"), 30)
    assert agreed(page) == {"orbit": (0, 30)}
    user.run("workspace", "add", orbit.path.rename(home / "comet"))
    life.agent(home / "comet", at(1, "12:00"), 10)
    assert agreed(page) == {"comet": (0, 40)}
    page.visit(f"#day/{local_day(at(1, '12:00'))}?project=comet")
    assert len(page.bars("work")) == 2


def test_a_long_command_of_an_agent_with_no_pid_counts_whole(page, user, life, home):
    orbit = repository(life, home / "orbit")
    for minute, event in ((0, "UserPromptSubmit"), (2, "PreToolUse"), (27, "PostToolUse"), (30, "Stop")):
        life.hook(orbit.path, "one", at(1, "10:00") + 60 * minute, event, agent="mine")
    assert agreed(page) == {"orbit": (0, 30)}
    (part,) = user.json("recap", "--since", "yesterday 10:05", "--until", "yesterday 10:25")["projects"]
    assert part["agent_minutes"] == 20


def test_the_hours_of_a_day_stay_when_a_run_changes_folder(page, life, home):
    orbit, comet = (repository(life, home / name).path for name in ("orbit", "comet"))
    life.hook(orbit, "one", at(1, "10:50"), "UserPromptSubmit")
    for folder, clock in ((orbit, "10:55"), (comet, "11:00"), (comet, "11:05")):
        life.hook(folder, "one", at(1, clock), "PostToolUse")
    assert agreed(page) == {"orbit": (0, 10), "comet": (0, 5)}
    for project, bars in (("", 2), ("orbit", 1), ("comet", 1)):
        page.visit(f"#day/{local_day(at(1, '12:00'))}?project={project}")
        assert len(page.bars("work")) == bars
