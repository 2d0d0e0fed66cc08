"""When a workspace is due for a scan: seldom enough that watching it costs a fixed share of a core."""

from typing import NamedTuple

from ...times import MINUTE


class ScanPace(NamedTuple):
    seconds_between: float
    share_of_core: float


_ON_MAINS = ScanPace(5 * MINUTE, 0.003)
_ON_BATTERY = ScanPace(30 * MINUTE, 0.0003)
_INACTIVE_SLOWDOWN = 4


def pace_for(*, on_battery: bool, active: bool, inactive_count: int) -> ScanPace:
    """All the inactive workspaces together get a quarter of the active one's share."""
    seconds, share = _ON_BATTERY if on_battery else _ON_MAINS
    if active:
        return ScanPace(seconds, share)
    return ScanPace(seconds * _INACTIVE_SLOWDOWN, share / _INACTIVE_SLOWDOWN / inactive_count)


class ScanAccount:
    """The processor time that one workspace's scans have spent and time has not yet paid back."""

    _scanned_at: float | None = None
    _settled_at = _owed_seconds = 0.0

    def charge(self, now: float, cpu_seconds: float) -> None:
        self._scanned_at = now
        self._owed_seconds += cpu_seconds

    def is_due(self, now: float, pace: ScanPace, *, wanted_early: bool) -> bool:
        """After a pulse a scan may come early, on credit: the next regular one then comes later."""
        repaid = max(0.0, now - self._settled_at) * pace.share_of_core
        self._settled_at, self._owed_seconds = now, max(0.0, self._owed_seconds - repaid)
        if self._scanned_at is None:
            return True
        if wanted_early:
            return self._owed_seconds <= pace.seconds_between * pace.share_of_core
        return self._owed_seconds == 0 and abs(now - self._scanned_at) >= pace.seconds_between
