import subprocess
import sys
import threading
from types import SimpleNamespace

import psutil
import pytest

from support.needs import linux_only
from support.waiting import wait_for
from tidelamp.core.beliefs.bus import Bus
from tidelamp.core.beliefs.event import Event, EventKind
from tidelamp.core.beliefs.moment import Moment
from tidelamp.core.engine.sampler import Sampler, Sensor
from tidelamp.core.features.battery.charge_movement import ChargeMovement
from tidelamp.core.features.battery.reading import State
from tidelamp.core.features.machine import presence
from tidelamp.core.features.machine.heat import HeatSensor
from tidelamp.core.features.machine.lid import lid_state
from tidelamp.core.features.machine.light import read_light
from tidelamp.core.features.machine.presence import PresenceSensor
from tidelamp.core.features.machine.system import LoadSensor, read_memory

NOW = Moment(1e9, 1e9, 0)


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"{content}\n")
    return folder


def values(events):
    return {event.topic: "absent" if event.kind is EventKind.ABSENT else event.value for event in events}


def reporting(name, before=lambda: None, period=60):
    return Sensor(name, lambda now: (before(), [Event(name, name, 1, now)])[1], period)


def test_a_sensor_that_hangs_or_throws_holds_up_no_other():
    release, late, bus = threading.Event(), threading.Event(), Bus()
    inbox = bus.subscribe()
    sensors = [reporting("hung", release.wait), reporting("broken", lambda: 1 / 0), reporting("sound")]
    sampler = Sampler(sensors, bus, patience_seconds=0.3, on_news=late.set)
    threads_before = threading.active_count()
    for minute in range(20):
        sampler.sample(NOW.after(60 * minute))
    assert {event.topic for event in inbox.take()[0]} == {"sound"}
    assert sampler.errors == {"broken": "division by zero"}
    wait_for(lambda: threading.active_count() <= threads_before + 2)
    release.set()
    assert late.wait(20)
    assert "hung" in wait_for(lambda: values(inbox.take()[0]))
    sampler.close()


def test_each_sensor_keeps_its_own_period():
    bus = Bus()
    inbox = bus.subscribe()
    sampler = Sampler([reporting("quick", period=15), reporting("slow")], bus, 10, lambda: None)
    for tick in range(8):
        sampler.sample(NOW.after(15 * tick))
    topics = [event.topic for event in inbox.take()[0]]
    assert (topics.count("quick"), topics.count("slow")) == (8, 2)
    sampler.close()


@pytest.mark.parametrize(
    ("percents", "state", "seconds", "implied"),
    [
        ((60, 59), State.DISCHARGING, 15, "battery"),
        ((60, 59, 58), State.CHARGING, 15, "battery"),
        ((60, 59, 60, 59, 60), State.HOLDING, 15, None),
        ((60, 58, 59, 58), State.DISCHARGING, 15, "battery"),
        ((60, 59, 58, 59, 60), State.CHARGING, 15, "mains"),
        ((80, 79, 78, 77), State.HOLDING, 86400, None),
        ((90, 40), State.CHARGING, 15, None),
    ],
)
def test_what_the_charges_movement_implies(percents, state, seconds, implied):
    movement = ChargeMovement()
    said = [movement.implied_source(p, state, NOW.after(n * seconds)) for n, p in enumerate(percents)]
    assert said[-1] == implied


def test_load_and_memory_are_this_machines():
    assert values(read_memory(NOW))["memory"] == pytest.approx(psutil.virtual_memory().percent / 100, abs=0.1)
    assert values(LoadSensor().read(NOW))["load"] >= 0


def test_heat_is_the_processors_not_the_disks(tmp_path):
    files = {
        "hwmon0/name": "nvme",
        "hwmon0/temp1_input": 70000,
        "hwmon1/name": "k10temp",
        "hwmon1/temp1_input": 48500,
    }
    write_files(tmp_path / "hwmon", files)
    sensor = HeatSensor(tmp_path)
    assert values(sensor.read(NOW)) == {"heat": 48.5}
    write_files(tmp_path / "hwmon", {"hwmon1/temp1_input": -273000})
    assert values(sensor.read(NOW)) == {}


def test_a_processor_with_no_such_file_is_left_to_psutil(tmp_path, monkeypatch):
    chips = {"nvme": [SimpleNamespace(current=70)], "soc-thermal": [SimpleNamespace(current=51)]}
    monkeypatch.setattr(psutil, "sensors_temperatures", lambda: chips, raising=False)
    write_files(tmp_path, {"thermal/thermal_zone0/type": "soc-thermal"})
    assert values(HeatSensor(tmp_path).read(NOW)) == {"heat": 51}


@linux_only
def test_an_ordinary_linux_laptop_is_read_without_psutil(tmp_path):
    write_files(tmp_path, {"power/BAT0/capacity": 40, "power/AC/online": 0, "hwmon/hwmon0/name": "nvme"})
    program = """if True:
        import pathlib, sys
        from tidelamp.core.features.battery import linux, read
        from tidelamp.core.features.machine import heat, lid, system
        print(linux.read_supplies(read._psutil_reading, "power").percent)
        for sensor in system.read_memory, system.LoadSensor().read, heat.HeatSensor(pathlib.Path()).read:
            list(sensor(None))
        list(lid.read_lid(None))
        print(*{"psutil", "ctypes", "subprocess"} & sys.modules.keys())"""
    said = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert said.split() == ["40.0"]


@pytest.mark.parametrize(
    ("files", "lux"),
    [
        ({}, "absent"),
        ({"device0/in_illuminance_input": 320}, 320),
        (
            {
                "device0/in_illuminance_raw": 998,
                "device0/in_illuminance_scale": 0.25,
                "device0/in_illuminance_offset": 2,
            },
            250,
        ),
    ],
)
def test_ambient_light(tmp_path, files, lux):
    assert values(read_light(NOW, write_files(tmp_path, files))) == {"ambient_light": lux}


@pytest.mark.parametrize(
    ("report", "state"),
    [
        ("state:      open\n", "open"),
        ("state:      closed\n", "closed"),
        ("state:      unsupported\n", None),
        ('  "AppleClamshellCausesSleep" = Yes\n  "AppleClamshellState" = No\n', "open"),
        ('  "AppleClamshellState" = Yes\n', "closed"),
    ],
)
def test_the_lid(report, state):
    assert lid_state(report) == state


def test_idle_time_becomes_input_and_attendedness(monkeypatch):
    monkeypatch.setattr(presence, "find_idle_timer", lambda: lambda: 600)
    assert values(PresenceSensor().read(NOW)) == {"input": 1 / 32, "attendedness": 0.25}
    monkeypatch.setattr(presence, "find_idle_timer", lambda: None)
    assert values(PresenceSensor().read(NOW)) == {"input": "absent", "attendedness": "absent"}
