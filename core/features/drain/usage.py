"""The processor time used between two readings, each second counted once."""

from collections.abc import Iterator
from typing import NamedTuple

from .processes import Process, Processes, ancestors_in, same_in

_ROUNDING_SECONDS = 0.03


class TimeUsed(NamedTuple):
    process: Process
    own_seconds: float
    reaped_seconds: float  # by children that ended in between
    ended: tuple[Process, ...]  # those of them that the first reading had


def time_used(before: Processes, after: Processes) -> Iterator[TimeUsed]:
    """For each process that used any."""
    own: dict[int, float] = {}
    reaped: dict[int, float] = {}
    for pid, process in after.items():
        if process != before.get(pid):
            earlier = same_in(before, process)
            own[pid] = process.own_seconds - (earlier.own_seconds if earlier else 0)
            reaped[pid] = process.reaped_seconds - (earlier.reaped_seconds if earlier else 0)

    # A child's whole life is added to whoever waits for it, so the part before the first reading comes off.
    # That is its nearest ancestor whose count grew by enough: an orphan goes to one further up.
    ended: dict[int, list[Process]] = {}
    gone = (process for process in before.values() if not same_in(after, process))
    for child in sorted(gone, key=lambda each: -each.seconds):
        for ancestor in ancestors_in(before, child):
            if same_in(after, ancestor) and reaped.get(ancestor.pid, -1) >= child.seconds - _ROUNDING_SECONDS:
                reaped[ancestor.pid] -= child.seconds
                ended.setdefault(ancestor.pid, []).append(child)
                break

    for pid, seconds in own.items():
        if seconds > 0 or reaped[pid] > 0:
            yield TimeUsed(after[pid], max(0, seconds), max(0, reaped[pid]), tuple(ended.get(pid, ())))
