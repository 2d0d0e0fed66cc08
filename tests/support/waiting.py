import time


def wait_for(condition, seconds=20, what=None):
    """The first true result of `condition`. The limit only stops a hang; it measures nothing."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what or condition}"
        time.sleep(0.05)
    return result
