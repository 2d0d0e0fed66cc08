"""Projects, commits and agents' work on the page, in real Chromium."""

import re
import shutil
import time

import pytest
from selenium.webdriver.support.select import Select

from support.agents import upgrade_from_first_release
from support.git import Repository
from support.history_page import MORNING
from support.made_up_history import commit_through
from support.needs import posix_only
from support.week import EXPECTED, Week, at
from tidelamp.core.activity.kinds import Activity, Kind, Work
from tidelamp.core.features.agents.intake import take_in
from tidelamp.core.features.history.retention import thin_history
from tidelamp.core.features.workspaces.registry import Workspaces
from tidelamp.core.formats.times import DAY, HOUR, local_day
from tidelamp.tray_app.history import page_data

EVENING = MORNING + 15 * HOUR


@pytest.fixture
def week(folders, home):
    return Week(folders, home)


def agreed(page):
    """The tool calls and the commits, which the tiles, the table and the bars must all give."""
    calls = re.search(r"([\d,]+) tool call", " ".join(page.texts("#figures small")))
    tiles = [int(calls[1].replace(",", "")) if calls else 0, int(re.match(r"\d+", page.figure("Commits"))[0])]
    table = [sum(int(row[column]) for row in page.projects().values()) for column in (3, 0)]
    bars = " ".join(page.bars("work") or page.texts("#work .quiet"))
    assert (
        tiles == table == [sum(map(int, re.findall(rf"(\d+) {noun}", bars))) for noun in ("call", "commit")]
    )
    return tuple(tiles)


def minutes_in(text):
    hours, minutes = re.match(r"(?:(\d+) h )?(\d+) min", text).groups(0)
    return 60 * int(hours) + int(minutes)


def test_the_page_agrees_with_a_real_week(page, week):
    page.open(f"#week/{local_day(at(0, '12:00'))}")
    assert agreed(page) == (7 + 9 + 5, 4)
    assert minutes_in(page.figure("Agents worked")) == 120
    by_day = [bar.rpartition(" · ")[2] for bar in page.bars("hours")]
    assert by_day == ["orbit 40 min", "orbit 20 min", "orbit 30 min", "comet 30 min"]
    assert list(page.projects()) == list(EXPECTED)
    for name, (branch, files, notes, subjects, minutes) in EXPECTED.items():
        Select(page.find("#project")).select_by_value(name)
        page.settle()
        (row,) = page.projects().values()
        assert (int(row[0]), int(row[1]), minutes_in(row[2])) == (len(subjects), len(notes), minutes)
        assert page.texts(".commit p")[::-1] == subjects
        assert page.texts(".pulse p")[::-1] == [note or "After “Fix the leak”" for note in notes]
        standing = f"now on {branch}" + (f" · {files} uncommitted files" if files else "")
        assert page.texts("#runs td:first-child small") == [standing]
        assert agreed(page)[1] == len(subjects)
    assert page.texts("main b, .problem") == []


@posix_only
def test_a_slow_or_broken_repository_costs_only_its_own_commits(page, week, home, monkeypatch):
    (week.comet.path / ".git/config").write_text("[broken")
    (home / "bin").mkdir()
    (home / "bin/git").write_text(
        f'#!/bin/sh\ncase "$*" in */quiet*) exec {shutil.which("sleep")} 60;; esac\n'
        f'exec {shutil.which("git")} "$@"\n'
    )
    (home / "bin/git").chmod(0o700)
    monkeypatch.setenv("PATH", str(home / "bin"))
    page.open()
    assert [re.search("comet|quiet", problem)[0] for problem in page.texts(".problem")] == ["quiet", "comet"]
    assert {name: row[:3] for name, row in page.projects().items()} == {
        "orbit": ["3", "2", "1 h 30 minClaude Code"],
        "comet": ["0", "1", "30 minClaude Code"],
    }


def test_old_work_has_its_hours_while_they_are_kept_and_then_says_that_totals_remain(page, store):
    def call(when):
        return Activity(when, Kind.TOOL, "Edit", "orbit", "codex", work=Work.GENERATIVE)

    calls = [call(MORNING - age * DAY + hour * HOUR) for age in range(60, -1, -1) for hour in (1, 2, 6)]
    take_in(store, calls, EVENING, "#000000")
    for detail_days, bars in ((365, 3), (30, 0)):
        thin_history(store, EVENING, detail_days)
        page.open(f"#day/{local_day(MORNING - 50 * DAY)}")
        assert (agreed(page), len(page.bars("work"))) == ((3, 0), bars)
        assert page.projects() == {"orbit": ["0", "0", "–Codex", "3", "0", "100%"]}
    assert "totals remain" in page.find("#work").text


def test_work_that_the_first_release_thinned_is_counted_without_a_project(page, lived, store):
    (totals,) = store.query("SELECT sum(tool_calls), sum(commits) FROM work_days")
    store.query("DELETE FROM activity WHERE time < ?", (MORNING - 5 * DAY + 4 * HOUR,))
    upgrade_from_first_release(store)
    page.open("#month")
    assert agreed(page) == totals
    assert set(page.projects()) == {"orbit", "harbour", "unknown project"}


@pytest.mark.parametrize("is_upgraded", [False, True])
def test_after_a_change_of_time_zone_all_work_counts_once(page, lived, store, time_zone, is_upgraded):
    (totals,) = store.query("SELECT sum(tool_calls), sum(commits) FROM work_days")
    time_zone("Pacific/Chatham" if abs(time.timezone) < 8 * HOUR else "Asia/Kathmandu")
    if is_upgraded:
        upgrade_from_first_release(store)
    page.open("#month")
    assert agreed(page) == totals
    for day in ("2025-03-02", "2025-03-04"):
        page.visit(f"#day/{day}")
        agreed(page)


def test_a_period_with_only_commits_shows_them_everywhere(page, folders, store, home):
    commit_through(home, days=2, now=at(1, "23:00"), a_day=5)
    Workspaces(folders).add(home / "orbit")
    commit = Activity(at(1, "12:00"), Kind.COMMIT, "commit", work=Work.GENERATIVE)
    gone, seen_twice = (
        commit._replace(project=name, repository=str(home.resolve() / name)) for name in ("gone", "orbit")
    )
    take_in(store, [gone, seen_twice], time.time(), "#000000")
    page.open()
    assert agreed(page) == (0, 7 + 1)
    assert "also counted 1 commit" in page.find("#found").text
    page.visit(f"#day/{local_day(gone.time)}")
    assert agreed(page)[1] == len(page.texts(".commit p")) + 1
    assert page.painted("work", "--commit")


def test_too_many_commits_are_cut_at_a_midnight_and_the_page_says_so(page, folders, home, monkeypatch):
    commit_through(home, days=6, now=at(1, "23:00"))
    Workspaces(folders).add(home / "orbit")
    monkeypatch.setattr(page_data, "MAX_COMMITS", 12)
    page.open()
    dates = Repository(home / "orbit").git("log", "--format=%at").stdout.split()
    days = [local_day(int(date)) for date in dates]
    assert agreed(page) == (0, sum(day > days[12] for day in days))
    assert "not all listed" in page.find("#found").text


def test_projects_of_one_name_stay_apart_and_every_one_is_seen(page, week, home):
    paths = ["code", "code/work/api", "code/a/play/api", "code/b/play/api", *(f"code/p{n}" for n in range(8))]
    for place, path in enumerate(paths):
        Repository(home / path)
        week.agent(home / path, at(1, "08:00") + place * HOUR / 2, 10 + place)
    page.open("#day")
    names = ["code", "work/api", "a/play/api", "b/play/api", *(f"p{n}" for n in range(8))]
    assert {name: minutes_in(row[2]) for name, row in page.projects().items()} == {
        name: 10 + place for place, name in enumerate(names)
    }
    page.visit("#day?project=work/api")
    assert agreed(page) == (2, 0)
