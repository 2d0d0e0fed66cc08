"""Decides when the tray reads which processes, and finds runaways among those of the agents.

A runaway is an agent, or something that it left behind, that keeps a core busy long after its turn. A sweep
of all processes costs as much as half a minute of the idle tray, so one runs only for a reason. In between,
only the known processes of agents are read. All times are waking times, so sleep counts for nothing.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import msgspec

from ...beliefs.moment import Moment
from ...engine.view import NAME_LENGTH, Json
from ...formats.text import one_line
from ...formats.times import MINUTE, local_day, span_in_words
from .processes import Identity, Process, Processes, children_of, read_processes, time_used
from .shares import Owner, Shares, Sweep, shares_between, sweep

_RUNAWAY_SECONDS = 10 * MINUTE
_BUSY_SHARE = 0.6  # This is a share of one core.
_CROWDED_SHARE = 0.1  # On a loaded machine, a process that spins gets little time but is never found asleep.
# An agent's processes are read often for this long after its turn, and seldom from then on.
_CLOSE_WATCH_SECONDS, _OFTEN_SECONDS, _SELDOM_SECONDS = 15 * MINUTE, 20, 5 * MINUTE
# A second sweep runs this long after a turn, so that what it finds can be judged before the watch relaxes.
_SECOND_SWEEP_SECONDS = _CLOSE_WATCH_SECONDS - _RUNAWAY_SECONDS - MINUTE
_SWEEP_SECONDS = 170  # This makes it every third minute.
_SHORTEST_SPAN_SECONDS = 0.4  # Shares over less would be too coarse, because the kernel counts in hundredths.
_RECENT_SECONDS = 5 * MINUTE


class ListedAgent(NamedTuple):
    """An agent's process whose run is in the list of runs."""

    owner: Owner
    run_id: str
    turn_ended_at: float | None
    is_at_work: bool  # Before its first turn, it is not at work although no turn has ended.


class Runaway(NamedTuple):
    owner: Owner
    run_id: str  # It is empty once the run has left the list.
    busiest: Process
    cpu_percent: float
    seconds: float
    is_news: bool  # The user had not been warned of this process when it ran away.

    def in_words(self) -> str:
        pid, span = self.busiest.pid, span_in_words(self.seconds)
        who = f"{one_line(self.busiest.name, NAME_LENGTH)} (process {pid}), left behind by {self.owner.name},"
        if pid == self.owner.pid:
            who = f"{self.owner.name} (process {pid})"
        return f"{who} has used {self.cpu_percent:.0f}% of a core for {span}, though the turn has ended."

    def as_json(self) -> Json:
        owner, busiest = self.owner, self.busiest
        who = {"agent": owner.agent, "project": owner.project, "pid": busiest.pid, "name": busiest.name}
        use = {"cpu_percent": round(self.cpu_percent, 1), "minutes": int(self.seconds // MINUTE)}
        return {**who, **use, "text": self.in_words()}


class DrainState(NamedTuple):
    shares: Shares | None = None  # These are the latest, for as long as they are recent.
    owners: tuple[Owner, ...] = ()
    runaways: tuple[Runaway, ...] = ()
    is_measuring: bool = False  # Newer shares will be there in a moment.
    on_battery: Shares | None = None  # These were measured just now, and wholly on battery.


class RunWatch(msgspec.Struct):
    """Follows the processes of one agent, and judges after each turn whether they are a runaway."""

    owner: Owner
    changed_at: float  # This is when its run last changed.
    warned_of: frozenset[Identity] = frozenset()
    listed: ListedAgent | None = None
    runaway: Runaway | None = None
    _reading: Processes | None = None
    _read_at: float = 0
    _busy_since: float | None = None
    _busy_seconds: float = 0

    @property
    def has_ended(self) -> bool:
        return not self.listed or self.listed.turn_ended_at is not None

    @property
    def needs_sweeps(self) -> bool:
        """Tell whether the agent may be starting processes, which a reading by id would miss."""
        is_suspect = self._busy_since is not None and not self.runaway
        return self.listed is not None and (self.listed.is_at_work or is_suspect)

    def follow(self, listed: ListedAgent | None, now: float) -> bool:
        """Take in the run's present state. Return whether it is new or has ended, which calls for a sweep."""
        before, self.listed = self.listed, listed
        if listed == before:
            return False
        self.changed_at = now
        if listed:
            # If the run was off the list in between, another process may have its id by now.
            started = self.owner.started if before else None
            self.owner = listed.owner._replace(started=started, members=self.owner.members)
            if not self.has_ended or (before and before.turn_ended_at != listed.turn_ended_at):
                self._reading = self._busy_since = self.runaway = None
        return self.has_ended or not before

    def is_over(self, now: float) -> bool:
        """Tell whether the run has left the list, and has left nothing behind that is worth watching."""
        return not self.listed and not (self.owner.members and self._is_watched_closely(now))

    def is_due(self, now: float) -> bool:
        """Tell whether the turn has ended and its processes are to be read again."""
        rest = _OFTEN_SECONDS if self._is_watched_closely(now) else _SELDOM_SECONDS
        return self.has_ended and (self._reading is None or now - self._read_at >= rest)

    def read_by_id(self) -> Processes:
        """Read the known processes. A run that has left the list gets no sweeps, so add their children."""
        known = dict(self.owner.members)
        members = {pid: each for pid, each in read_processes(known).items() if each.started == known[pid]}
        newest: Processes = {} if self.listed else members
        while newest := read_processes({new for pid in newest for new in children_of(pid)} - members.keys()):
            members |= newest
        self.owner = self.owner._replace(members=tuple(each.identity for each in members.values()))
        return members

    def judge(self, reading: Processes, now: float) -> None:
        """Compare a reading of the agent's processes with the last one, and set or clear `runaway`."""
        before, seconds = self._reading, now - self._read_at
        self._reading, self._read_at = reading, now
        if before is None:
            return
        used = list(time_used(before, reading))
        total = sum(each.seconds for each in used)
        never_rests = all(any(each.is_running for each in read.values()) for read in (before, reading))
        if total < (_CROWDED_SHARE if never_rests else _BUSY_SHARE) * seconds:
            self._busy_since = self.runaway = None
            return
        if self._busy_since is None:
            # After a long gap, the work may have begun well after the last reading.
            self._busy_since = now - (seconds if seconds < _SELDOM_SECONDS else min(seconds, total))
            self._busy_seconds = 0
        self._busy_seconds += total
        if (span := now - self._busy_since) >= _RUNAWAY_SECONDS:
            busiest = max(used, key=lambda each: each.seconds)
            is_news = self.runaway.is_news if self.runaway else busiest.identity not in self.warned_of
            run_id, percent = self.listed.run_id if self.listed else "", 100 * self._busy_seconds / span
            self.runaway = Runaway(self.owner, run_id, busiest, percent, span, is_news)
            self.warned_of |= {busiest.identity}

    def _is_watched_closely(self, now: float) -> bool:
        return self._busy_since is not None or now - self.changed_at < _CLOSE_WATCH_SECONDS


class ProcessMonitor:
    """Holds the watches and the latest shares. Only the sensors' thread calls `look`."""

    def __init__(self) -> None:
        self._watches: dict[int, RunWatch] = {}
        self._last: tuple[Sweep, Moment] | None = None  # The next shares are measured from this sweep.
        self._shares: Shares | None = None
        self._swept_at = self._on_mains_at = -math.inf
        self._on_battery: Shares | None = None

    def look(
        self, now: Moment, agents: Mapping[int, ListedAgent], *, on_battery: bool, busy: bool, asked: bool
    ) -> DrainState:
        """Read whatever is due. `busy` says that the processor is at work on battery."""
        self._on_battery = None
        if not on_battery:
            self._on_mains_at = now.awake
        if self._last and not _is_recent(then := self._last[1], now):
            self._shares = None
            # Processes keep their own counts, so an old sweep still serves the total of its day on battery.
            if then.awake <= self._on_mains_at or local_day(then.wall) != local_day(now.wall):
                self._last = None
        watches = {pid: RunWatch(each.owner, now.awake) for pid, each in agents.items()} | self._watches
        changed = [watch.follow(agents.get(pid), now.awake) for pid, watch in watches.items()]
        swept = None
        if asked or any(changed) or self._is_time_to_sweep(watches, now.awake, busy):
            swept = self._sweep(watches, now)
        for watch in watches.values():
            if watch.is_due(now.awake):
                members = swept and {pid: swept.processes[pid] for pid, _ in watch.owner.members}
                watch.judge(watch.read_by_id() if members is None else members, now.awake)
        self._watches = {pid: watch for pid, watch in watches.items() if not watch.is_over(now.awake)}
        owners = tuple(watch.owner for watch in self._watches.values())
        runaways = tuple(watch.runaway for watch in self._watches.values() if watch.runaway)
        return DrainState(self._shares, owners, runaways, on_battery=self._on_battery)

    def _is_time_to_sweep(self, watches: Mapping[int, RunWatch], now: float, busy: bool) -> bool:
        if now - self._swept_at >= _SWEEP_SECONDS and (busy or any(w.needs_sweeps for w in watches.values())):
            return True
        ended = (watch for watch in watches.values() if watch.listed and watch.has_ended)
        return any(self._swept_at < watch.changed_at + _SECOND_SWEEP_SECONDS <= now for watch in ended)

    def _sweep(self, watches: Mapping[int, RunWatch], now: Moment) -> Sweep:
        """Read every process, and bring the owners and the shares up to date."""
        swept, self._swept_at = sweep(watch.owner for watch in watches.values()), now.awake
        for pid, watch in watches.items():
            watch.owner = swept.owners[pid]
        before, then = self._last = self._last or (swept, now)
        if swept.at - before.at >= _SHORTEST_SPAN_SECONDS:
            shares, self._last = shares_between(before, swept), (swept, now)
            self._shares = shares if _is_recent(then, now) else None
            self._on_battery = shares if then.awake > self._on_mains_at else None
        return swept


def _is_recent(then: Moment, now: Moment) -> bool:
    """Tell whether shares that were measured from `then` still describe the present."""
    return now.steady - then.steady < _RECENT_SECONDS and not now.slept_since(then)
