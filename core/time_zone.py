"""Following the machine into another time zone."""

import sys
import time


def reread_time_zone() -> None:
    """The C library keeps the one that it first read. On Windows Python does not offer the call."""
    if sys.platform == "win32":
        import ctypes

        ctypes.cdll.ucrtbase._tzset()
    else:
        time.tzset()
