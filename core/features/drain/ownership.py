"""Which processes belong to which agent's run."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ...engine.menu import NAME_LENGTH
from ...formats.text import one_line
from .naming import ADOPTERS
from .processes import Process, Processes, parent_in, starting_agent

_NEVER_FOUND = -1  # no later process with its id has this start


class Owner(NamedTuple):
    """An agent's process, which may have ended, and all that it is known to have started."""

    pid: int
    agent: str
    title: str
    project: str
    started: float | None = None  # as `Process.started`, from the first sweep that finds it
    members: tuple[tuple[int, float], ...] = ()  # each one's id and start

    @property
    def name(self) -> str:
        project = one_line(self.project, NAME_LENGTH)
        return one_line(self.title, NAME_LENGTH) + (f" in {project}" if project else "")


def revived_owner(saved: Any) -> Owner:
    """From its JSON."""
    pid, agent, title, project, started, members = saved
    known = tuple((int(member), float(start)) for member, start in members)
    return Owner(int(pid), str(agent), str(title), str(project), started and float(started), known)


def with_members(owners: Iterable[Owner], processes: Processes) -> dict[int, Owner]:
    """The owners by id, each with its members in this sweep. An agent inside another keeps its own."""
    known = {owner.pid: _with_start(owner, processes) for owner in owners}
    if not known:
        return {}
    children: dict[int, list[Process]] = defaultdict(list)
    orphans: list[Process] = []
    for process in processes.values():
        if parent := parent_in(processes, process):
            children[parent.pid].append(process)
        if not parent or parent.pid == 1 or parent.name in ADOPTERS:
            orphans.append(process)
    owner_of: dict[int, int] = {}

    def claim(heads: Mapping[int, int]) -> None:
        """Those that are still free, each with all below it."""
        waiting = [pid for pid in heads if pid in processes and pid not in owner_of]
        owner_of.update((pid, heads[pid]) for pid in waiting)
        for pid in waiting:
            below = [child.pid for child in children[pid] if child.pid not in owner_of]
            owner_of.update(dict.fromkeys(below, owner_of[pid]))
            waiting.extend(below)

    def is_not_replaced(pid: int, started: float | None) -> bool:
        return pid not in processes or processes[pid].started == started

    agents = {pid: pid for pid, owner in known.items() if is_not_replaced(pid, owner.started)}
    earlier = {pid: o.pid for o in known.values() for pid, start in o.members if is_not_replaced(pid, start)}
    claim(agents)
    claim(earlier)
    # One that lost its parent between two sweeps still has its process group, or its environment.
    leaders, oldest = earlier | agents | owner_of, min(owner.started or 0 for owner in known.values())
    claim(
        {
            orphan.pid: pid
            for orphan in orphans
            if orphan.pid not in owner_of and orphan.started >= oldest
            if (pid := leaders.get(orphan.group) or agents.get(starting_agent(orphan.pid) or 0))
            if orphan.started >= (known[pid].started or 0)
        }
    )
    members: dict[int, list[tuple[int, float]]] = defaultdict(list)
    for pid, owner_pid in owner_of.items():
        members[owner_pid].append((pid, processes[pid].started))
    return {pid: owner._replace(members=tuple(members[pid])) for pid, owner in known.items()}


def _with_start(owner: Owner, processes: Processes) -> Owner:
    process = processes.get(owner.pid)
    started = process.started if process else _NEVER_FOUND
    return owner._replace(started=started) if owner.started is None else owner
