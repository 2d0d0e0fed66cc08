"""What tells a process from another with its id, on Linux. The hook imports this, so it keeps to `os`."""

import os


def start_ticks(pid: int) -> str:
    """When it started, in clock ticks since boot. Empty if it has ended, or the system does not say."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:
            fields = file.read().rpartition(b")")[2].split()
    except OSError:
        return ""
    return "" if len(fields) < 20 or fields[0] in (b"Z", b"X") else fields[19].decode()


def pid_namespace() -> str:
    """A process id from a container or a sandbox means nothing outside it."""
    try:
        return os.readlink("/proc/self/ns/pid")
    except OSError:
        return ""
