"""Notifies the user once when an agent nears a usage limit, and at its reset if it was hit."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...beliefs.notable import NotableEvent
from ...engine.alerts import Alert, Details, Notice
from ...engine.snapshot import Snapshot
from ...formats.text import one_line
from ...formats.times import HOUR, MINUTE
from ...store.settings import Setting
from .limits import NEAR, Limit
from .runs import AgentsState

_NEAR, _RESET = "an agent neared its limit", "an agent's limit was reset"
_RESET_IS_NEWS_SECONDS = HOUR

SWITCH = Setting(
    "alerts.agent_limits",
    True,
    "An agent has used 80% of a usage limit, or a limit that it hit has reset.",
    "An agent nears its limit",
    "Alerts",
)


class Warned(NamedTuple):
    """A limit of which the user has been warned."""

    title: str
    name: str
    ends: float
    hit: bool


class LimitWarnings:
    def __init__(self) -> None:
        self.warned: list[Warned] = []

    @property
    def due_at(self) -> float | None:
        return min((each.ends for each in self.warned if each.hit), default=None)

    def update(self, limits: Sequence[Limit], now: float) -> Iterator[NotableEvent]:
        """Yield an event for each limit that has reset, and for each that has come near."""
        warned = {(each.title, each.name): each for each in self.warned}
        current = {(limit.title, limit.name): limit for limit in limits}
        for key, each in list(warned.items()):
            if now >= each.ends or (key in current and current[key].used < NEAR):  # It may reset early.
                del warned[key]
                if each.hit and now - each.ends < _RESET_IS_NEWS_SECONDS:
                    yield NotableEvent(_RESET, f"{each.title}'s {each.name} has reset.", key)
        for key, limit in current.items():
            if limit.used >= NEAR:
                if key not in warned:
                    yield NotableEvent(_NEAR, f"{limit.title} reported: {limit.in_words(now)}.", key)
                ends = limit.resets_at or now + limit.minutes * MINUTE
                warned[key] = Warned(*key, ends, limit.hit and limit.resets_at is not None)
        self.warned = list(warned.values())


def _near(snapshot: Snapshot) -> list[Limit]:
    near = (limit for limit in snapshot.of(AgentsState).limits if limit.used >= NEAR)
    return sorted(near, key=lambda limit: -limit.used)


def _is_near(snapshot: Snapshot, details: Details) -> bool:
    return any((each.title, each.name) == details for each in _near(snapshot))


def _near_notice(snapshot: Snapshot, details: Details) -> Notice:
    """Name every limit that is near, because this notification replaces the last one."""
    near = _near(snapshot)
    own = [limit for limit in near if limit.title == details[0]]
    lines = [limit.in_words(snapshot.now) for limit in own]
    lines += (f"{limit.title}: {limit.in_words(snapshot.now)}" for limit in near if limit not in own)
    how = "has reached" if any(limit.hit for limit in own) else "is near"
    return Notice(f"{one_line(details[0])} {how} its limit", "\n".join(lines))


def _reset_notice(_: Snapshot, details: Details) -> Notice:
    return Notice(f"{one_line(details[0])}'s limit has reset", f"Its {details[1]} starts afresh.")


PARTS = (
    SWITCH,
    Alert(
        "say_limit_near",
        "say that an agent is near its limit",
        notice=_near_notice,
        switch=SWITCH,
        occasion=_NEAR,
        stands=_is_near,
    ),
    Alert(
        "say_limit_reset",
        "say that a limit has reset",
        notice=_reset_notice,
        switch=SWITCH,
        occasion=_RESET,
        owed_while=lambda snapshot, details: not _is_near(snapshot, details),
        owed_seconds=12 * HOUR,  # long enough to outlast a night's quiet hours
    ),
)
