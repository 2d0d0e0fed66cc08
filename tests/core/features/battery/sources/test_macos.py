import json
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.needs import need_shared
from support.supplies import mismatches
from tidelamp.core.features.battery.reading import BatteryReading, Peripheral, State
from tidelamp.core.features.battery.sources import macos
from tidelamp.core.features.battery.sources.macos import (
    IOREG,
    IOREG_PACK,
    PMSET_LIMITS,
    MacBattery,
    parse_ioreg,
    parse_pmset,
)

ON_BATTERY = {
    "ExternalConnected": False,
    "CurrentCapacity": 50,
    "MaxCapacity": 100,
    "Amperage": 2**64 - 1000,
    "Voltage": 11500,
    "Temperature": 3031,
    "BatteryData": {"Voltage": 1, "FullChargeCapacity": 4000, "DesignCapacity": 5000},
}


@pytest.fixture
def mac(monkeypatch):
    def battery(output_of, clock=lambda: 0):
        monkeypatch.setattr(macos, "_output_of", output_of)
        monkeypatch.setattr(macos, "time", SimpleNamespace(time=clock))
        return MacBattery()

    return battery


def ioreg_text(keys):
    def spelled(value):
        if isinstance(value, dict):
            return "{" + ",".join(f'"{key}"={spelled(inner)}' for key, inner in value.items()) + "}"
        return ("Yes" if value else "No") if isinstance(value, bool) else str(value)

    lines = "".join(f'      "{key}" = {spelled(value)}\n' for key, value in keys.items())
    return f"+-o AppleSmartBattery  <class AppleSmartBattery, id 0x1>\n    {{\n{lines}    }}\n"


def test_registry_entry():
    reading = parse_ioreg(ioreg_text(ON_BATTERY))
    assert (reading.percent, reading.state, reading.watts) == (50, State.DISCHARGING, 11.5)
    assert (reading.health_percent, reading.full_wh, reading.temperature_celsius) == pytest.approx(
        (80, 45.6, 29.95)
    )


def test_the_temperature_is_asked_of_the_pack_only_where_there_is_one(mac):
    keys = {name: value for name, value in ON_BATTERY.items() if name != "Temperature"}
    child = "  +-o AppleSmartBatteryPack  <class AppleSmartBatteryPack, id 0x2>\n"
    pack = {"BatteryData": {"LifetimeData": {"AverageTemperature": 231}, "Temperature": 3125}}
    with_pack = {IOREG: ioreg_text(keys) + child, IOREG_PACK: ioreg_text(pack)}
    assert mac(with_pack.__getitem__).complete(BatteryReading()).temperature_celsius == 31.25
    without = {IOREG: ioreg_text(keys)}
    assert mac(without.__getitem__).complete(BatteryReading()).temperature_celsius is None


@pytest.mark.parametrize(
    ("keys", "state"),
    [
        ({}, State.DISCHARGING),
        ({"Amperage": 0}, State.HOLDING),
        ({"Amperage": -20, "FullyCharged": True}, State.FULL),
        ({"Amperage": 900, "IsCharging": True}, State.CHARGING),
    ],
)
def test_states_on_mains(keys, state):
    reading = parse_ioreg(ioreg_text(ON_BATTERY | {"ExternalConnected": True} | keys))
    assert (reading.plugged, reading.state) == (True, state)


def limits_text(*entries):
    entry = "    {{\n        Terminated = {};\n        chargeSocLimitSoc = {};\n    }}"
    return "Battery level limits:\n(\n" + ",\n".join(entry.format(*each) for each in entries) + "\n)\n"


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        (limits_text((0, 80)), 80),
        (limits_text((1, 80), (0, 95), (0, 85)), 85),
        (limits_text((1, 80)), None),
        (limits_text((0, 100)), None),
        (limits_text((0, 0)), None),
        ("No battery level limits set\n", None),
        ("", None),
    ],
)
def test_the_charge_limit_makes_a_fall_on_mains_intended(mac, text, limit):
    on_mains = ioreg_text(ON_BATTERY | {"ExternalConnected": True, "CurrentCapacity": 90})
    reading = mac({IOREG: on_mains, PMSET_LIMITS: text}.__getitem__).complete(BatteryReading())
    assert (reading.charge_limit_percent, reading.draining_on_purpose) == (limit, bool(limit))


def test_a_desktop_with_a_ups():
    assert not parse_ioreg(ioreg_text({"BatteryInstalled": False, "MaxCapacity": 0})).present
    reading = parse_pmset(
        "Now drawing from 'AC Power'\n -Back-UPS 700 (id=12)\t97%; charging present: true\n"
    )
    assert not reading.present
    assert reading.peripherals == (Peripheral("Back-UPS 700", 97, None, State.CHARGING),)


def test_the_tools_run_once_a_minute_and_around_a_plug_change(mac):
    now, runs = 0, []
    battery = mac(lambda _: runs.append(now) or ioreg_text(ON_BATTERY), lambda: now)
    for now in range(0, 150, 15):
        reading = battery.complete(BatteryReading(True, 49, State.UNKNOWN, plugged=now >= 90))
    assert runs == [0, 60, 90, 105]
    assert (reading.percent, reading.health_percent) == (49, 80)


def test_pmset_and_then_psutil_stand_in(mac):
    base = BatteryReading(True, 70, State.UNKNOWN, plugged=True)
    pmset = "Now drawing from 'AC Power'\n -InternalBattery-0\t70%; AC attached; not charging\n"
    assert mac(lambda command: "" if command == IOREG else pmset).complete(base).state is State.HOLDING
    assert mac(lambda _: "").complete(base) == base


@given(st.text(), st.dictionaries(st.sampled_from([*ON_BATTERY, "DesignCapacity"]), st.integers()))
def test_junk(text, keys):
    for reading in (
        parse_ioreg(ioreg_text(keys) + text),
        parse_pmset(f"drawing from 'x'\n -InternalBattery{text}"),
    ):
        assert reading is None or 0 <= (reading.percent or 0) <= 100


def test_public_cases():
    for case in json.loads(need_shared("battery/macos_cases.json").read_text()):
        reading = (
            parse_pmset(case["text"]) if case["tool"] == "pmset" else parse_ioreg(ioreg_text(case["keys"]))
        )
        case["expect"].pop("minutes", None)  # the system's own estimate, which is not used
        assert not mismatches(reading._asdict(), case["expect"]), case["id"]
