"""The Win32 calls that fetch what `windows.py` interprets. They start no child process."""

import ctypes
import struct
import sys
from collections.abc import Iterator
from ctypes import wintypes
from functools import cache
from itertools import count
from typing import Any

from .reading import BatteryReading
from .windows import INFORMATION, STATUS, SUMMARY, DeviceReplies, interpret, interpret_summary

# GUID_DEVICE_BATTERY, {72631e54-78a4-11d0-bcf7-00aa00b7b32a}
_BATTERY_INTERFACE = struct.pack("<IHH", 0x72631E54, 0x78A4, 0x11D0) + bytes.fromhex("bcf700aa00b7b32a")
_PRESENT_INTERFACES = 0x12
_ENTRY_BYTES, _DETAIL_HEADER_BYTES = (32, 8) if sys.maxsize > 2**32 else (28, 6)
_QUERY_TAG, _QUERY_INFORMATION, _QUERY_STATUS = 0x294040, 0x294044, 0x29404C
_LEVEL_INFORMATION, _LEVEL_TEMPERATURE, _LEVEL_NAME = 0, 2, 4
_SYSTEM_BATTERY_STATE = 5
_READ_AND_WRITE, _SHARE_BOTH, _OPEN_EXISTING = 0xC0000000, 3, 3
_INVALID_HANDLE = wintypes.HANDLE(-1).value


def correct(base: BatteryReading) -> BatteryReading:
    devices = [replies for path in _device_paths(_BATTERY_INTERFACE) if (replies := _ask_device(path))]
    if devices:
        return interpret(base, devices)
    summary = ctypes.create_string_buffer(SUMMARY.size)
    failed = _library("powrprof").CallNtPowerInformation(
        _SYSTEM_BATTERY_STATE, None, 0, summary, SUMMARY.size
    )
    return base if failed else interpret_summary(base, summary.raw)


@cache
def _library(name: str) -> Any:
    if sys.platform == "win32":
        return ctypes.WinDLL(name)
    raise OSError(f"{name} is a Windows library")


def _device_paths(interface: bytes) -> Iterator[str]:
    setup = _library("setupapi")
    setup.SetupDiGetClassDevsW.restype = wintypes.HANDLE
    found = setup.SetupDiGetClassDevsW(interface, None, None, _PRESENT_INTERFACES)
    if found == _INVALID_HANDLE:
        return
    devices = wintypes.HANDLE(found)
    try:
        # Both structures begin with their own size.
        entry = ctypes.create_string_buffer(struct.pack("<I", _ENTRY_BYTES), _ENTRY_BYTES)
        for index in count():
            if not setup.SetupDiEnumDeviceInterfaces(devices, None, interface, index, entry):
                return
            detail = ctypes.create_string_buffer(struct.pack("<I", _DETAIL_HEADER_BYTES), 2048)
            if setup.SetupDiGetDeviceInterfaceDetailW(devices, entry, detail, len(detail), None, None):
                yield _wide_text(detail.raw[4:])
    finally:
        setup.SetupDiDestroyDeviceInfoList(devices)


def _wide_text(raw: bytes) -> str:
    return raw.decode("utf-16-le", "replace").partition("\0")[0]


def _ask_device(path: str) -> DeviceReplies | None:
    kernel = _library("kernel32")
    kernel.CreateFileW.restype = wintypes.HANDLE
    opened = kernel.CreateFileW(
        path, wintypes.DWORD(_READ_AND_WRITE), _SHARE_BOTH, None, _OPEN_EXISTING, 0, None
    )
    if opened == _INVALID_HANDLE:
        return None
    handle = wintypes.HANDLE(opened)

    def control(code: int, request: bytes, size: int) -> bytes:
        reply, length = ctypes.create_string_buffer(size), wintypes.DWORD()
        ok = kernel.DeviceIoControl(
            handle, code, request, len(request), reply, size, ctypes.byref(length), None
        )
        return reply.raw[: length.value] if ok else b""

    def query(level: int, size: int) -> bytes:
        return control(_QUERY_INFORMATION, tag + struct.pack("<Ii", level, 0), size)

    try:
        tag = control(_QUERY_TAG, bytes(4), 4)  # the request is how long to wait: not at all
        if not any(tag):  # an empty bay
            return None
        information = query(_LEVEL_INFORMATION, INFORMATION.size)
        status = control(_QUERY_STATUS, tag + bytes(16), STATUS.size)
        if (len(information), len(status)) != (INFORMATION.size, STATUS.size):
            return None
        name = _wide_text(query(_LEVEL_NAME, 256))
        decikelvin = int.from_bytes(query(_LEVEL_TEMPERATURE, 4), "little")
        return DeviceReplies(name or "Battery", information, status, decikelvin or None)
    finally:
        kernel.CloseHandle(handle)
