"""Follows agents' usage limits from the percentages that they report, and forecasts when one runs out."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Annotated, NamedTuple

import msgspec

from ...agents.adapter import agent_title
from ...agents.reports import LimitReport, Usage
from ...beliefs.notable import NotableEvent
from ...engine.view import Json, figures, joined
from ...formats.times import DAY, HOUR, MINUTE, iso_or_none, local_clock
from ...store.database import Store

NEAR = 0.8
CAME_NEAR, WAS_RESET = "an agent neared its limit", "an agent's limit was reset"  # Notable events.

_STATE_KEY = "agent_limits"
_MOST_LIMITS = 32
_UNITS = (("day", DAY), ("hour", HOUR), ("minute", MINUTE))
_LIKELY_CAUSE = 0.9  # From this share, a limit is taken for the one that ended a turn.
_SAME_RESET_SECONDS = 5 * MINUTE  # Reports of one window's end differ a little.
# The pace is measured over these shares of a window: at most an hour of five, and at least five minutes.
_PACE_SPAN, _SHORTEST_PACE_SPAN = 1 / 5, 1 / 60


class Limit(NamedTuple):
    """The current window of one limit, which all the runs of an account share. It is stored by position."""

    agent: str
    minutes: float
    resets_at: float | None
    rises: Annotated[list[tuple[float, float]], msgspec.Meta(min_length=1)]  # When each share was reached.
    refused: bool = False  # It has ended a turn. The last report before that is seldom of 100%.
    account: str = ""  # The folder of the agent's settings, unless that is the usual one.

    @property
    def used(self) -> float:
        return self.rises[-1][1]

    @property
    def hit(self) -> bool:
        return self.refused or self.used >= 1

    @property
    def ends(self) -> float:
        return self.resets_at or self.rises[-1][0] + self.minutes * MINUTE

    @property
    def title(self) -> str:
        return agent_title(self.agent) + (f" ({self.account})" if self.account else "")

    @property
    def name(self) -> str:
        seconds = self.minutes * MINUTE
        word, unit = next((each for each in _UNITS if seconds >= each[1]), _UNITS[-1])
        return "weekly limit" if round(seconds / DAY) == 7 else f"{seconds / unit:.0f}-{word} limit"

    @property
    def use_in_words(self) -> str:
        return f"{self.name} {'reached' if self.hit else f'{self.used:.0%}'}"

    def in_words(self, now: float) -> str:
        gone_at = self.gone_at(now)
        pace = f"at this pace gone by {local_clock(gone_at, now)}" if gone_at else None
        resets = f"resets {local_clock(self.resets_at, now)}" if self.resets_at else None
        return joined(self.use_in_words, pace, resets)

    def as_json(self, now: float) -> Json:
        named = {key: getattr(self, key) for key in ("agent", "minutes", "used", "hit", "account", "name")}
        times = {"resets_at": iso_or_none(self.resets_at), "gone_at": iso_or_none(self.gone_at(now))}
        return figures(named) | times | {"text": self.in_words(now)}

    def gone_at(self, now: float) -> float | None:
        """Return when the limit will be used up at the recent pace, if that is before it resets."""
        length = self.minutes * MINUTE
        start = now - length * _PACE_SPAN
        earlier = [used for time, used in self.rises if time <= start]
        then, used_then = (start, earlier[-1]) if earlier else self.rises[0]
        # With too few reports, count from the window's start, when nothing was used.
        if now - then < length * _SHORTEST_PACE_SPAN and self.resets_at:
            then, used_then = self.resets_at - length, 0
        if now - then < length * _SHORTEST_PACE_SPAN or self.hit or self.used <= used_then:
            return None
        gone_at = now + (1 - self.used) * (now - then) / (self.used - used_then)
        return gone_at if gone_at < self.ends else None


Limits = dict[tuple[str, str, float], Limit]  # By agent, account and length.
# A limit of which the user has been warned: its title and name, when it ends, and whether it was hit.
Warned = tuple[str, str, float, bool]


def report_limit(limits: Limits, usage: Usage, report: LimitReport, *, is_fresh: bool = False) -> None:
    """Note a reported share. Within a window it never falls, since an idle session repeats old ones.

    A fresh report of an earlier window that is still open means that the user has changed accounts.
    """
    minutes, used, resets = report
    # A reset that cannot belong to this window is ignored.
    if resets and not usage.time - DAY < resets < usage.time + minutes * MINUTE + DAY:
        resets = None
    known = limits.get(key := (usage.agent, usage.account, minutes))
    # The report is of a later window, the known one or an earlier one. With no reset, a fall means a new one.
    if known and known.resets_at and resets:
        later_by = resets - known.resets_at
        later_by = abs(later_by) if is_fresh and known.rises[-1][0] <= usage.time < resets else later_by
    else:
        later_by = 0 if known and known.resets_at == resets and used >= known.used else DAY
    if known is None or later_by > _SAME_RESET_SECONDS:
        limits[key] = Limit(usage.agent, minutes, resets, [(usage.time, used)], account=usage.account)
    elif later_by >= -_SAME_RESET_SECONDS and used > known.used:
        limits[key] = known._replace(rises=[*known.rises, (usage.time, used)][-100:])


def note_refusal(limits: Limits, agent: str, account: str, time: float) -> None:
    """Count the account's fullest current limit as hit, after a limit has ended a turn."""
    own = (limit for key, limit in limits.items() if key[:2] == (agent, account) and time < limit.ends)
    fullest = max(own, key=lambda limit: limit.used, default=None)
    if fullest and fullest.used >= _LIKELY_CAUSE:
        limits[agent, account, fullest.minutes] = fullest._replace(refused=True)


def limit_news(warned: list[Warned], limits: Sequence[Limit], now: float) -> Iterator[NotableEvent]:
    """Yield an event when a limit comes near, and at its reset if it was hit. This updates `warned`."""
    current = {(limit.title, limit.name): limit for limit in limits}
    lasting: dict[tuple[str, str], Warned] = {}
    for title, name, ends, hit in warned:
        key = title, name
        has_reset_early = key in current and current[key].used < NEAR
        if now < ends and not has_reset_early:
            lasting[key] = title, name, ends, hit
        elif hit and now - ends < HOUR:  # An older reset is no news.
            yield NotableEvent(WAS_RESET, f"{title}'s {name} has reset.", key)
    for key, limit in current.items():
        if limit.used >= NEAR:
            if key not in lasting:
                yield NotableEvent(CAME_NEAR, f"{limit.title} reported: {limit.in_words(now)}.", key)
            lasting[key] = *key, limit.ends, limit.hit and limit.resets_at is not None
    warned[:] = lasting.values()


def load_limits(store: Store) -> Limits:
    with suppress(ValueError):
        stored = msgspec.convert(store.load_state(_STATE_KEY), list[Limit])
        return {(each.agent, each.account, each.minutes): each for each in stored}
    return {}


def save_limits(store: Store, limits: Limits) -> None:
    if limits:
        store.save_state(_STATE_KEY, sorted(limits.values(), key=lambda each: each.ends)[-_MOST_LIMITS:])
