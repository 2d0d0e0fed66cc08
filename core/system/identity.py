"""Tells a process from another with the same id, on Linux. The hook imports this, so it avoids psutil."""

import os


def start_ticks(pid: int) -> str:
    """Return its start in clock ticks since boot, or "" if it has ended or the system does not say."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:
            fields = file.read().rpartition(b")")[2].split()
    except OSError:
        return ""
    return "" if len(fields) < 20 or fields[0] in (b"Z", b"X") else fields[19].decode()


def pid_namespace() -> str:
    """Return the name of this process's space of ids. An id from a container means nothing outside it."""
    try:
        return os.readlink("/proc/self/ns/pid")
    except OSError:
        return ""
