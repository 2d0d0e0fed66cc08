import os
import shutil
import sqlite3
from datetime import datetime

import pytest
from markdown_it import MarkdownIt

from support.git import Repository
from support.needs import posix_only
from support.week import EXPECTED, FIRST_DAY, Week, at
from tidelamp.core.features.journal.listing import pulses_of_day_as_text
from tidelamp.core.features.recap.gathering import midnight_of
from tidelamp.core.features.workspaces.registry import Workspaces
from tidelamp.core.formats.times import local_day
from tidelamp.core.git import work
from tidelamp.tray_app.history.gather import current_recap


@pytest.fixture
def week(folders, home):
    return Week(folders, home)


def since(days_ago, clock="00:00"):
    return "--since", datetime.fromtimestamp(at(days_ago, clock)).isoformat()


def figures(user, *options):
    return {
        each["name"]: (
            each["branch"],
            each["uncommitted_files"],
            [pulse["note"] for pulse in each["pulses"]],
            [commit["subject"] for commit in each["commits"]],
            each["agent_minutes"],
        )
        for each in user.json("recap", *options)["projects"]
    }


def test_the_recap_and_the_menu_agree_with_the_week(week, user, sim):
    assert figures(user, *since(FIRST_DAY)) == EXPECTED
    assert figures(user, *since(FIRST_DAY), "--workspace", "comet") == {"comet": EXPECTED["comet"]}
    assert figures(user, *since(6, "11:25"))["orbit"][4] == 15 + 50
    assert figures(user, *since(4))["orbit"][4] == 30
    sim.settle()
    note, branch, commit, files = sim.labels("workspace", "left off")[:4]
    assert (note.partition(" (")[0], branch) == ("Last note: found the leak", "Branch: main")
    assert (commit.partition(" (")[0], files) == (
        "Last commit: Fix the leak",
        "2 uncommitted files: draft.py, plan.md",
    )
    assert sim.labels("journal")[0].endswith("after “Fix the leak”")
    stored = b"".join(file.read_bytes() for file in user.folders.data.rglob("*") if file.is_file())
    assert b"Fix the leak" not in stored


def test_with_no_tray_git_is_asked_for_uncommitted_files_only_where_they_show(week, user, home):
    def asked(shape):
        trace = home / f"trace of {shape}"
        shown = user.run("status", "--format", shape, env=os.environ | {"GIT_TRACE": str(trace)}).stdout
        return "2 uncommitted files" in shown, trace.exists() and "git status" in trace.read_text()

    assert [asked("text"), asked("line")] == [(True, True), (False, False)]


@pytest.mark.parametrize(
    ("worked", "today", "first"),
    [
        (["17T10:00", "18T10:00"], 21, 18),  # the 21st is a Monday
        (["18T10:00", "19T00:10", "20T15:00", "21T08:00"], 21, 18),
        (["17T10:00", "19T10:00"], 21, 17),
        (["02T10:00", "20T10:00"], 21, 18),
        (["18T10:00", "19T10:00"], 20, 18),
        (["18T10:00", "21T10:00"], 22, 21),
        (["02T10:00"], 22, 2),
        (["22T08:00"], 22, 21),
    ],
)
def test_by_default_it_reaches_back_to_the_last_working_day(folders, home, worked, today, first):
    def in_december(text):
        return datetime.fromisoformat(f"2020-12-{text}").timestamp()

    life, orbit = Week(folders, home, empty=True), Repository(home / "orbit")
    for each in worked:
        life.commit(orbit, in_december(each), each)
    never_added = Workspaces(folders).project_of(orbit.path)
    recap = current_recap(folders, in_december(f"{today}T09:00"), None, None, never_added)
    assert recap.since == in_december(f"{first:02}T00:00")
    assert [each.subject for each in recap.projects[0].commits] == [e for e in worked if int(e[:2]) >= first]


def test_the_stand_up_is_grouped_by_day(week, user):
    week.commit(week.orbit, at(0, "00:00"), "Ship it")
    blocks = user.run("recap", *since(3), "--format", "markdown").stdout.strip().split("\n\n")
    assert blocks[1].startswith(f"**{datetime.fromtimestamp(at(3, '12:00')):%A} ")
    assert blocks[1].splitlines()[1:] == [
        "- orbit",
        "  - Fix the leak",
        "- comet (agents worked 30 min)",
        "  - Note: # ready for review",
    ]
    assert blocks[2:] == [
        "**Today**\n- orbit\n  - Ship it",
        "**Now**\n- orbit: on main, 2 uncommitted files\n- comet: on main, all committed",
    ]


def test_until_includes_a_day_that_it_names_and_ends_at_a_time(week, user):
    def orbit(end):
        return figures(user, *since(FIRST_DAY), "--until", end)["orbit"][3:]

    day = local_day(at(5, "12:00"))
    assert orbit(day) == (["Add the parser", "Bill by the month"], 40 + 20)
    assert orbit(f"{day}T00:00") == orbit(f"{day} 12 am") == orbit(f"{day} 13:59") == (["Add the parser"], 40)
    assert orbit(f"{day} 23:50")[1] == 40 + 10
    assert orbit("today") == EXPECTED["orbit"][3:]
    text = user.run("recap", "--until", day).stdout
    assert text.startswith("From ")
    assert "Bill by the month" in text
    assert "committed" not in text
    assert "--until must come after" in user.run("recap", *since(1), "--until", day, expect=2).stderr


@pytest.mark.parametrize("today", ["2026-03-09", "2026-03-11", "2026-03-08"])
def test_monday_until_friday_is_the_last_whole_week_on_any_day(folders, today):
    recap = current_recap(folders, midnight_of(today) + 9 * 3600, "Monday", None, until="friday")
    assert (recap.since, recap.until) == (midnight_of("2026-03-02"), midnight_of("2026-03-07"))


def test_stashed_work_is_not_called_committed(week, user):
    (week.comet.path / "draft.py").touch()
    week.comet.git("stash", "--include-untracked")
    assert "only stashed changes\n" in user.run("recap", *since(FIRST_DAY)).stdout
    week.comet.git("stash", "drop")
    assert "all committed\n" in user.run("recap", *since(FIRST_DAY)).stdout


def test_one_day_is_named_once(week, user):
    day = local_day(at(5, "12:00"))
    assert user.run("recap", "--since", day, "--until", day).stdout.startswith("On ")


def test_a_folder_of_repositories_stands_for_them_but_not_for_an_agent(week, user, folders, home):
    (home / "code").mkdir()
    week.commit(Repository(home / "code/inner"), at(1, "10:00"), "Inside")
    user.run("workspace", "add", home / "code")
    found = figures(user, *since(FIRST_DAY), "--workspace", "code")
    assert {name: each[3] for name, each in found.items()} == {"inner": ["Inside"]}
    assert not current_recap(folders, at(0, "00:00"), "7d", Workspaces(folders).at("code")).projects


def test_a_repository_that_was_moved_away_is_not_passed_over_in_silence(user, home):
    user.run("workspace", "add", Repository(home / "orbit").path)
    (home / "old").mkdir()
    (home / "orbit").rename(home / "old/comet")
    assert "orbit is missing or not mounted; add its new place" in user.run("recap").stderr


def test_an_empty_recap_says_what_was_searched(week, user):
    for form in ("text", "markdown"):
        said = user.run("recap", *since(1), "--workspace", "quiet", "--format", form).stdout
        assert all(each in said for each in ("No work since", "quiet", "me@example.invalid", "workspace add"))


def test_notes_and_subjects_stay_text(week, user):
    text = user.run("recap", *since(FIRST_DAY)).stdout
    assert "\x1b" not in text
    assert "pulse   after “Fix the leak”" in text
    markdown = user.run("recap", *since(FIRST_DAY), "--format", "markdown").stdout
    lines = [
        token.children
        for token in MarkdownIt("commonmark").enable("strikethrough").parse(markdown)
        if token.children
    ]
    assert {part.type for line in lines for part in line} == {"text", "strong_open", "strong_close"}
    shown = ["".join(part.content for part in line) for line in lines]
    assert {
        *EXPECTED["comet"][3],
        "Note: # ready for review",
        "orbit (agents worked 40 min)",
        "orbit: on main, 2 uncommitted files",
    } < set(shown)


def test_a_pulse_without_a_note_shows_the_commit_before_it(week, user, folders):
    lines = user.run("log", "--all").stdout.splitlines()
    assert [line.split()[2] for line in lines] == ["orbit", "orbit", "comet"]
    assert lines[1].endswith("after “Fix the leak”")
    assert [(each["workspace"], each["note"]) for each in user.json("log", "--all", "--grep", "LEAK")] == [
        ("orbit", "found the leak")
    ]
    assert (
        pulses_of_day_as_text(Workspaces(folders).active(), at(3, "12:00")) == "09:05  after “Fix the leak”\n"
    )


def test_an_added_work_tree_has_the_commits_made_in_it_and_a_subfolder_those_that_touch_it(week, user):
    user.run("workspace", "add", week.orbit.path / ".claude/worktrees/billing")
    (week.comet.path / "web").mkdir()
    user.run("workspace", "add", week.comet.path / "web")
    found = figures(user, *since(FIRST_DAY))
    assert {name: each[3:] for name, each in found.items()} == {
        "orbit": (["Add the parser", "Fix the leak"], 40),
        "billing": (["Bill by the month"], 50),
        "comet": EXPECTED["comet"][3:],
    }
    for name in found:
        assert figures(user, *since(FIRST_DAY), "--workspace", name) == {name: found[name]}


def test_a_repository_where_only_an_agent_worked_is_listed(week, user, home):
    week.commit(other := Repository(home / "other"), at(2, "10:00"), "Theirs and mine")
    week.agent(other.path, at(2, "09:00"), 10)
    assert figures(user, *since(2))["other"] == ("main", 0, [], ["Theirs and mine"], 10)


def test_projects_of_one_name_stay_apart_and_a_plain_folder_swallows_no_repository(user, folders, home):
    week = Week(folders, home)
    (home / "code").mkdir()
    week.agent(home / "code", at(2, "08:00"), 10)
    for minutes, owner in ((20, "ours"), (30, "theirs")):
        week.agent(Repository(home / "code" / owner / "api").path, at(2, f"09:{minutes}"), minutes)
    assert {name: each[4] for name, each in figures(user, *since(2)).items() if each[4]} == {
        "code": 10,
        "ours/api": 20,
        "theirs/api": 30,
    }


def test_a_broken_repository_a_missing_folder_and_a_newer_store_cost_only_their_own_lines(week, user):
    user.run("workspace", "add", "--shared", week.quiet.path)
    shutil.rmtree(week.orbit.path / ".git/objects")
    shutil.rmtree(week.quiet.path)
    assert figures(user, *since(FIRST_DAY)) == EXPECTED | {
        "orbit": (None, None, ["found the leak", ""], [], 90)
    }
    sqlite3.connect(user.folders.database).execute("PRAGMA user_version = 99").connection.close()
    said = user.run("recap").stderr
    assert all(words in said for words in ("git's part of orbit", "pulses of quiet", "agents' hours"))
    assert figures(user, *since(FIRST_DAY))["comet"] == (*EXPECTED["comet"][:4], None)


@posix_only
def test_a_repository_that_hangs_costs_only_its_own_lines(week, folders, monkeypatch):
    os.mkfifo(week.orbit.path / "never")
    week.orbit.git("config", "include.path", "../never")
    monkeypatch.setattr(work, "SECONDS", 2)
    recap = current_recap(folders, at(0, "12:00"), "7d", None)
    assert {each.name: len(each.commits) for each in recap.projects} == {"orbit": 0, "comet": 1}
    assert ["did not finish" in problem for problem in recap.problems] == [True]


@posix_only
def test_nothing_that_a_repositorys_configuration_names_is_run(week, user, sim, home):
    trap = home / "trap"
    trap.write_text(f"#!/bin/sh\ntouch {home}/ran\ncat\n")
    trap.chmod(0o755)
    (week.orbit.path / ".git/info/attributes").write_text("*.txt filter=a=b diff=x\n1*0.txt filter=plain\n")
    shutil.copy(trap, week.orbit.path / ".git/hooks/post-index-change")
    keys = (
        "core.fsmonitor core.pager pager.log gpg.program diff.external diff.x.textconv filter.plain.process"
    )
    for key in (*keys.split(), "filter.a=b.clean"):
        week.orbit.git("config", key, trap)
    week.orbit.git("config", "log.showSignature", "true")
    for file in week.orbit.path.glob("*.txt"):
        file.touch()
    assert figures(user, *since(FIRST_DAY)) == EXPECTED
    sim.settle()
    assert not (home / "ran").exists()


def test_with_no_work_it_says_so_and_a_time_that_cannot_be_read_is_refused_with_examples(user):
    assert user.run("recap").stdout.startswith("No work since ")
    assert "yesterday" in user.run("recap", "--since", "whenever", expect=2).stderr


def test_the_silence_of_a_killed_agent_takes_nothing_from_later_work(week, user):
    for clock in ("08:00", "15:00"):
        week.hook(week.comet.path, "killed", at(2, clock), "UserPromptSubmit")
    week.hook(week.comet.path, "killed", at(2, "15:10"), "Stop")
    assert figures(user, *since(2, "12:00"))["comet"][4] == 10


@posix_only
def test_an_uncommitted_link_is_dated_by_itself_and_not_by_its_target(user, home):
    repository, target = Repository(home / "orbit"), home / "elsewhere.txt"
    target.touch()
    (link := repository.path / "link").symlink_to(target)
    user.run("workspace", "add", str(repository.path))
    assert list(figures(user, *since(1))) == ["orbit"]
    os.utime(link, (at(9, "12:00"),) * 2, follow_symlinks=False)
    assert figures(user, *since(1)) == {}
