"""Keeps each notification that is owed until the desktop has taken it, and times the tries."""

from collections.abc import Callable
from typing import NamedTuple

from ..beliefs.moment import Moment
from .alerts import Alert, Details

# At login the notification service can come up after the tray, so the first tries follow closely.
_FIRST_PAUSES_SECONDS = (2, 4, 8, 15, 15, 15, 15, 15)
_LATER_PAUSE_SECONDS = 45  # just under the minute's tick, which a later try then joins


class Owed(NamedTuple):
    """A notification that waits for quiet to end, for the desktop's answer, or for its next try."""

    alert: Alert
    details: Details
    causes: tuple[str, ...]
    since: float  # by the calendar
    is_sent: bool = False  # the desktop's answer is awaited
    failures: int = 0
    retry_at: float = 0  # in steady time

    @property
    def key(self) -> tuple[str, ...]:
        return self.alert.rule_id, *self.alert.identity(self.details)

    def is_ready(self, now: Moment) -> bool:
        return not self.is_sent and self.retry_at <= now.steady


class Outbox:
    def __init__(self) -> None:
        self._owed: dict[tuple[str, ...], Owed] = {}

    def all(self) -> list[Owed]:
        return list(self._owed.values())

    def put(self, owed: Owed) -> Owed:
        """Keep it in place of any earlier one about the same thing."""
        self._owed[owed.key] = owed
        return owed

    def remove(self, owed: Owed) -> None:
        """Forget it, unless a newer one has taken its place."""
        if self._owed.get(owed.key) is owed:
            del self._owed[owed.key]

    def remove_unless(self, is_wanted: Callable[[Owed], bool]) -> list[Owed]:
        """Forget and return those that are no longer wanted. One that is sent stays until its answer."""
        unwanted = [each for each in self.all() if not (each.is_sent or is_wanted(each))]
        for each in unwanted:
            self.remove(each)
        return unwanted

    def try_later(self, owed: Owed, now: Moment) -> None:
        if self._owed.get(owed.key) is owed:
            failed = owed._replace(is_sent=False, failures=owed.failures + 1)
            pause = _LATER_PAUSE_SECONDS
            if _is_pressing(failed):
                pause = _FIRST_PAUSES_SECONDS[: failed.failures][-1]
            self.put(failed._replace(retry_at=now.steady + pause))

    def seconds_until_due(self, now: Moment) -> float | None:
        """Return how soon a try needs a tick of its own, or `None` if none does."""
        pressing = (each for each in self.all() if _is_pressing(each) and not each.is_sent)
        return min((each.retry_at - now.steady for each in pressing if not each.is_ready(now)), default=None)


def _is_pressing(owed: Owed) -> bool:
    return owed.alert.vital or owed.failures <= len(_FIRST_PAUSES_SECONDS)
