"""`awake`, `battery until` and the agents' tool, with no tray."""

import json
import time

import pytest

from tidelamp.core.errors import InputError, TidelampError
from tidelamp.core.features.battery.feature import Battery
from tidelamp.core.features.battery.reading import BatteryReading, State
from tidelamp.core.features.power.goal import parse_until
from tidelamp.core.formats.times import HOUR
from tidelamp.tray_app.agents.body_tools import BodyTools
from tidelamp.tray_app.cli.main import run_command


@pytest.fixture
def tidelamp(monkeypatch, capsys):
    battery = BatteryReading(True, 80, State.DISCHARGING, False, watts=10, full_wh=50)
    monkeypatch.setattr(Battery, "read", lambda _: battery)

    def run(*arguments):
        assert run_command(list(arguments)) == 0
        return capsys.readouterr().out

    return run


def test_a_goal_is_judged_kept_and_dropped_and_an_agents_question_leaves_it_alone(tidelamp, folders):
    goal = json.loads(tidelamp("battery", "until", "1h", "--json"))
    usable = json.loads(tidelamp("battery", "--json"))["usable_percent"]
    assert 72 < usable < 80
    assert (goal["verdict"], goal["max_percent_per_hour"], goal["max_watts"]) == ("yes", usable, usable / 2)
    answer = BodyTools(folders).battery_until("20h")
    assert (answer["verdict"], answer["user_needs_until"]) == ("no", goal["until"])
    assert answer["max_watts"] == pytest.approx(goal["max_watts"] / 20, abs=0.01)
    assert tidelamp("battery", "until").startswith("Lasts until")
    tidelamp("battery", "until", "off")
    assert set(json.loads(tidelamp("battery", "--json", "until")).values()) == {None}


def test_with_no_battery_it_says_so(tidelamp, monkeypatch):
    monkeypatch.setattr(Battery, "read", lambda _: BatteryReading())
    assert tidelamp("battery", "until", "2h").startswith("This machine has no battery")
    assert tidelamp("battery", "until") == "No time is being watched.\n"


def test_a_time_just_past_is_refused_and_one_after_midnight_is_not():
    evening = time.mktime((2027, 1, 12, 23, 0, 0, 0, 0, -1))
    assert parse_until("1:00", evening) == evening + 2 * HOUR
    for text, cause in (("22:00", "has passed"), ("25:00", "cannot tell"), ("8 days", "over 7 days")):
        with pytest.raises(InputError, match=cause):
            parse_until(text, evening)


def test_the_choice_is_a_setting_and_minutes_need_a_tray(tidelamp, folders):
    assert tidelamp("awake", "off") == "Keep awake: off.\n"
    assert not folders.settings_file.exists()
    tidelamp("awake", "Agents")
    assert tidelamp("awake") == "Keep awake: while agents work.\n"
    with pytest.raises(TidelampError, match="only a running tray"):
        tidelamp("awake", "2h")


@pytest.mark.parametrize("what", ["0", "-5", "nan", "inf", "1441", "always", ""])
def test_other_words_are_refused(tidelamp, what):
    with pytest.raises(InputError, match="some minutes"):
        tidelamp("awake", what)


def test_a_time_of_several_words_needs_no_quotes(tidelamp):
    with pytest.raises(TidelampError, match="only a running tray"):
        tidelamp("awake", "for", "2", "hours")


def test_off_ends_a_pause_as_it_ends_keep_awake(tidelamp):
    tidelamp("pause")
    assert tidelamp("pause", "off") == "Resumed.\n"
    assert json.loads(tidelamp("status", "--json"))["paused_until"] is None
