"""Windows: the replies of the battery class driver, or failing that the power manager's summary."""

import struct
from collections.abc import Sequence
from typing import NamedTuple

from ...formats.text import one_line
from . import plausible
from .combine import combine
from .reading import BatteryReading, Pack, Peripheral, State

# BATTERY_INFORMATION: capabilities, designed and full capacity in mWh, cycles.
INFORMATION = struct.Struct("<I8xII12xI")
# BATTERY_STATUS: power state, capacity in mWh, rate in mW.
STATUS = struct.Struct("<II4xi")
# SYSTEM_BATTERY_STATE: on line, present, charging, discharging, full and remaining mWh, rate in mW.
SUMMARY = struct.Struct("<????4xIIi12x")

_SYSTEM_BATTERY, _RELATIVE_UNITS, _SHORT_TERM = 0x80000000, 0x40000000, 0x20000000
_ON_LINE, _DISCHARGING, _CHARGING = 1, 2, 4
_UNKNOWN_CAPACITY = 0xFFFFFFFF


class DeviceReplies(NamedTuple):
    name: str
    information: bytes
    status: bytes
    decikelvin: int | None = None


def interpret(base: BatteryReading, devices: Sequence[DeviceReplies]) -> BatteryReading:
    packs: list[Pack] = []
    peripherals: list[Peripheral] = []
    on_line: list[bool] = []
    for device in devices:
        capabilities, design, full, cycles = INFORMATION.unpack(device.information)
        flags, remaining, milliwatts = STATUS.unpack(device.status)
        state = _state(bool(flags & _ON_LINE), bool(flags & _CHARGING), bool(flags & _DISCHARGING))
        pack = _pack(one_line(device.name, 60), state, remaining, full, milliwatts)._replace(
            health_percent=plausible.health(_known(full), _known(design)),
            cycle_count=plausible.cycle_count(cycles),
            temperature_celsius=plausible.celsius_from_decikelvin(device.decikelvin),
        )
        if capabilities & _SHORT_TERM or not capabilities & _SYSTEM_BATTERY:
            peripherals.append(Peripheral(pack.name, pack.percent, None, state))
            continue
        if capabilities & _RELATIVE_UNITS:
            pack = pack._replace(watts=None, full_wh=None, health_percent=None)
        packs.append(pack)
        on_line.append(bool(flags & _ON_LINE))
    plugged = any(on_line) if base.plugged is None and on_line else base.plugged
    return _completed(combine(packs, plugged, "battery driver", peripherals), base)


def interpret_summary(base: BatteryReading, summary: bytes) -> BatteryReading:
    on_line, present, charging, discharging, full, remaining, milliwatts = SUMMARY.unpack(summary)
    if not present:
        return base
    pack = _pack("Battery", _state(on_line, charging, discharging), remaining, full, milliwatts)
    return _completed(combine((pack,), on_line, "power manager"), base)


def _completed(reading: BatteryReading, base: BatteryReading) -> BatteryReading:
    return reading._replace(percent=base.percent) if reading.present and reading.percent is None else reading


def _known(capacity: int) -> int | None:
    return None if capacity == _UNKNOWN_CAPACITY else capacity


def _state(on_line: bool, charging: bool, discharging: bool) -> State:
    if charging != discharging:
        return State.CHARGING if charging else State.DISCHARGING
    return State.HOLDING if on_line and not charging else State.UNKNOWN


def _pack(name: str, state: State, remaining: int, full: int, milliwatts: int) -> Pack:
    return Pack(
        name=name,
        percent=plausible.percent_of(_known(remaining), _known(full)),
        state=state,
        watts=plausible.watts(milliwatts / 1000),  # the unknown rate, 0x80000000, is far from plausible
        full_wh=plausible.watt_hours(full / 1000),
    )
