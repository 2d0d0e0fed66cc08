"""The Windows clipboard. clip.exe would put a byte-order mark in front of the text."""

import ctypes
import sys
import time
from ctypes.wintypes import HANDLE, UINT

assert sys.platform == "win32"

_UNICODE_TEXT, _MOVEABLE = 13, 2
_ATTEMPTS = 10  # another program may have it open for a moment


def copy_on_windows(text: str) -> bool:
    user, kernel = ctypes.WinDLL("user32"), ctypes.WinDLL("kernel32")
    for function in (kernel.GlobalAlloc, kernel.GlobalLock, user.SetClipboardData):
        function.restype = HANDLE
    content = (text.replace("\r\n", "\n").replace("\n", "\r\n") + "\0").encode("utf-16-le")
    for _ in range(_ATTEMPTS):
        if user.OpenClipboard(None):
            break
        time.sleep(0.05)
    else:
        return False
    try:
        memory = HANDLE(kernel.GlobalAlloc(_MOVEABLE, ctypes.c_size_t(len(content))))
        if not memory:
            return False
        ctypes.memmove(kernel.GlobalLock(memory), content, len(content))
        kernel.GlobalUnlock(memory)
        user.EmptyClipboard()
        if user.SetClipboardData(UINT(_UNICODE_TEXT), memory):
            return True  # the memory is now the system's
        kernel.GlobalFree(memory)
        return False
    finally:
        user.CloseClipboard()
