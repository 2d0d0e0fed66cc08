"""A wild reading changes nothing that rests on the battery, and a true one is told within seconds."""

from contextlib import closing

import pytest

from support.simulation import Simulation
from tidelamp.core.features.battery.reading import BatteryReading, State
from tidelamp.core.features.battery.state import BatteryState
from tidelamp.core.formats.times import HOUR
from tidelamp.core.store.database import Store
from tidelamp.core.system.folders import Folders

START = 1_800_000_000
ON_BATTERY = BatteryReading(True, 15, State.DISCHARGING, False, watts=5, full_wh=50)
CHARGING = BatteryReading(True, 15, State.CHARGING, True, watts=20, full_wh=50)
UNPLUGGED, PLUGGED = ({"state": each.state, "plugged": each.plugged} for each in (ON_BATTERY, CHARGING))


def outcome(folder, reading, wild, asleep):
    """Return all that follows from five minutes of `reading`, which is `wild` for four seconds."""
    folders = Folders.under(folder)
    folders.config.mkdir(parents=True, exist_ok=True)
    folders.settings_file.write_text("[alerts]\ncharged = true")
    with closing(Simulation(folders, start=START)) as sim:
        sim.battery = reading
        sim.run(120)
        sim.battery = reading._replace(**wild)
        for seconds in (asleep or 15, 2, 2):
            sim.tick(seconds, asleep=seconds == asleep, brief=True)
        sim.battery = reading
        sim.tick(2)
        seen = sim.run(180)
        decisions = [(each.subject.name, each.stops) for each in sim.decisions if each.granted]
        episodes = sim.engine.snapshot.of(BatteryState).episodes
    with Store(folders.database) as store:
        history = set(store.query("SELECT percent, state, watts FROM battery_samples"))
    minutes_left = seen.forecast.minutes_left and round(seen.forecast.minutes_left)
    return decisions, episodes, history, minutes_left, seen.awareness.cycle.cycle_id


@pytest.mark.parametrize(
    ("reading", "wild", "asleep"),
    [
        *((ON_BATTERY, {"percent": percent}, 0) for percent in (0, 1, 6, 50, 100, None)),
        *((ON_BATTERY, {"watts": watts}, 0) for watts in (1, 140)),
        *((CHARGING, {"percent": percent}, 0) for percent in (0, 12, 100)),
        (ON_BATTERY, {"present": False, "percent": None, "state": None}, 0),
        (ON_BATTERY, PLUGGED, 0),
        (CHARGING, UNPLUGGED, 0),
        (CHARGING, UNPLUGGED | {"percent": 0}, 0),
        (ON_BATTERY, {"percent": 0}, 8 * HOUR),
        (ON_BATTERY, {"percent": 100}, 8 * HOUR),
        (CHARGING, UNPLUGGED, 8 * HOUR),
    ],
    ids=lambda value: str(value.state if isinstance(value, BatteryReading) else value),
)
def test_a_wild_reading_changes_nothing(tmp_path, reading, wild, asleep):
    calm = outcome(tmp_path / "calm", reading, {}, asleep)
    assert outcome(tmp_path / "wild", reading, wild, asleep) == calm


@pytest.mark.parametrize("wild", [{"percent": 0}, {"watts": 140}])
def test_a_wild_first_reading_raises_no_alarm(sim, wild):
    sim.battery = ON_BATTERY._replace(percent=30)._replace(**wild)
    sim.tick(0, brief=True)
    sim.battery = ON_BATTERY._replace(percent=30)
    sim.run(60)
    assert sim.done() == []


@pytest.mark.parametrize("percent", [0, 2, 6])
@pytest.mark.parametrize("when", ["at start-up", "after a sleep", "after a collapse"])
def test_a_true_critical_level_is_told_within_ten_seconds(sim, when, percent):
    if when != "at start-up":
        sim.read(60)
    sim.battery = ON_BATTERY._replace(percent=percent)
    slept = when == "after a sleep"
    sim.tick(8 * HOUR if slept else 15, asleep=slept, brief=True)
    for _ in range(5):
        sim.tick(2, brief=True)
    assert [notice.title for notice in sim.shown] == [f"Battery critical: {percent}%"]


def test_a_gauge_that_keeps_tumbling_is_believed(sim):
    sim.read(40)
    for percent in (20, 14, 10, 7, 5, 4):
        sim.battery = ON_BATTERY._replace(percent=percent)
        sim.tick(2 if percent < 20 else 15, brief=True)
    assert sim.done() == ["warn_critical"]


def test_the_icon_shows_a_plug_at_once(sim):
    sim.read(50)
    sim.battery = CHARGING._replace(percent=50)
    sim.tick(brief=True)
    assert sim.view().icon.charging


def test_a_level_in_doubt_after_a_sleep_is_unknown_and_not_the_old_one(sim):
    sim.read(30, state=State.CHARGING)
    sim.battery = CHARGING._replace(percent=100)
    assert sim.tick(8 * HOUR, asleep=True, brief=True).battery.percent is None
    assert sim.tick(2).battery.percent == 100


def test_a_load_that_lasts_is_believed_at_the_next_reading(sim):
    sim.battery = ON_BATTERY
    sim.tick()
    sim.battery = ON_BATTERY._replace(watts=45)
    assert [sim.tick().battery.watts for _ in range(2)] == [5, 45]
