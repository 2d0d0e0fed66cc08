import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.needs import need_shared, posix_only
from support.supplies import mismatches, write_supplies
from tidelamp.core.features.battery.reading import BatteryReading, Peripheral, State
from tidelamp.core.features.battery.sources.linux import LinuxBattery

ON, OFF = {"type": "Mains", "online": 1}, {"type": "Mains", "online": 0}
GAUGE = {"type": "Battery", "capacity": 70}
MOUSE = {"type": "Battery", "status": "Discharging", "capacity": 9}


def complete(base, folder):
    return LinuxBattery(folder).complete(base)


def pack(status="Discharging", now=30, full=50, watts=10, **more):
    figures = {"energy_now": now, "energy_full": full, "power_now": watts}
    micro = {name: round(value * 1e6) for name, value in figures.items() if value is not None}
    return {"type": "Battery", "status": status, **micro, **more}


def bare(**attributes):
    return {"type": "Battery", "status": "Discharging", **attributes}


def read(folder, supplies):
    return complete(BatteryReading(), str(write_supplies(folder, supplies)))


CASES = {
    "packs weigh by energy": (
        {"BAT0": pack(now=20, full=20), "BAT1": pack("Not charging", now=0, full=80, watts=0)},
        {"percent": 20, "state": "discharging", "watts": 10, "full_wh": 100},
    ),
    "one pack in µAh, one in µWh": (
        {
            "A": pack(now=0, full=20),
            "B": bare(charge_now=4000000, charge_full=4000000, voltage_min_design=15000000),
        },
        {"percent": 75, "full_wh": 80},
    ),
    "µAh packs with no voltage": (
        {"A": bare(charge_now=0, charge_full=1000000), "B": bare(charge_now=3000000, charge_full=3000000)},
        {"percent": 75, "full_wh": None},
    ),
    "packs of unknown size": ({"A": bare(capacity=10), "B": bare(capacity=50)}, {"percent": 30}),
    "one pack feeds the other": (
        {"A": pack(watts=25), "B": pack("Charging", watts=15), "AC": OFF},
        {"state": "discharging", "plugged": False, "watts": 10},
    ),
    "one charges faster than the other drains": (
        {"A": pack(watts=2), "B": pack("Charging", watts=30), "AC": ON},
        {"state": "charging", "watts": 28},
    ),
    "one full, one held": (
        {"A": pack("Full", now=50, watts=0), "B": pack("Not charging", watts=0), "AC": ON},
        {"state": "holding", "percent": 80},
    ),
    "health is all energy over all design": (
        {
            "A": pack(full=40, energy_full_design=80000000),
            "B": pack(now=5, full=20, energy_full_design=20000000),
        },
        {"health_percent": 60},
    ),
    "health in mixed units": ({"A": pack(energy_full_design=4400000)}, {"health_percent": None}),
    "a blank second pack": ({"A": pack(), "B": pack("Unknown", 0, 0, 0, capacity=0)}, {"percent": 60}),
    "an empty bay": ({"BAT0": pack(present=0), "AC": ON}, {"present": False, "state": None, "plugged": True}),
    "a UPS": ({"ups": {"type": "UPS", "capacity": 50, "online": 1}}, {"present": False, "plugged": None}),
    "a mouse with no scope": ({"hidpp_battery_3": MOUSE}, {"present": False}),
    "a pen with no scope": ({"hid-0018-battery": MOUSE, "CMB1": pack()}, {"percent": 60}),
    "scope outranks the name": ({"keyboard-dock": pack(scope="System")}, {"percent": 60}),
    "a device's charger": (
        {"BAT0": pack(), "phone": {"type": "USB", "scope": "Device", "online": 1}},
        {"plugged": False},
    ),
    "no type": ({"main": {"capacity": 40}, "wall": {"online": 0}}, {"percent": 40, "state": "discharging"}),
    "programmable USB": ({"A": pack(), "port": {"type": "USB_PD", "online": 2}}, {"plugged": True}),
    "wireless": ({"A": pack("Not charging"), "qi": {"type": "Wireless", "online": 1}}, {"state": "holding"}),
    "USB-C while mains is off": (
        {"A": pack("Not charging"), "AC": OFF, "port": {"type": "USB", "online": 1}},
        {"plugged": True, "state": "holding"},
    ),
    "a stale USB-C port": (
        {"A": pack(), "AC": OFF, "port": {"type": "USB", "online": 1}},
        {"plugged": False},
    ),
    "an unlisted charger": ({"A": pack("Charging"), "AC": OFF}, {"plugged": True, "state": "charging"}),
    "a weak charger": ({"A": pack(), "ADP1": ON}, {"plugged": True, "state": "discharging"}),
    "just unplugged": (
        {"A": pack("Full", now=50, watts=0), "AC": OFF},
        {"state": "discharging", "watts": None},
    ),
    "unknown on battery": ({"A": pack("Unknown"), "AC": OFF}, {"state": "discharging"}),
    "unknown and idle on mains": ({"A": pack("Unknown", watts=0), "AC": ON}, {"state": "holding"}),
    "unknown and busy on mains": ({"A": pack("Unknown"), "AC": ON}, {"state": "unknown"}),
    "discharging nothing at 100": ({"A": pack(now=50, watts=0), "AC": ON}, {"state": "full"}),
    "full at a limit": (
        {"A": pack("Full", watts=0, charge_control_end_threshold=60), "AC": ON},
        {"state": "holding", "charge_limit_percent": 60},
    ),
    "charging nothing at a limit": (
        {"A": pack("Charging", watts=0, charge_stop_threshold=60), "AC": ON},
        {"state": "holding"},
    ),
    "a negative rate": ({"A": pack(watts=-7)}, {"watts": 7}),
    "an absurd rate": ({"A": pack(watts=740)}, {"watts": None}),
    "ACPI's unknown rate": ({"A": pack(watts=65.535)}, {"watts": None}),
    "unused power file": ({"A": pack(watts=0, current_now=-500000, voltage_now=12000000)}, {"watts": 6}),
    "current and no voltage": ({"A": bare(capacity=5, current_now=500000)}, {"watts": None}),
    "only averages": (
        {"A": bare(energy_avg=1000000, energy_full=4000000, power_avg=3000000)},
        {"percent": 25},
    ),
    "over 100": ({"A": pack(now=56)}, {"percent": 100}),
    "energy in the wrong unit": ({"A": pack(now=300, capacity=60)}, {"percent": 60}),
    "full many times over": ({"A": pack("Full", now=300, watts=0)}, {"percent": 100, "state": "full"}),
    "a stuck zero": ({"A": pack(now=0, capacity=60)}, {"percent": 60}),
    "really empty": ({"A": pack(now=0, capacity=0)}, {"percent": 0}),
    "zero full": ({"A": pack(full=0)}, {"present": True, "percent": None}),
    "a level only": ({"A": bare(capacity_level="Normal")}, {"present": True, "percent": None}),
    "unknown as 255": ({"A": bare(capacity=255, cycle_count=65535)}, {"percent": None, "cycle_count": None}),
    "a long-life mode": ({"A": pack(charge_types="Fast Standard [Long_Life]")}, {"charge_limit_percent": 80}),
    "that mode, switched off": (
        {"A": pack(charge_types="[Standard] Long_Life")},
        {"charge_limit_percent": None},
    ),
    "that mode, as an older file names it": (
        {"A": pack(charge_type="Long Life")},
        {"charge_limit_percent": 80},
    ),
    "that mode, stopping at 60": (
        {"A": pack("Full", watts=0, charge_types="Standard [Long_Life]"), "AC": ON},
        {"state": "holding", "charge_limit_percent": 60},
    ),
    "a threshold that its mode ignores": (
        {"A": pack(charge_types="[Adaptive] Custom", charge_control_end_threshold=90)},
        {"charge_limit_percent": None},
    ),
    "a threshold in its mode": (
        {"A": pack(charge_types="Adaptive [Custom]", charge_control_end_threshold=90)},
        {"charge_limit_percent": 90},
    ),
    "a threshold on the charger": (
        {"A": pack(), "wall": ON | {"charge_control_end_threshold": 85}},
        {"charge_limit_percent": 85},
    ),
    "between the thresholds": (
        {"A": pack(watts=0, charge_control_start_threshold=40, charge_control_end_threshold=80), "AC": ON},
        {"state": "holding"},
    ),
    "charging is inhibited": (
        {"A": pack("Charging", watts=0, charge_behaviour="auto [inhibit-charge] force-discharge"), "AC": ON},
        {"state": "holding"},
    ),
    "let down to the limit": (
        {"A": pack(charge_control_end_threshold=50), "AC": ON},
        {"state": "discharging", "draining_on_purpose": True},
    ),
    "draining below the limit": (
        {"A": pack(charge_control_end_threshold=80, charge_behaviour="[auto] force-discharge"), "AC": ON},
        {"draining_on_purpose": False},
    ),
    "a forced discharge": (
        {"A": pack(charge_behaviour="auto [force-discharge]"), "AC": ON},
        {"draining_on_purpose": True},
    ),
    "a stuck power file": ({"A": pack(watts=70, current_now=-500000, voltage_now=12000000)}, {"watts": 6}),
    "current in the wrong unit": ({"A": pack(current_now=833, voltage_now=12000000)}, {"watts": 10}),
    "power in the wrong unit": (
        {"A": pack(watts=0.006, current_now=500000, voltage_now=12000000)},
        {"watts": 6},
    ),
    "power repeated as current": (
        {"A": pack(watts=1, current_now=1000000, voltage_now=12000000)},
        {"watts": 1},
    ),
    "the time left settles it": (
        {"A": pack(watts=60, current_now=500000, voltage_now=12000000, time_to_empty_avg=1800)},
        {"watts": 60},
    ),
    "energy outvoted": ({"A": pack(capacity=25, charge_now=1000000, charge_full=4000000)}, {"percent": 25}),
    "energy far over full": ({"A": pack(now=75, capacity=40)}, {"percent": 40}),
    "energy stuck when full": ({"A": pack("Full", watts=0, capacity=100), "AC": ON}, {"percent": 100}),
    "charging, says the status alone": (
        {"A": bare(status="Charging", capacity=50, current_now=-500000), "AC": OFF},
        {"state": "discharging", "plugged": False},
    ),
    "the kernel's test supplies": (
        {"BAT0": pack(), "AC": OFF, "test_battery": bare(capacity=5), "test_ac": ON},
        {"percent": 60, "plugged": False},
    ),
    "full of nothing": (
        {"battery": bare(status="Full", capacity=0, present=b""), "ac": ON},
        {"present": False},
    ),
    "all zeros": ({"BAT0": pack("Unknown", 0, 0, 0, energy_full_design=0, present=1)}, {"present": False}),
    "a dummy by name": ({"A": pack(), "dummy-battery": bare(capacity=100)}, {"percent": 60}),
    "a dead pack is no dummy": ({"A": pack(now=0, full=0, energy_full_design=50000000)}, {"present": True}),
    "only the charger knows": (
        {"gauge": GAUGE, "chip": {"type": "USB", "online": 1, "status": "Charging"}},
        {"state": "charging", "plugged": True},
    ),
    "the charger has stopped": (
        {"gauge": GAUGE, "chip": ON | {"status": "Not charging"}},
        {"state": "holding"},
    ),
    "the charger is offline": (
        {"gauge": GAUGE, "chip": {"type": "USB", "online": 0, "status": "Not charging"}},
        {"state": "discharging", "plugged": False},
    ),
    "a charger that calls itself a battery": (
        {"gauge": GAUGE, "pmic-charger": {"type": "Battery", "online": 1, "status": "Full"}},
        {"state": "full", "percent": 70},
    ),
    "the charger and the current outvote the gauge": (
        {"gauge": bare(capacity=70, current_now=900000), "chip": ON | {"status": "Charging"}},
        {"state": "charging"},
    ),
    "a USB-C port is no charger": (
        {
            "A": pack("Unknown", watts=0),
            "ucsi-source-psy-1": {"type": "USB", "online": 1, "status": "Charging"},
        },
        {"state": "holding"},
    ),
    "empty files": (
        {"BAT0": dict.fromkeys(("type", "present", "status", "capacity", "energy_now", "energy_full"), b"")},
        {"present": True, "percent": None, "state": "unknown", "plugged": None},
    ),
    "garbled files": (
        {"BAT0": pack(type=b"\xff\x01", energy_now=b"\xfe\x00", power_now="nan", capacity=b" 41\r\n\0")},
        {"percent": 41, "watts": None},
    ),
}


@pytest.mark.parametrize(("supplies", "expected"), CASES.values(), ids=CASES)
def test_awkward_readings(tmp_path, supplies, expected):
    reading = read(tmp_path, supplies)._asdict()
    assert {key: reading[key] for key in expected} == pytest.approx(expected)


def test_peripherals_are_listed_apart(tmp_path):
    pen = {"type": "Battery", "scope": "Device", "capacity_level": "Low", "model_name": b"Pen\x1b[2J\xff"}
    reading = read(tmp_path, {"BAT0": pack(), "a": pen, "b": MOUSE | {"scope": "Device"}})
    assert reading.peripherals == (
        Peripheral("Pen [2J", None, "low"),
        Peripheral("b", 9, None, State.DISCHARGING),
    )
    assert [each.name for each in reading.packs] == ["BAT0"]


def test_a_file_that_cannot_be_read_is_unknown(tmp_path):
    (tmp_path / "BAT0" / "energy_now").mkdir(parents=True)
    reading = read(tmp_path, {"BAT0": pack(now=None)})
    assert (reading.present, reading.percent, reading.watts) == (True, None, 10)


@pytest.mark.parametrize(
    ("path", "text", "limit"),
    [
        ("bus/wmi/drivers/acer-wmi-battery/health_mode", "0", None),
        ("devices/platform/samsung/battery_life_extender", "1", 80),
        ("devices/platform/lg-laptop/battery_care_limit", "100", None),
        ("devices/platform/sony-laptop/battery_care_limiter", "50", 50),
        ("devices/platform/huawei-wmi/charge_control_thresholds", "40 70", 70),
    ],
)
def test_a_limit_in_the_makers_own_file(tmp_path, path, text, limit):
    (tmp_path / path).parent.mkdir(parents=True)
    (tmp_path / path).write_text(f"{text}\n")
    assert read(tmp_path / "class/power_supply", {"BAT0": pack()}).charge_limit_percent == limit


@pytest.mark.parametrize(
    ("supplies", "expected"),
    [
        ({"BAT0": bare(status="Unknown")}, (True, 42, "discharging", False)),
        ({"BAT0": pack("Charging"), "ADP1": ON}, (True, 60, "charging", True)),
        ({"cell": bare(status="Unknown"), "hidpp_battery_0": MOUSE}, (True, None, "unknown", None)),
        ({"hidpp_battery_0": MOUSE}, (False, None, None, None)),
        ({"test_battery": bare(capacity=42)}, (False, None, None, None)),
    ],
)
def test_psutils_figures_stand_where_they_are_the_machines_and_none_is_better(tmp_path, supplies, expected):
    base = BatteryReading(True, 42, State.DISCHARGING, False)
    assert complete(base, str(write_supplies(tmp_path, supplies)))[:4] == expected


@pytest.mark.parametrize(
    ("supplies", "psutil_percent", "percent", "source"),
    [
        ({"BAT0": pack(), "AC": OFF}, 60.2, 60.2, "psutil+sysfs"),
        ({"BAT0": pack(), "hidpp_battery_0": MOUSE}, 60.2, 60.2, "psutil+sysfs"),
        ({"BAT0": pack(now=0, capacity=60)}, 0, 60, "psutil+sysfs"),
        ({"BAT0": pack(now=75, capacity=40)}, 100, 40, "psutil+sysfs"),
        ({"BAT0": pack(now=10), "BAT1": pack(now=50)}, 20, 60, "sysfs"),
        ({"CMB0": pack(), "hidpp_battery_0": MOUSE}, 60.2, 60, "sysfs"),
    ],
    ids=["one pack", "and a mouse", "a stuck zero", "over 100", "two packs", "psutil read the mouse"],
)
def test_psutil_is_overruled_only_where_it_is_wrong(tmp_path, supplies, psutil_percent, percent, source):
    base = BatteryReading(True, psutil_percent, State.DISCHARGING, False)
    reading = complete(base, str(write_supplies(tmp_path, supplies)))
    assert (reading.percent, reading.source, reading.watts >= 10) == (percent, source, True)


def test_without_the_folder_the_base_stands(tmp_path):
    base = BatteryReading(True, 50, State.DISCHARGING)
    assert complete(base, str(tmp_path / "absent")) == base


ATTRIBUTES = """type scope present status online capacity energy_now energy_full energy_full_design charge_now
charge_full charge_full_design power_now current_now voltage_now cycle_count temp charge_stop_threshold"""
JUNK = st.binary(max_size=8) | st.integers(-5, 10**8) | st.floats() | st.sampled_from(["Battery", "Full", 0])


@given(
    st.lists(st.dictionaries(st.sampled_from(ATTRIBUTES.split()), JUNK, min_size=8), min_size=1, max_size=2)
)
def test_junk_gives_sane_figures_or_none(tmp_path_factory, nodes):
    reading = read(tmp_path_factory.mktemp("junk"), {f"BAT{n}": node for n, node in enumerate(nodes)})
    assert 0 <= (reading.percent or 0) <= 100
    assert 0 <= (reading.watts or 0) <= 600
    assert reading.present == (reading.state is not None)


@posix_only
def test_public_cases(tmp_path):
    cases = json.loads(need_shared("battery/linux_cases.json").read_text())
    for case in cases:
        reading = read(tmp_path / case["id"], case["supplies"])
        assert not mismatches(reading._asdict(), case["expect"]), case["id"]
