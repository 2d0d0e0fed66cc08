"""Days and weeks of the running engine, on a turned clock."""

import os
import sqlite3
import threading

import pytest

from support.agents import payload
from support.simulation import Simulation
from tidelamp.core.beliefs.event import Event
from tidelamp.core.beliefs.notable import NOTABLE
from tidelamp.core.engine.chronology import read_chronology
from tidelamp.core.engine.feature import Feature
from tidelamp.core.engine.sampler import Sensor
from tidelamp.core.features.battery.reading import BatteryReading, State
from tidelamp.core.features.journal.pulses import log_pulse
from tidelamp.core.features.workspaces.registry import Workspaces
from tidelamp.core.formats.times import DAY, HOUR
from tidelamp.core.store.settings import Settings


def files_in(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def test_a_full_discharge_walks_the_chain_once_and_balances_the_ledger(sim, store):
    assert sim.read(*range(100, -1, -1)).awareness.cycle[:2] == (0, 1)
    sim.engine.save()
    assert store.query("SELECT COUNT(DISTINCT group_id), SUM(gf3_trit) % 3 FROM intake_log") == [(36, 0)]


def test_the_clock_survives_a_restart_and_counts_what_was_lost_meanwhile(sim):
    assert sim.read(80, 75, 70).awareness.cycle.cycle_id == 3
    sim.restart(after=9 * HOUR)
    assert sim.read(55).awareness.cycle == (9, 0, pytest.approx(1))


def test_after_a_crash_the_cycles_that_were_not_saved_are_counted_again(sim):
    before = sim.read(80, 75, 70, 65).awareness.cycle
    sim.restart(killed=True)
    assert sim.read(65).awareness.cycle == pytest.approx(before)


def test_sleep_spends_lost_charge_but_no_timer(sim):
    sim.read(100, state=State.FULL, seconds=0)
    assert sim.tick(9 * HOUR, asleep=True).awareness.cycle == (0, 0, 1)
    assert sim.run(120).awareness.cycle.cycle_id == 2
    sim.battery = BatteryReading(True, 75, State.DISCHARGING, False)
    assert sim.tick(9 * HOUR, asleep=True).awareness.cycle.cycle_id == 11


def test_a_week_with_no_pulse_takes_recency_to_zero_and_writes_nothing(sim, folders, tmp_path):
    log_pulse(Workspaces(folders).add(tmp_path), "last one", Settings(), sim.now.wall)
    before = files_in(tmp_path)
    assert sim.settle().workspace.reading.recency == pytest.approx(1, abs=0.001)
    assert sim.run(3.5 * DAY, step=HOUR).workspace.reading.recency == pytest.approx(0.5, abs=0.001)
    assert sim.run(3.5 * DAY, step=HOUR).workspace.reading.recency == 0
    assert files_in(tmp_path) == before


def test_left_alone_for_a_day_it_finds_no_activity_in_its_own_traces(sim, folders, home, store):
    (home / "notes.txt").touch()
    os.utime(home / "notes.txt", (1e9, 1e9))
    Workspaces(folders).add(home)  # which holds Tidelamp's own store, settings and log
    sim.battery = BatteryReading()
    for _ in range(48):
        sim.run(1800, step=300)
        snapshot = sim.settle()
        assert (snapshot.workspace.reading.energy_24h, snapshot.beliefs["workspace_activity"].value) == (0, 0)
    assert store.query("SELECT * FROM activity") == []
    assert (snapshot.felt.energy_balance, snapshot.felt.posture) == (None, "idle")
    assert store.query("SELECT COUNT(*) FROM cycles")[0][0] > 36


def test_file_changes_feed_activity_reconfiguration_and_the_energy_balance(sim, folders, tmp_path):
    Workspaces(folders).add(tmp_path)
    sim.settle()
    for number in range(6):
        (tmp_path / f"{number}.py").touch()
    sim.read(100, state=State.FULL)
    sim.tick(360)
    snapshot = sim.settle()
    assert (snapshot.awareness.structural_changes, snapshot.awareness.trits[2]) == (6, 1)
    assert (snapshot.felt.energy_balance, snapshot.felt.posture) == (1, "working")


def test_agents_calls_feed_entropy_from_the_twentieth_on(sim, user):
    for tool in ["Read", "Edit"] * 9 + ["Read"]:
        user.run("hook", input=payload(tool_name=tool))
    assert sim.tick().awareness.interaction_entropy is None
    user.run("hook", input=payload(tool_name="Edit"))
    snapshot = sim.tick()
    assert (snapshot.awareness.interaction_entropy, snapshot.felt.energy_balance) == (1, 0.5)
    sim.restart()
    assert sim.tick().awareness.interaction_entropy == 1


def test_a_source_that_fails_goes_silent_once_and_comes_back(folders, store):
    working = [True]
    sim = Simulation(
        folders, [Sensor("heat", lambda now: [Event("heat", "thermometer", 50 / working[0], now)])]
    )
    sim.run(60)
    sim.tick(9 * HOUR, asleep=True)
    working[0] = False
    beliefs = sim.run(600).beliefs
    assert (beliefs["heat"].health, beliefs["heat"].value, beliefs["charge"].health) == ("silent", 50, "live")
    working[0] = True
    sim.run(120)
    sim.close()
    said = [entry.text for entry in read_chronology(store, (NOTABLE,), 99) if entry.name == "heat silent"]
    assert said == ["The sensor for temperature came back.", "The sensor for temperature went silent."]


def test_a_restart_repeats_no_pressure_mark(folders, store):
    memory = Sensor("memory", lambda now: [Event("memory", "system", 0.92, now)])
    sim = Simulation(folders, [memory])
    sim.tick()
    sim.restart()
    assert sim.tick(0).felt.pressure == (0.92, "memory")
    sim.close()
    assert [entry.name for entry in read_chronology(store, (NOTABLE,), 99)].count("pressure") == 1


def test_what_happens_while_the_store_is_locked_is_written_afterwards(folders, store):
    sim = Simulation(folders, patience_seconds=0.3)
    sim.read(80)
    holder = sqlite3.connect(folders.database)
    holder.execute("BEGIN EXCLUSIVE")
    sim.read(70)
    assert "locked" in sim.tick(600).warnings[0]
    holder.close()
    assert sim.read(70).warnings == ()
    sim.restart(killed=True)
    assert store.query("SELECT MAX(cycle) FROM cycles") == [(3,)]


def test_a_lamp_that_started_on_a_locked_store_does_not_overwrite_it(folders):
    sim = Simulation(folders, patience_seconds=0.3)
    sim.read(80, 70)
    sim.restart()
    holder = sqlite3.connect(folders.database)
    holder.execute("BEGIN EXCLUSIVE")
    assert sim.read(70).battery.percent == 70
    holder.close()
    assert sim.read(70).awareness.cycle.cycle_id == 3
    sim.close()


@pytest.mark.parametrize("damage", ['"text"', '{"clock": {"cycle": {"cycle_id": "x"}}, "tracks": 3}', "{"])
def test_damaged_saved_state_starts_afresh(sim, store, damage):
    with store.transaction() as connection:
        for key in ("body", "situation", "scheduler", "paused_until", "atmosphere"):
            connection.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", (key, damage))
    assert sim.read(80, 70).awareness.cycle.cycle_id == 3


def test_a_reading_that_arrives_in_the_middle_of_a_tick_reaches_every_feature(folders):
    heard = []

    class Early(Feature):
        def update(self, tick):
            heard.extend(event.value for event in tick.events.get("slow", ()))

    class Late(Feature):
        sensor = None

        def update(self, tick):
            if self.sensor is None:
                event = Event("slow", "sensor", "read", tick.snapshot.moment)
                self.sensor = threading.Thread(target=self.context.bus.publish, args=(event,))
                self.sensor.start()
                self.sensor.join(0.2)

    sim = Simulation(folders, features=(Early, Late))
    sim.tick()
    next(each for each in sim.engine.features if isinstance(each, Late)).sensor.join()
    sim.tick()
    sim.close()
    assert heard == ["read"]
