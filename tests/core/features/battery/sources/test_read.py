import sys
from functools import partial
from types import SimpleNamespace

import psutil
import pytest

from support.supplies import write_supplies
from tidelamp.core.beliefs.moment import Moment
from tidelamp.core.features.battery.reading import BatteryReading, Pack, State
from tidelamp.core.features.battery.sensor import BatterySensor
from tidelamp.core.features.battery.sources import linux, read


def fail(*_):
    raise ValueError("an empty file")


@pytest.mark.parametrize(
    ("percent", "plugged", "expected"),
    [
        (40, False, (True, 40, State.DISCHARGING, False)),
        (104, True, (True, 100, State.FULL, True)),
        (80, True, (True, 80, State.UNKNOWN, True)),
        (255, None, (True, None, State.UNKNOWN, None)),
    ],
)
def test_psutil_answers_when_the_systems_source_fails(monkeypatch, percent, plugged, expected):
    monkeypatch.setattr(
        psutil, "sensors_battery", lambda: SimpleNamespace(percent=percent, power_plugged=plugged)
    )
    monkeypatch.setattr(read, "complete", fail)
    assert read.read_battery()[:4] == expected


def test_the_systems_source_answers_when_psutil_fails(monkeypatch):
    monkeypatch.setattr(psutil, "sensors_battery", fail)
    monkeypatch.setattr(read, "complete", lambda base: base._replace(percent=12))
    assert read.read_battery().percent == 12


if sys.platform == "win32":

    def test_the_win32_calls_agree_with_psutil():
        from tidelamp.core.features.battery.sources.windows import complete

        reading, base = complete(BatteryReading()), psutil.sensors_battery()
        assert reading.percent == (base and pytest.approx(base.percent, abs=2))


@pytest.mark.parametrize(
    ("state", "percent", "plugged", "is_enough"),
    [
        (State.DISCHARGING, 39.6, False, True),
        (State.DISCHARGING, 39.4, False, False),
        (State.DISCHARGING, 40, True, False),
        (State.CHARGING, 40, False, False),
    ],
)
@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_between_ticks_a_cheap_look_is_enough_only_while_nothing_shown_has_changed(
    monkeypatch, tmp_path, platform, state, percent, plugged, is_enough
):
    now, whole = Moment(0, 0, 0), BatteryReading(True, 40, state, False, packs=(Pack("BAT0"),))
    monkeypatch.setattr(
        psutil, "sensors_battery", lambda: SimpleNamespace(percent=percent, power_plugged=plugged)
    )
    pack = {"status": "Discharging", "energy_now": round(percent * 1e5), "energy_full": 10**7}
    write_supplies(tmp_path, {"BAT0": pack, "ADP1": {"type": "Mains", "online": int(plugged)}})
    monkeypatch.setattr(linux, "read_quickly", partial(linux.read_quickly, str(tmp_path)))
    monkeypatch.setattr(read, "sys", SimpleNamespace(platform=platform))
    sensor = BatterySensor(lambda: whole)
    list(sensor.read(now))
    assert bool(list(sensor.check(now))) == is_enough


@pytest.mark.parametrize(
    ("status", "online", "is_enough"),
    [("Not charging", 1, True), ("Charging", 1, False), ("Not charging", 0, False)],
)
def test_the_cheap_look_also_serves_on_mains(monkeypatch, tmp_path, status, online, is_enough):
    now, whole = Moment(0, 0, 0), BatteryReading(True, 80, State.HOLDING, True, packs=(Pack("BAT0"),))
    write_supplies(tmp_path, {"BAT0": {"status": status, "capacity": 80}, "AC": {"online": online}})
    monkeypatch.setattr(linux, "read_quickly", partial(linux.read_quickly, str(tmp_path)))
    monkeypatch.setattr(read, "sys", SimpleNamespace(platform="linux"))
    sensor = BatterySensor(lambda: whole)
    list(sensor.read(now))
    assert [event.value for event in sensor.check(now)] == (["mains", 80] if is_enough else [])
