"""When a workspace is due for a scan: seldom enough that watching it costs a fixed share of a core."""

from ...formats.times import MINUTE

# The seconds between two scans, and their share of a core.
_ON_MAINS = (5 * MINUTE, 0.003)
_ON_BATTERY = (30 * MINUTE, 0.0003)
_INACTIVE_SLOWDOWN = 4  # all the inactive workspaces together get a quarter of the active one's share


class ScanAccount:
    """The processor time that one workspace's scans have spent and time has not yet paid back."""

    wanted_early = False  # after a pulse a scan may come on credit: the next regular one then comes later
    _scanned_at: float | None = None
    _settled_at = _owed_seconds = 0.0

    def charge(self, now: float, cpu_seconds: float) -> None:
        self._scanned_at = now
        self._owed_seconds += cpu_seconds

    def is_due(self, now: float, *, on_battery: bool, active: bool, inactive_count: int) -> bool:
        seconds, share = _ON_BATTERY if on_battery else _ON_MAINS
        if not active:
            seconds, share = seconds * _INACTIVE_SLOWDOWN, share / _INACTIVE_SLOWDOWN / inactive_count
        repaid = max(0.0, now - self._settled_at) * share
        self._settled_at, self._owed_seconds = now, max(0.0, self._owed_seconds - repaid)
        if self._scanned_at is None:
            return True
        if self.wanted_early:
            return self._owed_seconds <= seconds * share
        return self._owed_seconds == 0 and abs(now - self._scanned_at) >= seconds
