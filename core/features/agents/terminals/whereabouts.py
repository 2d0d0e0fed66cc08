"""What is known of a run that leads to its terminal."""

import math
import sys
from typing import NamedTuple

from ....system.identity import start_ticks


class TerminalLocation(NamedTuple):
    agent: str
    pid: int | None
    started: float | None  # its `start_of`, once the process is known to be the agent's
    folder: str


def start_of(pid: int) -> float | None:
    """What tells a process from a later one with its id: ticks on Linux, else a time. `None` once it ends."""
    if sys.platform == "linux":  # spares the tray psutil
        return int(ticks) if (ticks := start_ticks(pid)) else None
    import psutil

    try:
        process = psutil.Process(pid)
        return None if process.status() == psutil.STATUS_ZOMBIE else process.create_time()
    except psutil.Error as error:  # one that may not be read is somebody else's
        return None if isinstance(error, psutil.NoSuchProcess) else math.inf
