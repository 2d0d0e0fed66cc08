"""Each program's share of the processor between two sweeps."""

import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ...engine.report import Json
from .naming import likely_child, name_of_children, program_name
from .ownership import Owner, with_members
from .processes import Process, Processes, read_processes
from .usage import time_used

MEANING = (
    "These are shares of processor time, where 100% is one core. The screen and graphics are not in them."
)
_MOST_PROGRAMS = 50


class Sweep(NamedTuple):
    at: float  # monotonic
    processes: Processes
    owners: Mapping[int, Owner]


class ProgramShare(NamedTuple):
    name: str
    cpu_percent: float
    agent: str | None = None
    project: str | None = None


class Shares(NamedTuple):
    programs: tuple[ProgramShare, ...]  # the busiest first
    seconds: float

    def busiest(self, count: int) -> tuple[ProgramShare, ...]:
        """Of those that are worth naming."""
        return tuple(each for each in self.programs[:count] if each.cpu_percent >= 1)

    def as_json(self) -> Json:
        programs = [each._asdict() for each in self.programs]
        return {"programs": programs, "seconds": round(self.seconds, 2), "meaning": MEANING}


def sweep(owners: Iterable[Owner]) -> Sweep:
    at, processes = time.monotonic(), read_processes()
    return Sweep(at, processes, with_members(owners, processes))


def measure(owners: Iterable[Owner], seconds: float) -> Shares:
    """It takes that long."""
    before = sweep(owners)
    time.sleep(seconds)
    return shares_between(before, sweep(before.owners.values()))


def shares_between(before: Sweep, after: Sweep) -> Shares:
    owners = {**before.owners, **after.owners}
    owner_of = {m: pid for each in (before, after) for pid, o in each.owners.items() for m in o.members}

    def run_of(process: Process | None) -> int | None:
        return owner_of.get((process.pid, process.started)) if process else None

    seconds: dict[int | str, float] = defaultdict(float)  # by an owner's id, or a program's name
    for used in time_used(before.processes, after.processes):
        run = run_of(used.process)
        seconds[run or program_name(used.process, after.processes)] += used.own_seconds
        if used.reaped_seconds:
            run = run or run_of(likely_child(used))
            seconds[run or name_of_children(used, before.processes, after.processes)] += used.reaped_seconds

    def share(key: int | str) -> ProgramShare:
        percent = round(100 * seconds[key] / (after.at - before.at), 1)
        if isinstance(key, str):
            return ProgramShare(key, percent)
        return ProgramShare(owners[key].name, percent, owners[key].agent, owners[key].project)

    busiest = map(share, sorted(seconds, key=lambda key: -seconds[key])[:_MOST_PROGRAMS])
    return Shares(tuple(each for each in busiest if each.cpu_percent), after.at - before.at)
