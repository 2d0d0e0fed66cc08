"""Completes psutil's reading on Windows, by asking the battery class driver. No child process is started.

Where no driver answers, the power manager's summary stands in for one. The driver's part has been checked
only against made-up replies.
"""

import ctypes
import struct
import sys
from collections.abc import Sequence
from ctypes import wintypes
from typing import NamedTuple
from uuid import UUID

from ....formats.text import one_line
from .. import plausible
from ..reading import BatteryReading, Pack, Peripheral, State, combine

# BATTERY_INFORMATION: capabilities, designed and full capacity in mWh, cycles.
_INFORMATION = struct.Struct("<I8xII12xI")
# BATTERY_STATUS: power state, capacity in mWh, rate in mW.
_STATUS = struct.Struct("<II4xi")
# SYSTEM_BATTERY_STATE: on line, present, charging, discharging, full and remaining mWh, rate in mW.
_SUMMARY, _LEVEL_SUMMARY = struct.Struct("<????4xIIi12x"), 5

_SYSTEM_BATTERY, _RELATIVE_UNITS, _SHORT_TERM = 0x80000000, 0x40000000, 0x20000000
_ON_LINE, _DISCHARGING, _CHARGING = 1, 2, 4
_UNKNOWN_CAPACITY = 0xFFFFFFFF

_BATTERY_INTERFACE = UUID("72631e54-78a4-11d0-bcf7-00aa00b7b32a").bytes_le  # GUID_DEVICE_BATTERY
_PRESENT_ONLY = 0
_QUERY_TAG, _QUERY_INFORMATION, _QUERY_STATUS = 0x294040, 0x294044, 0x29404C
_LEVEL_INFORMATION, _LEVEL_TEMPERATURE, _LEVEL_NAME = 0, 2, 4
_READ_AND_WRITE, _SHARE_BOTH, _OPEN_EXISTING = wintypes.DWORD(0xC0000000), 3, 3


class DeviceReplies(NamedTuple):
    """The raw structures that one battery's driver returned."""

    name: str
    information: bytes
    status: bytes
    decikelvin: int = 0  # Most drivers give none.


def complete(base: BatteryReading) -> BatteryReading:
    """Return psutil's reading `base`, completed by the batteries' drivers or else by the power manager."""
    assert sys.platform == "win32"
    devices = [replies for path in _device_paths(_BATTERY_INTERFACE) if (replies := _ask_device(path))]
    if devices:
        return interpret(base, devices)
    summary = ctypes.create_string_buffer(_SUMMARY.size)  # After a failure it says that none is present.
    ctypes.windll.powrprof.CallNtPowerInformation(_LEVEL_SUMMARY, None, 0, summary, len(summary))
    return interpret_summary(base, summary.raw)


def interpret_summary(base: BatteryReading, summary: bytes) -> BatteryReading:
    """Return the reading that the power manager's summary makes, taken as one driver's replies."""
    on_line, present, charging, discharging, full, remaining, milliwatts = _SUMMARY.unpack(summary)
    information = _INFORMATION.pack(_SYSTEM_BATTERY, _UNKNOWN_CAPACITY, full, 0)
    flags = on_line * _ON_LINE | charging * _CHARGING | discharging * _DISCHARGING
    device = DeviceReplies("Battery", information, _STATUS.pack(flags, remaining, milliwatts))
    return interpret(base, [device], "power manager") if present else base


def interpret(
    base: BatteryReading, devices: Sequence[DeviceReplies], by: str = "battery driver"
) -> BatteryReading:
    """Return the reading that the drivers' replies make, with psutil's word on the plug.

    psutil's charge is a whole percent, and may be that of a UPS, so it stands only where they give none.
    """
    packs: list[Pack] = []
    peripherals: list[Peripheral] = []
    for device in devices:
        capabilities, design, full, cycles = _INFORMATION.unpack(device.information)
        flags, remaining, milliwatts = _STATUS.unpack(device.status)
        pack = Pack(
            name=one_line(device.name, 60),
            percent=plausible.percent_of(_known(remaining), _known(full)),
            state=_state(flags),
            watts=plausible.watts(milliwatts / 1000),  # the unknown rate, 0x80000000, is far from plausible
            full_wh=plausible.watt_hours(full / 1000),
            health_percent=plausible.health(_known(full), _known(design)),
            cycle_count=plausible.cycle_count(cycles),
            temperature_celsius=plausible.celsius_from_decikelvin(device.decikelvin),
        )
        if capabilities & _SHORT_TERM or not capabilities & _SYSTEM_BATTERY:
            peripherals.append(Peripheral(pack.name, pack.percent, None, pack.state))
            continue
        if capabilities & _RELATIVE_UNITS:
            pack = pack._replace(watts=None, full_wh=None, health_percent=None)
        packs.append(pack)
    reading = combine(packs, base.plugged, f"psutil+{by}" if base.present and packs else by, peripherals)
    return reading._replace(percent=base.percent) if packs and reading.percent is None else reading


def _known(capacity: int) -> int | None:
    return None if capacity == _UNKNOWN_CAPACITY else capacity


def _state(flags: int) -> State:
    charging, discharging = bool(flags & _CHARGING), bool(flags & _DISCHARGING)
    if charging != discharging:
        return State.CHARGING if charging else State.DISCHARGING
    return State.HOLDING if flags & _ON_LINE and not charging else State.UNKNOWN


def _device_paths(interface: bytes) -> list[str]:
    """Return the path of each present device that has the given interface."""
    assert sys.platform == "win32"
    manager, size = ctypes.windll.cfgmgr32, wintypes.ULONG()
    if manager.CM_Get_Device_Interface_List_SizeW(ctypes.byref(size), interface, None, _PRESENT_ONLY):
        return []
    paths = ctypes.create_unicode_buffer(size.value)  # Each ends with a NUL. After a failure there are none.
    manager.CM_Get_Device_Interface_ListW(interface, None, paths, size, _PRESENT_ONLY)
    return [path for path in ctypes.wstring_at(paths, len(paths)).split("\0") if path]


def _ask_device(path: str) -> DeviceReplies | None:
    """Return the replies of one battery's driver, or `None` if there is no battery or no answer."""
    assert sys.platform == "win32"
    kernel = ctypes.windll.kernel32
    kernel.CreateFileW.restype = wintypes.HANDLE
    opened = kernel.CreateFileW(path, _READ_AND_WRITE, _SHARE_BOTH, None, _OPEN_EXISTING, 0, None)
    handle = wintypes.HANDLE(opened)

    def control(code: int, request: bytes, size: int) -> bytes:
        reply, length = ctypes.create_string_buffer(size), wintypes.DWORD()
        kernel.DeviceIoControl(handle, code, request, len(request), reply, size, ctypes.byref(length), None)
        return reply.raw[: length.value]  # After a failure the length is zero.

    def query(level: int, size: int) -> bytes:
        return control(_QUERY_INFORMATION, tag + struct.pack("<Ii", level, 0), size)

    try:
        tag = control(_QUERY_TAG, bytes(4), 4)  # the request says not to wait for a battery
        if not any(tag):  # The bay is empty, or the device did not open.
            return None
        information = query(_LEVEL_INFORMATION, _INFORMATION.size)
        status = control(_QUERY_STATUS, tag + bytes(16), _STATUS.size)
        if (len(information), len(status)) != (_INFORMATION.size, _STATUS.size):
            return None
        name = query(_LEVEL_NAME, 256).decode("utf-16-le", "replace").partition("\0")[0]
        decikelvin = int.from_bytes(query(_LEVEL_TEMPERATURE, 4), "little")
        return DeviceReplies(name or "Battery", information, status, decikelvin)
    finally:
        kernel.CloseHandle(handle)
