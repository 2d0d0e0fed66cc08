"""Step 5: the one place that decides whether anything happens."""

import time
from operator import attrgetter
from typing import Any, NamedTuple

from ..store.settings_rules import quiet_minutes
from ..times import ago_in_words, local_clock
from .conditions import Facts
from .plans import Details, Notice, Plan

_URGENT = 0.9


class Impulse(NamedTuple):
    """How pressing something is, from 0 to 1. It orders intentions, and is no permission."""

    urgency: float = 0.3


class Intention(NamedTuple):
    """Proposes one named action. It is no permission either."""

    plan: Plan
    impulse: Impulse
    details: Details = ()
    causes: tuple[str, ...] = ()


class Decision(NamedTuple):
    intention: Intention
    granted: bool
    reason: str
    notice: Notice | None = None
    postponed: bool = False  # it is weighed again when Pause and quiet hours are over

    @property
    def urgent(self) -> bool:
        return self.intention.plan.vital and self.intention.impulse.urgency >= _URGENT


def impulse_for(plan: Plan, facts: Facts) -> Impulse:
    if plan.episode != "discharge" or facts.charge is None:
        return Impulse()
    return Impulse(max(1 - facts.charge / 100, _URGENT if plan.vital else 0))


def quiet_reason(facts: Facts) -> str | None:
    if facts.now < facts.paused_until:
        return f"notifications are paused until {local_clock(facts.paused_until, facts.now)}"
    if span := quiet_minutes(facts.settings.alerts.quiet_hours):
        local = time.localtime(facts.now)
        start, end = span
        if (local.tm_hour * 60 + local.tm_min - start) % 1440 < ((end - start) % 1440 or end - start):
            return f"these are quiet hours ({facts.settings.alerts.quiet_hours})"
    return None


class Authority:
    """Weighs settings, what it has already said, Pause and quiet hours, in that order."""

    def __init__(self) -> None:
        self._done: dict[str, tuple[float, int | None]] = {}  # by action: when, and in which episode

    def decide(self, intention: Intention, facts: Facts) -> Decision:
        plan = intention.plan
        episode: int | None = getattr(facts.episodes, plan.episode) if plan.episode else None
        if refusal := self._refusal(plan, facts, episode):
            return Decision(intention, False, refusal)
        quiet = quiet_reason(facts) if plan.notice else None
        if quiet and not plan.vital:
            return Decision(intention, False, quiet, postponed=plan.waits_for_quiet_to_end)
        for action in filter(None, (plan.action, plan.also_covers)):
            self._done[action] = (facts.steady, episode)
        reason = f"{plan.switch} is on" if plan.switch else "nothing stood against it"
        if plan.episode:
            reason += f", and this is the first time in this {plan.episode}"
        if quiet:
            reason += f"; it is too important to hold back, although {quiet}"
        return Decision(
            intention, True, reason, plan.notice(facts, intention.details) if plan.notice else None
        )

    def saved(self) -> object:
        return self._done

    def restore(self, saved: Any) -> None:
        self._done = {action: (float(when), episode) for action, (when, episode) in saved.items()}

    def _refusal(self, plan: Plan, facts: Facts, episode: int | None) -> str | None:
        if plan.switch and not attrgetter(plan.switch)(facts.settings):
            return f"{plan.switch} is off in the settings"
        if plan.needs_mains and facts.draining:
            return "the battery is draining"
        if plan.action in self._done:
            when, done_in = self._done[plan.action]
            if episode is not None and episode == done_in:
                return f"it was already said in this {plan.episode}"
            if abs(facts.steady - when) < plan.rest_seconds:
                return f"it was last done {ago_in_words(facts.steady - when)}"
        return None
