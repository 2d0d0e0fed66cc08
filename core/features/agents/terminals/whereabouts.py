"""What is known of a run that leads to its terminal."""

from typing import NamedTuple


class Whereabouts(NamedTuple):
    agent: str
    pid: int | None
    started: float | None  # psutil's create_time, which tells the process from a later one with its id.
    folder: str
