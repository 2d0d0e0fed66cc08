import sys
import time

_PATIENCE_SECONDS = 90 if sys.platform == "win32" else 20  # under a busy Wine, a program starts that slowly


def wait_for(condition, seconds=_PATIENCE_SECONDS, what=None):
    """The first true result of `condition`. The limit only stops a hang; it measures nothing."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what or condition}"
        time.sleep(0.05)
    return result
