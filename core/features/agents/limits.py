"""Agents' usage limits as a second battery, from the percentages that they report."""

from collections.abc import Iterable
from typing import NamedTuple

from ...formats.times import DAY, HOUR, MINUTE, local_clock
from ...store.database import BAD_DATA_ERRORS, Store
from .catalogue import agent_title
from .spool_entries import LimitReport

NEAR = 0.8

_STATE_KEY = "agent_limits"
_MOST_WINDOWS = 16
_LIKELY_CAUSE = 0.9  # of a turn that a rate limit ended
_SAME_RESET_SECONDS = 5 * MINUTE  # reports of one window differ a little
# As shares of the window: an hour and five minutes, of five hours.
_PACE_SPAN, _SHORTEST_PACE_SPAN = 1 / 5, 1 / 60


class Limit(NamedTuple):
    """One window of one agent's account, which all its runs share."""

    agent: str
    minutes: float
    used: float
    resets_at: float | None
    gone_at: float | None  # at the present pace, if that is before the reset
    hit: bool

    @property
    def title(self) -> str:
        return agent_title(self.agent)

    @property
    def name(self) -> str:
        seconds = self.minutes * MINUTE
        if round(seconds / HOUR) == 7 * 24:
            return "weekly limit"
        unit, word = (DAY, "day") if seconds >= DAY else (HOUR, "hour") if seconds >= HOUR else (60, "minute")
        return f"{seconds / unit:.0f}-{word} limit"

    @property
    def use_in_words(self) -> str:
        return f"{self.name} {'reached' if self.hit else f'{self.used:.0%}'}"

    def in_words(self, now: float) -> str:
        parts = (
            self.use_in_words,
            f"at this pace gone by {local_clock(self.gone_at, now)}" if self.gone_at else "",
            f"resets {local_clock(self.resets_at, now)}" if self.resets_at else "",
        )
        return " · ".join(part for part in parts if part)


class _Window(NamedTuple):
    agent: str
    minutes: float
    resets: float | None
    rises: list[tuple[float, float]]  # when each higher share was first reported
    refused: bool = False

    @property
    def used(self) -> float:
        return self.rises[-1][1]

    @property
    def ends(self) -> float:
        return self.resets or self.rises[-1][0] + self.minutes * MINUTE


class Limits:
    def __init__(self, windows: Iterable[_Window] = ()) -> None:
        self._windows = {(window.agent, window.minutes): window for window in windows}

    def report(self, report: LimitReport) -> None:
        """A session that has rested repeats old figures, so within a window the share never falls."""
        time, agent, minutes, used, resets = report
        if resets and not time - DAY < resets < time + minutes * MINUTE + DAY:
            resets = None
        known = self._windows.get((agent, minutes))
        if known and known.resets and resets:
            later_by = resets - known.resets
        else:
            later_by = 0 if known and known.resets == resets and used >= known.used else DAY
        if known is None or later_by > _SAME_RESET_SECONDS:
            self._windows[agent, minutes] = _Window(agent, minutes, resets, [(time, used)])
        elif later_by >= -_SAME_RESET_SECONDS and used > known.used:
            rises = [*known.rises, (time, used)][-100:]
            self._windows[agent, minutes] = known._replace(rises=rises)

    def refuse(self, agent: str) -> None:
        """A rate limit ended a turn, and the last percentage before that is seldom 100."""
        own = (window for window in self._windows.values() if window.agent == agent)
        if (fullest := max(own, key=lambda each: each.used, default=None)) and fullest.used >= _LIKELY_CAUSE:
            self._windows[agent, fullest.minutes] = fullest._replace(refused=True)

    def at(self, now: float) -> tuple[Limit, ...]:
        return tuple(
            Limit(w.agent, w.minutes, w.used, w.resets, _gone_at(w, now), w.refused or w.used >= 1)
            for _, w in sorted(self._windows.items())
            if now < w.ends
        )

    def save(self, store: Store) -> None:
        if self._windows:
            store.save_state(
                _STATE_KEY, sorted(self._windows.values(), key=lambda w: w.ends)[-_MOST_WINDOWS:]
            )


def load_limits(store: Store) -> Limits:
    try:
        limits = Limits(_Window(*saved) for saved in store.load_state(_STATE_KEY) or ())
        limits.at(0)
    except BAD_DATA_ERRORS:
        return Limits()
    return limits


def _gone_at(window: _Window, now: float) -> float | None:
    length = window.minutes * MINUTE
    start = now - length * _PACE_SPAN
    earlier = [used for time, used in window.rises if time <= start]
    then, used_then = (start, earlier[-1]) if earlier else window.rises[0]
    if now - then < length * _SHORTEST_PACE_SPAN and window.resets:  # the window began empty
        then, used_then = window.resets - length, 0
    if now - then < length * _SHORTEST_PACE_SPAN or window.refused or not used_then < window.used < 1:
        return None
    gone_at = now + (1 - window.used) * (now - then) / (window.used - used_then)
    return gone_at if gone_at < window.ends else None
