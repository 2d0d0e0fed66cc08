import struct

from hypothesis import given
from hypothesis import strategies as st

from tidelamp.core.features.battery.reading import BatteryReading, State
from tidelamp.core.features.battery.sources.windows import DeviceReplies, interpret, interpret_summary

SYSTEM, RELATIVE, SHORT_TERM, UNKNOWN = 0x80000000, 0x40000000, 0x20000000, 0xFFFFFFFF
BASE = BatteryReading(True, 33, State.DISCHARGING, plugged=False)


def device(capabilities=SYSTEM, full=40000, remaining=10000, flags=2, rate=-8000, cycles=12):
    information = struct.pack("<IB3x4s6I", capabilities, 1, b"LION", 50000, full, 0, 0, 0, cycles)
    return DeviceReplies("Pack", information, struct.pack("<IIIi", flags, remaining, 12000, rate))


def test_two_packs():
    reading = interpret(BASE, [device(), device(remaining=40000, flags=0, rate=0)])
    assert reading[:8] == (True, 62.5, State.DISCHARGING, False, 8, 80, 12, 80)


def test_unknown_figures_leave_psutils_charge():
    reading = interpret(BASE, [device(full=UNKNOWN, remaining=UNKNOWN, rate=-0x80000000, cycles=0)])
    assert reading[:8] == (True, 33, State.DISCHARGING, False, None, None, None, None)


def test_relative_units_are_no_watts():
    reading = interpret(BASE, [device(SYSTEM | RELATIVE, full=100, remaining=70, rate=-20)])
    assert (reading.percent, reading.watts, reading.full_wh) == (70, None, None)


def test_a_ups_is_not_the_machines_battery():
    reading = interpret(BASE, [device(SYSTEM | SHORT_TERM)])
    assert (reading.present, reading.percent, reading.peripherals[0].percent) == (False, None, 25)


def test_idle_on_mains():
    plugged = BASE._replace(plugged=True)
    assert interpret(plugged, [device(flags=1, rate=0)]).state is State.HOLDING
    assert interpret(plugged, [device(flags=1, rate=0, remaining=40000)]).state is State.FULL


def test_with_no_driver_the_power_manager_tells_charging_from_holding():
    def read(present=True, charging=False, rate=0):
        summary = struct.pack(
            "<8B6I", True, present, charging, False, 0, 0, 0, 0, 50000, 38000, rate, 0, 0, 0
        )
        return interpret_summary(BatteryReading(True, 76, State.UNKNOWN, plugged=True), summary)

    charging = read(charging=True, rate=20000)
    assert charging[:8] == (True, 76, State.CHARGING, True, 20, None, None, 50)
    assert charging.source == "psutil+power manager"
    assert read().state is State.HOLDING
    assert read(present=False) == BatteryReading(True, 76, State.UNKNOWN, plugged=True)


@given(st.binary(min_size=36, max_size=36), st.binary(min_size=16, max_size=16))
def test_junk(information, status):
    assert 0 <= (interpret(BASE, [DeviceReplies("x", information, status)]).percent or 0) <= 100
