"""One agent's processes once its turn has ended: whether they go on keeping a core busy."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ...formats.times import MINUTE
from .ownership import Owner, revived_owner
from .processes import Process, Processes, children_of, read_processes
from .usage import time_used

RUNAWAY_SECONDS = 10 * MINUTE
WATCH_SECONDS = 15 * MINUTE
_BUSY_SHARE = 0.6  # of a core
_CROWDED_SHARE = 0.1  # on a loaded machine one that spins gets little, but is never found asleep
_SHORTEST_SECONDS = 20
_RESTING_SECONDS = 5 * MINUTE  # between readings, for a run that stays open after the quarter of an hour


class ListedAgent(NamedTuple):
    owner: Owner
    run_id: str
    turn_ended_at: float | None
    is_at_work: bool  # one that has had no turn yet is neither


class Runaway(NamedTuple):
    owner: Owner
    run_id: str  # empty once the run has left the list
    pid: int  # of its busiest process
    program: str
    cpu_percent: float
    seconds: float
    found_at: float | None  # `None` if it is one that was found before


class RunWatch:
    """Its times are waking times, so a night's sleep is not ten busy minutes."""

    def __init__(self, owner: Owner, now: float) -> None:
        self.owner = owner
        self.listed: ListedAgent | None = None
        self.runaway: Runaway | None = None
        self._has_run_away = False  # since its turn ended
        self._culprits: set[tuple[int, float]] = set()  # those already warned of, in any turn
        self.changed_at = self._read_at = now
        self._read: Processes | None = None
        self._busy_since: float | None = None
        self._busy_seconds = 0.0

    @property
    def has_ended(self) -> bool:
        return not self.listed or self.listed.turn_ended_at is not None

    @property
    def is_active(self) -> bool:
        """Then it may be starting processes that a reading by id would miss."""
        is_suspect = self._busy_since is not None and not self._has_run_away
        return self.listed is not None and (self.listed.is_at_work or is_suspect)

    def follow(self, listed: ListedAgent | None, now: float) -> bool:
        """Whether its processes must be looked for: it is new, or its turn or its session has ended."""
        before, self.listed = self.listed, listed
        if listed == before:
            return False
        self.changed_at = now
        if listed and before:
            self.owner = listed.owner._replace(started=self.owner.started, members=self.owner.members)
        elif listed:  # another process may have its id by now
            self.owner = listed.owner._replace(members=self.owner.members)
        if listed and (not self.has_ended or (before and before.turn_ended_at != listed.turn_ended_at)):
            self._read = self._busy_since = self.runaway = None
            self._has_run_away = False
        return self.has_ended or not before

    def is_over(self, now: float) -> bool:
        return not self.listed and not (self.owner.members and self._is_watched_closely(now))

    def is_due(self, now: float) -> bool:
        rest = _SHORTEST_SECONDS if self._is_watched_closely(now) else _RESTING_SECONDS
        return self.has_ended and (self._read is None or now - self._read_at >= rest)

    def read_by_id(self) -> Processes:
        """No sweep runs for a run that has left the list, so its processes are asked for their children."""
        found = read_processes(pid for pid, _ in self.owner.members)
        members = {
            pid: found[pid] for pid, at in self.owner.members if pid in found and found[pid].started == at
        }
        newest: Processes = {} if self.listed else members
        while newest := read_processes(
            {child for pid in newest for child in children_of(pid)} - members.keys()
        ):
            members |= newest
        self.owner = self.owner._replace(members=tuple((pid, each.started) for pid, each in members.items()))
        return members

    def take(self, members: Processes, now: float) -> None:
        before, seconds = self._read, now - self._read_at
        self._read, self._read_at = members, now
        if before is None:
            return
        used = {each.process: each.own_seconds + each.reaped_seconds for each in time_used(before, members)}
        total = sum(used.values())
        never_rests = all(any(each.is_running for each in read.values()) for read in (before, members))
        if total < (_CROWDED_SHARE if never_rests else _BUSY_SHARE) * seconds:
            self._busy_since = self.runaway = None
            return
        if self._busy_since is None:
            is_recent = seconds < _RESTING_SECONDS  # else it may have begun long after the last reading
            self._busy_since, self._busy_seconds = now - (seconds if is_recent else min(seconds, total)), 0
        self._busy_seconds += total
        if now - self._busy_since >= RUNAWAY_SECONDS:
            self._name_runaway(max(used, key=lambda each: used[each]), now - self._busy_since)

    def saved(self) -> Sequence[object]:
        return [self.owner, list(self._culprits.copy())]

    @classmethod
    def restored(cls, saved: Any, now: float) -> "RunWatch":
        owner, culprits = saved
        watch = cls(revived_owner(owner), now)
        watch._culprits = {(int(pid), float(started)) for pid, started in culprits}
        return watch

    def _is_watched_closely(self, now: float) -> bool:
        return self._busy_since is not None or now - self.changed_at < WATCH_SECONDS

    def _name_runaway(self, busiest: Process, seconds: float) -> None:
        run_id, percent = self.listed.run_id if self.listed else "", 100 * self._busy_seconds / seconds
        identity = (busiest.pid, busiest.started)
        is_news = not self._has_run_away and identity not in self._culprits
        found_at = self._read_at if is_news else self.runaway.found_at if self.runaway else None
        self.runaway = Runaway(self.owner, run_id, busiest.pid, busiest.name, percent, seconds, found_at)
        self._has_run_away = True
        self._culprits.add(identity)
