"""Keeps Windows awake with a power request. This has run only under Wine, which refuses the request."""

import ctypes
import os
import sys
from ctypes import wintypes

from ...errors import TidelampError
from .holds import Grant, Release, Report

assert sys.platform == "win32"

NO_SAVER = "Windows could keep its power mode after a crash"
is_lid_shut = watch_services = None

_INVALID_HANDLE = wintypes.HANDLE(-1).value
_SIMPLE_STRING = 1
_SYSTEM_REQUIRED = 1  # With 0 the screen would stay lit.
_CAPABILITIES_BYTES, _AO_AC = 76, 20  # SYSTEM_POWER_CAPABILITIES has its Modern Standby flag at this offset.
_MODERN_STANDBY = "On battery, Windows still sleeps five minutes after its sleep time-out."


class _ReasonContext(ctypes.Structure):
    _fields_ = (
        ("version", wintypes.ULONG),
        ("flags", wintypes.DWORD),
        ("text", wintypes.LPCWSTR),
        ("rest_of_union", wintypes.LPVOID * 3),
    )


def keep_awake(_: Report) -> Grant:
    """Make a power request. It ends when its handle closes, and so with this process."""
    kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    kernel.PowerCreateRequest.restype = wintypes.HANDLE
    reason = _ReasonContext(0, _SIMPLE_STRING, "You asked Tidelamp to keep this machine awake")
    request = wintypes.HANDLE(kernel.PowerCreateRequest(ctypes.byref(reason)))
    if request.value == _INVALID_HANDLE:
        raise _refusal()

    def release() -> None:
        kernel.PowerClearRequest(request, _SYSTEM_REQUIRED)
        kernel.CloseHandle(request)

    if not kernel.PowerSetRequest(request, _SYSTEM_REQUIRED):
        error = _refusal()
        release()
        raise error
    return Grant(release, _MODERN_STANDBY if _has_modern_standby() else None)


def _has_modern_standby() -> bool:
    capabilities = (ctypes.c_ubyte * _CAPABILITIES_BYTES)()
    ctypes.WinDLL("powrprof").GetPwrCapabilities(capabilities)
    return bool(capabilities[_AO_AC])


def _refusal() -> TidelampError:
    return TidelampError(f"Windows refused: {ctypes.FormatError(ctypes.get_last_error()).rstrip('.')}")


def has_saver() -> bool:
    return False


def hold_saver(_: Report) -> Release:
    raise TidelampError(NO_SAVER)


def open_saver_setting() -> None:
    os.startfile("ms-settings:batterysaver")
