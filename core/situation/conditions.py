"""The phrases of Tidelamp's own situation: when each holds, and how it is traced back to a reading."""

import time
from collections.abc import Callable
from typing import NamedTuple

from ..beliefs.notable import Beliefs, at_or_above, at_or_below
from ..beliefs.quantities import BATTERY, MAINS, QUANTITIES
from ..features.battery.episodes import Episodes
from ..features.battery.forecast import Forecast
from ..features.felt.felt import AWAY_BELOW
from ..store.settings import Settings

LOW = "charge low"
CRITICAL = "charge critical"
DRAINING = "draining"
ON_MAINS = "on mains"
WEAK_CHARGER = "plugged in but draining"
NEARLY_FULL = "nearly full"
HIGH_DRAIN = "drain unusually high"
CHARGED = "charge at the chosen level"
AWAY = "user away"

_MARGIN_POINTS = 3
_MARGIN_MINUTES = 10
_NEARLY_FULL_PERCENT = 97  # many batteries are let down to 95% on mains on purpose


class Facts(NamedTuple):
    """All that conditions, rules and the authority may look at."""

    now: float
    beliefs: Beliefs
    forecast: Forecast = Forecast()
    settings: Settings = Settings()
    episodes: Episodes = Episodes()
    paused_until: float = 0
    steady: float = 0  # for spans of time, which setting the clock must not change

    @property
    def charge(self) -> float | None:
        """As the menu shows it, so that "20%" on screen is never above a mark of 20."""
        percent = self.beliefs["charge"].number
        return None if percent is None else round(percent)

    @property
    def on_mains(self) -> bool | None:
        source = self.beliefs["power_source"].current
        return None if source is None else source == MAINS

    @property
    def draining(self) -> bool | None:
        source = self.beliefs["power_source"]
        claims = (source.current, *(conflict.value for conflict in source.conflicts))
        return None if source.current is None else BATTERY in claims


class Condition:
    def __init__(
        self,
        holds: Callable[[Facts, bool | None], bool | None],
        says: Callable[[Facts], str],
        rests_on: tuple[str, ...],
    ) -> None:
        self.holds = holds  # also given whether it held before, for hysteresis
        self.says = says  # a sentence for when it holds
        self.rests_on = rests_on  # beliefs


def _critical(facts: Facts, before: bool | None) -> bool | None:
    alerts = facts.settings.alerts
    soon = at_or_below(facts.forecast.minutes_left, alerts.critical_minutes, _MARGIN_MINUTES, before)
    return soon or at_or_below(facts.charge, alerts.critical_percent, _MARGIN_POINTS, before)


def _say_critical(facts: Facts) -> str:
    alerts, minutes = facts.settings.alerts, facts.forecast.minutes_left
    left = "" if minutes is None else f", and the forecast is {minutes:.0f} minutes"
    mark = f"{alerts.critical_percent:g}% or {alerts.critical_minutes:g} minutes"
    return f"The battery reached its critical mark ({mark}){left}."


def _say_high_drain(facts: Facts) -> str:
    drain, usual = facts.forecast.drain_percent_per_hour or 0, facts.forecast.usual_percent_per_hour or 0
    return f"The battery is losing {drain:.0f}% an hour, against a usual {usual:.0f}%."


CONDITIONS = {
    ON_MAINS: Condition(lambda f, _: f.on_mains, lambda _: "The machine is plugged in.", ("power_source",)),
    DRAINING: Condition(lambda f, _: f.draining, lambda _: "The battery is draining.", ("power_source",)),
    WEAK_CHARGER: Condition(
        lambda f, _: f.on_mains and f.draining,
        lambda _: "The adapter says plugged in, but the charge keeps falling.",
        ("power_source", "charge"),
    ),
    LOW: Condition(
        lambda f, before: at_or_below(f.charge, f.settings.alerts.low_percent, _MARGIN_POINTS, before),
        lambda f: f"The charge reached its low mark of {f.settings.alerts.low_percent:g}%.",
        ("charge",),
    ),
    CRITICAL: Condition(_critical, _say_critical, ("charge",)),
    NEARLY_FULL: Condition(
        lambda f, before: at_or_above(f.charge, _NEARLY_FULL_PERCENT, _MARGIN_POINTS, before),
        lambda _: "The battery is nearly full.",
        ("charge",),
    ),
    CHARGED: Condition(
        lambda f, before: at_or_above(f.charge, f.settings.alerts.charged_percent, _MARGIN_POINTS, before),
        lambda f: f"The charge is at or above {f.settings.alerts.charged_percent:g}%.",
        ("charge",),
    ),
    HIGH_DRAIN: Condition(
        lambda f, _: None if f.charge is None else f.forecast.unusually_high, _say_high_drain, ("charge",)
    ),
    AWAY: Condition(
        lambda f, before: at_or_below(f.beliefs["attendedness"].number, AWAY_BELOW, 0.2, before),
        lambda _: "There has been no input for a quarter of an hour.",
        ("attendedness",),
    ),
}


def trace(phrase: str, facts: Facts) -> list[str]:
    """The beliefs behind `phrase`, and the readings behind those, as sentences."""
    sentences: list[str] = []
    for name in CONDITIONS[phrase].rests_on:
        belief, quantity = facts.beliefs[name], QUANTITIES[name]
        if belief.value is None or belief.observed_at is None:
            continue
        value = quantity.in_words(belief.value)
        read_at = time.strftime("%H:%M:%S", time.localtime(belief.observed_at))
        against = "".join(
            f", but the {conflict.source} says {quantity.in_words(conflict.value)}"
            for conflict in belief.conflicts
        )
        sentences.append(
            f"{quantity.title} was believed to be {value}, with confidence {belief.confidence:.2f}: "
            f"the {belief.sources[0]} read {value} at {read_at}{against}."
        )
    return sentences
