"""The system's call that locks a file. The hook imports this, so it keeps to `sys`."""

import sys


def take_lock(descriptor: int, *, shared: bool = False) -> None:
    """At once, or `OSError`. On Windows it is on the byte at the file's position."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
