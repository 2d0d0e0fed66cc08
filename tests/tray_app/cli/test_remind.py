import time
import tomllib
from datetime import datetime

import pytest

from tidelamp.core.errors import InputError
from tidelamp.core.formats.times import DAY, HOUR, MINUTE
from tidelamp.tray_app.cli.main import run_command


@pytest.fixture
def remind(monkeypatch):
    """Runs the command on a Tuesday afternoon."""
    monkeypatch.setattr(time, "time", lambda: datetime(2027, 1, 5, 15, 25).timestamp())
    return lambda words: run_command(["remind", *words.split()])


def said(sim):
    return [each.notice[:2] for each in sim.decisions if each.notice]


def test_it_is_listed_fires_once_and_is_gone(user, sim):
    assert "in 20 min" in user.run("remind", "in 20 minutes", "tea,", "$(green)").stdout
    user.run("remind", "20m", "and a biscuit")
    listed = {each["text"]: each for each in user.json("schedule", "list")}
    assert (listed["tea, $(green)"]["cron"], listed["tea, $(green)"]["next"]) == (
        None,
        listed["tea, $(green)"]["at"],
    )
    assert "[once]" in user.run("schedule", "list").stdout
    sim.tick(19 * MINUTE)
    assert said(sim) == []
    sim.tick(3 * MINUTE)
    sim.restart()
    sim.tick(DAY)
    assert sorted(said(sim)) == [("Reminder", "and a biscuit"), ("Reminder", "tea, $(green)")]
    assert user.json("schedule", "list") == []


@pytest.mark.parametrize("held_back_by", ["a pause", "a wrong clock", "no tray"])
def test_it_fires_late_rather_than_never(user, sim, held_back_by):
    user.run("remind", "20m", "tea")
    if held_back_by == "a pause":
        sim.pause(HOUR)
        sim.tick(30 * MINUTE)
        sim.restart()
    elif held_back_by == "a wrong clock":
        sim.tick()
        for step in (4000 * DAY, -4000 * DAY):
            sim.set_clock(step)
            sim.tick()
    assert said(sim) == []
    sim.tick(HOUR)
    sim.tick(HOUR)
    assert said(sim) == [("Reminder", "tea")]


def test_a_name_that_only_begins_like_a_one_offs_is_shown(user, sim):
    user.run("schedule", "add", "once-a-day", "@daily", "Water the plants")
    sim.tick()
    sim.tick(DAY + HOUR)
    assert said(sim) == [("Reminder: once-a-day", "Water the plants")]


def test_one_that_the_user_wrote_fires_once_and_stays(user, sim):
    (folder := user.folders.config / "schedules").mkdir(parents=True)
    user.run("remind", "20m", "tea")
    next(folder.iterdir()).rename(folder / "mine.toml")
    sim.run(2 * HOUR, step=600)
    assert said(sim) == [("Reminder: mine", "tea")]
    assert (folder / "mine.toml").exists()


def test_a_time_that_cannot_be_read_is_refused_and_a_surprising_cron_is_explained(user):
    assert "in 20 minutes" in user.run("remind", "soonish", "tea", expect=2).stderr
    assert "minute 0, 45" in user.run("schedule", "add", "walk", "*/45 * * * *", "Walk").stderr
    assert [each["name"] for each in user.json("schedule", "list")] == ["walk"]


@pytest.mark.parametrize(
    ("words", "due", "text"),
    [
        ("friday 5pm tea", "20270108-1700", "tea"),
        ("in 20 minutes tea", "20270105-1545", "tea"),
        ("5 pm on friday call Sam", "20270108-1700", "call Sam"),
        ("tomorrow morning run", "20270106-0900", "morning run"),
        ("20m 2 eggs", "20270105-1545", "2 eggs"),
        ("5:30 may be late", "20270105-1730", "may be late"),
        ("17:00 friday", "20270105-1700", "friday"),
        ("5:30 pm call Sam", "20270105-1730", "call Sam"),
        ("2027-03-02 14:00 dentist", "20270302-1400", "dentist"),
        ("6:30 am run", "20270106-0630", "run"),
        ("tomorrow at 9 stand-up", "20270106-0900", "stand-up"),
        ("in 2 hours and a half tea", "20270105-1755", "tea"),
        ("friday 5pm 2 eggs", "20270108-1700", "2 eggs"),
    ],
)
def test_a_time_with_no_quotes_is_read_whole(remind, folders, words, due, text):
    remind(words)
    assert tomllib.loads((folders.config / "schedules" / f"once-{due}.toml").read_text())["text"] == text


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        ("15:30 friday call the bank", 'quotes around "15:30 friday"'),
        ("20m 5 min break", "around the whole text"),
        ("tomorrow 5:30 tea", "5:30am or 5:30pm"),
        ("tomorrow 3 stand-up", "'3' could be part of the time"),
        ("tomorrow at 1730 tea", "'1730' could be part of the time"),
        ("friday 17h30 tea", "'17h30' could be part of the time"),
        ("tomorrow morning 7 run", "'7' could be part of the time"),
        ("monday 5pm", "'5pm' could be part of the time"),
        ("tomorrow 5pm PST call", "'PST' .* a local time"),
    ],
)
def test_a_word_that_may_change_the_time_is_never_left_in_the_text(remind, words, remedy):
    with pytest.raises(InputError, match=remedy):
        remind(words)


def test_a_text_in_quotes_may_begin_with_a_number(user):
    user.run("remind", "tomorrow", "3 eggs")
    assert [each["text"] for each in user.json("schedule", "list")] == ["3 eggs"]
