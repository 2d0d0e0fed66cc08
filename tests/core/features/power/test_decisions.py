"""When the goal is out of reach and when each hold starts and ends, on a simulated battery and clock."""

import pytest

from support.agents import payload
from support.simulation import Simulation
from tidelamp.core.beliefs.event import Event
from tidelamp.core.engine.menu import Action
from tidelamp.core.engine.sampler import Sensor
from tidelamp.core.features.battery.reading import BatteryReading, State
from tidelamp.core.features.power import saver
from tidelamp.core.features.power.feature import Power
from tidelamp.core.features.power.reach import judge_reach
from tidelamp.core.features.power.system_hold import USER_SWITCHED, this_system
from tidelamp.core.times import HOUR, MINUTE

SLOWLY = {"seconds": 600}  # so that the forecast stays far from critical


@pytest.fixture
def laptop(folders, monkeypatch):
    monkeypatch.setattr(this_system(), "has_saver", lambda: True)
    machine = {"lid": "open", "heat": 50}
    sensors = [Sensor(name, lambda now, n=name: [Event(n, "test", machine[n], now)]) for name in machine]
    simulation = Simulation(folders, sensors)
    simulation.machine = machine
    yield simulation
    simulation.close()


@pytest.fixture
def kept_awake(laptop, user):
    user.write_settings('[power]\nkeep_awake = "agents"')
    user.run("hook", input=payload("UserPromptSubmit"))
    laptop.tick()
    return laptop


def turns(sim, name):
    granted = (each for each in sim.decisions if each.granted and each.intention.subject.name == name)
    return [each.reason if each.stops else "start" for each in granted]


def notices(sim, name):
    return [each.notice for each in sim.announcements if each.notice and each[0][0].subject.name == name]


def seconds_until_due(sim):
    return next(each for each in sim.engine.features if isinstance(each, Power)).seconds_until_due(sim.now)


def drain(sim, percent_per_hour, minutes):
    for _ in range(minutes):
        percent = sim.battery.percent - percent_per_hour / 60
        sim.battery = BatteryReading(
            True, percent, State.DISCHARGING, False, percent_per_hour / 2, full_wh=50
        )
        sim.tick(MINUTE)


@pytest.mark.parametrize(
    ("minutes", "verdict"), [(80, "yes"), (81, "likely"), (100, "likely"), (125, "unlikely"), (126, "no")]
)
def test_the_verdict_follows_the_forecasts_range(minutes, verdict):
    battery = {"percent": 50, "full_wh": 60, "minutes_low": 80, "minutes_left": 100, "minutes_high": 125}
    assert judge_reach(battery, minutes * MINUTE, 0).verdict == verdict


def test_the_draw_that_gets_there_needs_no_forecast():
    battery = {"percent": 50, "full_wh": 60, "minutes_left": None}
    assert judge_reach(battery, 2 * HOUR, 0)[1:] == (None, 25, 15)
    assert judge_reach(battery | {"full_wh": None}, 2 * HOUR, 0)[1:] == (None, 25, None)


def test_a_goal_that_slips_is_told_once_through_a_restart_and_ends_at_its_time(laptop):
    drain(laptop, 8, 20)
    laptop.choose("need_until", str(laptop.now.wall + 4 * HOUR))
    drain(laptop, 8, 5)
    assert laptop.report().data["power"]["needed"]["verdict"] == "yes"
    assert laptop.done() == []
    drain(laptop, 40, 30)
    [notice] = notices(laptop, "warn_out_of_reach")
    assert notice.title.startswith("The battery may not last until")
    assert "W or less gets there; it draws 20.0 W" in notice.body
    assert "may not reach" in laptop.labels()[0]
    laptop.read(60, state=State.CHARGING)
    assert turns(laptop, "warn_out_of_reach") == ["start", "it is no longer true"]
    laptop.restart(killed=True)
    drain(laptop, 40, 10)
    assert laptop.report().data["power"]["needed"]["verdict"] == "no"
    assert laptop.done() == ["warn_out_of_reach"]
    laptop.tick(4 * HOUR, asleep=True)
    assert laptop.report().data["power"]["needed"]["until"] is None


def test_the_menu_offers_the_coming_hours_with_their_verdicts(laptop):
    drain(laptop, 25, 20)
    *hours, other = laptop.labels("battery", "until")
    assert (hours[0][-8:], hours[-1][-7:], other) == ("00 · yes", "00 · no", "Another time…")


def test_nothing_is_held_or_looked_at_more_often_until_chosen(laptop, user):
    user.run("hook", input=payload("UserPromptSubmit"))
    assert laptop.read(30, 18, **SLOWLY).holds == ()
    assert seconds_until_due(laptop) is None


def test_it_is_kept_awake_while_an_agent_works(kept_awake, user):
    [hold] = kept_awake.report().data["holds"]
    assert (hold["name"], hold["reason"]) == ("awake", "Claude Code is working in orbit.")
    assert kept_awake.labels()[0].endswith("kept awake")
    user.run("hook", input=payload("UserPromptSubmit", session_id="s2", cwd="/projects/billing"))
    user.run("hook", input=payload("Stop"))
    assert [hold.reason for hold in kept_awake.tick(1).holds] == ["Claude Code is working in billing."]
    user.run("hook", input=payload("Stop", session_id="s2"))
    kept_awake.tick(1)
    assert turns(kept_awake, "awake") == ["start", "no agent is working"]


def test_it_lets_go_at_the_floor_and_takes_hold_above_it_or_on_mains(kept_awake):
    kept_awake.read(16, 15, 16, 14)
    kept_awake.read(14, state=State.CHARGING)
    floor = "the charge is down to the floor of 15%"
    assert turns(kept_awake, "awake") == ["start", floor, "start", floor, "start"]


def test_a_lid_that_shuts_on_battery_is_seen_within_five_seconds(kept_awake):
    kept_awake.machine["lid"] = "closed"
    assert seconds_until_due(kept_awake) < 5
    kept_awake.tick(seconds_until_due(kept_awake))
    assert turns(kept_awake, "awake") == ["start", "the lid is shut on battery"]
    assert kept_awake.read(80, state=State.CHARGING).holds


def test_it_lets_go_of_a_charge_that_cannot_be_read(kept_awake):
    kept_awake.battery = BatteryReading(True, None, State.DISCHARGING, plugged=False)
    kept_awake.run(2 * MINUTE)
    assert turns(kept_awake, "awake") == ["start", "the reading of the charge is stale"]


def test_a_machine_with_no_battery_is_kept_awake(laptop):
    laptop.battery = BatteryReading()
    laptop.choose("awake_for", "5")
    assert laptop.tick().holds
    assert [label[:10] for label in laptop.labels("battery")[1:] if label] == ["Keep awake"]


def test_rising_heat_ends_it_until_the_machine_has_cooled(kept_awake):
    for celsius, is_held in ((70, True), (92, False), (83, False), (75, True)):
        kept_awake.machine["heat"] = celsius
        assert bool(kept_awake.run(MINUTE, step=3).holds) == is_held
    assert turns(kept_awake, "awake") == ["start", "the heat is high and rising", "start"]


def test_high_heat_that_is_steady_does_not(laptop):
    laptop.machine["heat"] = 92
    laptop.choose("awake_for", "30")
    assert laptop.run(10 * MINUTE).holds


def test_minutes_end_on_time_whatever_the_clock_does_and_with_the_tray(laptop):
    laptop.choose("awake_for", "1")
    laptop.set_clock(-HOUR)
    assert laptop.tick(59).holds
    laptop.tick(seconds_until_due(laptop))
    laptop.choose("awake_for", "60")
    laptop.tick()
    laptop.restart()
    laptop.tick()
    assert turns(laptop, "awake") == ["start", "its time was up", "start", "Tidelamp is quitting"]


def test_the_low_alert_offers_the_saver_and_the_critical_one_names_an_agent(laptop, user):
    user.run("hook", input=payload("UserPromptSubmit"))
    laptop.read(20, 5)
    [low], [critical] = notices(laptop, "warn_low"), notices(laptop, "warn_critical")
    assert (low.action, low.action_label) == (Action("saver", "on"), "Power saver")
    assert critical.body.endswith("Plug in now. Claude Code is still running in orbit.")


def test_with_no_saver_the_menu_says_so_and_no_alert_offers_it(sim):
    sim.read(20)
    assert notices(sim, "warn_low")[0].action_label == "Details"
    assert sim.labels("battery")[-1].startswith(("No power saver: it needs", "Power saver: only in"))


def test_the_users_own_switch_stands_for_the_discharge_and_through_a_restart(laptop, user):
    user.write_settings("[power]\nsaver_percent = 50")
    laptop.read(51, 50, **SLOWLY)
    saver.SYSTEM_HOLD.problem = USER_SWITCHED
    laptop.read(49, 48, **SLOWLY)
    laptop.restart(killed=True)
    assert laptop.read(47, **SLOWLY).warnings == ()
    assert turns(laptop, "saver") == ["start", USER_SWITCHED]
    laptop.read(47, 55, state=State.CHARGING, **SLOWLY)
    laptop.read(50, **SLOWLY)
    laptop.read(50, state=State.CHARGING)
    assert turns(laptop, "saver")[2:] == ["start", "the machine is plugged in"]


def test_a_click_lasts_until_the_next_or_until_mains_and_leaves_the_level_alone(laptop, user):
    user.write_settings("[power]\nsaver_percent = 50")
    for position in ("on", "off"):
        laptop.choose("saver", position)
        laptop.read(52, **SLOWLY)
    assert laptop.read(50, **SLOWLY).holds
    laptop.choose("saver", "on")
    laptop.read(50, state=State.CHARGING)
    assert turns(laptop, "saver") == ["start", "you switched it off", "start", "the machine is plugged in"]


def test_a_goal_out_of_reach_brings_the_saver_only_once_chosen(laptop, user):
    laptop.choose("need_until", str(laptop.now.wall + 5 * HOUR))
    drain(laptop, 40, 15)
    assert turns(laptop, "saver") == []
    user.write_settings("[power]\nsaver_percent = 20")
    drain(laptop, 40, 1)
    assert laptop.snapshot.holds[0].reason.startswith("The battery may not last until")
    laptop.choose("need_until", "")
    drain(laptop, 40, 1)
    assert turns(laptop, "saver") == ["start", "the battery does not need it"]
