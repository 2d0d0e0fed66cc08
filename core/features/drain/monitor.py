"""When the tray reads which processes. A sweep costs half of a quiet minute's work, so it needs a reason."""

from collections.abc import Mapping

from ...beliefs.moment import Moment
from ...formats.times import MINUTE
from .ownership import Owner
from .shares import Shares, Sweep, shares_between, sweep
from .state import DrainState
from .watch import RUNAWAY_SECONDS, WATCH_SECONDS, ListedAgent, RunWatch

_RECENT_SECONDS = 5 * MINUTE
_SWEEP_SECONDS = 170  # every third minute, while busy on battery or while an agent works
_SHORTEST_SECONDS = 0.4  # the kernel counts in hundredths
# What an agent starts this long after its turn can still be a runaway within the watch.
_LATE_SECONDS = WATCH_SECONDS - RUNAWAY_SECONDS - MINUTE


class ProcessMonitor:
    """It belongs to the sensors' thread."""

    def __init__(self) -> None:
        self.watches: Mapping[int, RunWatch] = {}  # replaced whole, so that another thread may read it
        self._last: tuple[Sweep, Moment] | None = None
        self._shares: Shares | None = None  # up to that sweep
        self._swept_at = float("-inf")

    def look(
        self, now: Moment, agents: Mapping[int, ListedAgent], *, busy_on_battery: bool, asked: bool
    ) -> DrainState:
        if self._last and not _is_recent(self._last[1], now):
            self._last = self._shares = None
        new = {
            pid: RunWatch(each.owner, now.awake) for pid, each in agents.items() if pid not in self.watches
        }
        watches = {**self.watches, **new}
        changed = [watch.follow(agents.get(pid), now.awake) for pid, watch in watches.items()]
        due = [watch for watch in watches.values() if watch.is_due(now.awake)]
        if asked or any(changed) or self._is_time_to_sweep(watches, now.awake, busy_on_battery):
            swept = sweep(watch.owner for watch in watches.values())
            for pid, watch in watches.items():
                watch.owner = swept.owners[pid]
            self._take(swept, now)
            for watch in due:
                watch.take({pid: swept.processes[pid] for pid, _ in watch.owner.members}, now.awake)
        else:
            for watch in due:
                watch.take(watch.read_by_id(), now.awake)
        self.watches = {pid: watch for pid, watch in watches.items() if not watch.is_over(now.awake)}
        runaways = tuple(watch.runaway for watch in self.watches.values() if watch.runaway)
        return DrainState(self._shares, self.owners(), runaways)

    def owners(self) -> tuple[Owner, ...]:
        return tuple(watch.owner for watch in self.watches.values())

    def _is_time_to_sweep(self, watches: Mapping[int, RunWatch], now: float, busy_on_battery: bool) -> bool:
        since = now - self._swept_at
        if since >= _SWEEP_SECONDS and (busy_on_battery or any(w.is_active for w in watches.values())):
            return True
        waits = (now - watch.changed_at for watch in watches.values() if watch.listed and watch.has_ended)
        return any(0 <= waited - _LATE_SECONDS < since for waited in waits)

    def _take(self, swept: Sweep, now: Moment) -> None:
        self._swept_at = now.awake
        if self._last:
            if swept.at - self._last[0].at < _SHORTEST_SECONDS:
                return
            self._shares = shares_between(self._last[0], swept)
        self._last = swept, now


def _is_recent(then: Moment, now: Moment) -> bool:
    return now.steady - then.steady < _RECENT_SECONDS and not now.slept_since(then)
