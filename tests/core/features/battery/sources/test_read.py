import sys
from types import SimpleNamespace

import psutil
import pytest

from support.supplies import write_supplies
from tidelamp.core.features.battery.reading import BatteryReading, State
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
    ("percent", "plugged", "is_same"), [(39.6, False, True), (39.4, False, False), (40, True, False)]
)
@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_the_key_between_ticks_changes_only_with_what_is_shown(
    monkeypatch, tmp_path, platform, percent, plugged, is_same
):
    def key(percent, plugged):
        battery = SimpleNamespace(percent=percent, power_plugged=plugged)
        monkeypatch.setattr(psutil, "sensors_battery", lambda: battery)
        pack = {"status": "Discharging", "energy_now": round(percent * 1e5), "energy_full": 10**7}
        write_supplies(tmp_path, {"BAT0": pack, "ADP1": {"type": "Mains", "online": int(plugged)}})
        linux_battery.complete(BatteryReading())
        return read.change_key()

    linux_battery = linux.LinuxBattery(str(tmp_path))
    monkeypatch.setattr(read, "_linux", linux_battery, raising=False)
    monkeypatch.setattr(read, "sys", SimpleNamespace(platform=platform))
    assert (key(40, False) == key(percent, plugged)) == is_same


@pytest.mark.parametrize(
    ("change", "is_same"),
    [
        ({"BAT0": {"power_now": 5}}, True),
        ({"hidpp_battery_0": {"capacity": 19}}, True),
        ({"BAT0": {"status": "Charging"}}, False),
        ({"BAT1": {"capacity": 49}}, False),
        ({"AC": {"online": 0}}, False),
        ({"usb": {"online": 1}}, False),
    ],
)
def test_the_key_follows_every_pack_and_adapter_but_no_mouse(tmp_path, change, is_same):
    packs = {"BAT0": {"status": "Not charging", "capacity": 80}, "BAT1": {"capacity": 50}}
    adapters = {"AC": {"online": 1}, "usb": {"type": "USB", "online": 0}}
    mouse = {"type": "Battery", "scope": "Device", "capacity": 20}
    write_supplies(tmp_path, packs | adapters | {"hidpp_battery_0": mouse})
    battery = linux.LinuxBattery(str(tmp_path))
    battery.complete(BatteryReading())
    before = battery.change_key()
    write_supplies(tmp_path, change)
    assert (battery.change_key() == before) == is_same
