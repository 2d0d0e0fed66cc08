"""Low and critical charge."""

from ...beliefs.notable import at_or_below
from ...engine.alerts import Alert, Condition, Episode
from ...engine.snapshot import Snapshot
from ...store.settings import Constraint, Setting, Settings
from .alerts import DISCHARGE, DRAINING, MARGIN_POINTS, battery_notice, emptiness
from .state import BatteryState, charge

LOW, CRITICAL = "charge low", "charge critical"

SWITCH = Setting("alerts.battery", True, "Low and critical charge.", "Battery low and critical", "Alerts")
LOW_PERCENT = Setting[float]("alerts.low_percent", 20, range=(0, 100))
CRITICAL_PERCENT = Setting[float]("alerts.critical_percent", 7, range=(0, 100))
CRITICAL_MINUTES = Setting[float]("alerts.critical_minutes", 10, range=(0, 240))

_MARGIN_MINUTES = 10


def is_critical(snapshot: Snapshot) -> bool:
    return {CRITICAL, DRAINING} <= snapshot.true_phrases


def _critical(snapshot: Snapshot, before: bool | None) -> bool | None:
    setting, minutes = snapshot.settings.get, snapshot.of(BatteryState).forecast.minutes_left
    soon = at_or_below(minutes, setting(CRITICAL_MINUTES), _MARGIN_MINUTES, before)
    return soon or at_or_below(charge(snapshot), setting(CRITICAL_PERCENT), MARGIN_POINTS, before)


def _say_critical(snapshot: Snapshot) -> str:
    setting, minutes = snapshot.settings.get, snapshot.of(BatteryState).forecast.minutes_left
    left = "" if minutes is None else f", and the forecast is {minutes:.0f} minutes"
    mark = f"{setting(CRITICAL_PERCENT):g}% or {setting(CRITICAL_MINUTES):g} minutes"
    return f"The battery reached its critical mark ({mark}){left}."


def _critical_episode(snapshot: Snapshot) -> int:
    """A warning that the forecast brought early counts apart, so that one near empty still follows."""
    episodes = snapshot.of(BatteryState).episodes
    is_early = round(episodes.lowest) > snapshot.settings.get(CRITICAL_PERCENT)
    return -1 - episodes.discharge if is_early else episodes.discharge


def _marks_in_wrong_order(settings: Settings) -> str | None:
    low, critical = settings.get(LOW_PERCENT), settings.get(CRITICAL_PERCENT)
    problem = f"{CRITICAL_PERCENT.key} ({critical:g}) must not be above {LOW_PERCENT.key} ({low:g})"
    return problem if 0 < low < critical else None


PARTS = (
    SWITCH,
    LOW_PERCENT,
    CRITICAL_PERCENT,
    CRITICAL_MINUTES,
    Constraint((LOW_PERCENT, CRITICAL_PERCENT), _marks_in_wrong_order),
    Condition(
        LOW,
        lambda s, before: at_or_below(charge(s), s.settings.get(LOW_PERCENT), MARGIN_POINTS, before),
        lambda s: f"The charge reached its low mark of {s.settings.get(LOW_PERCENT):g}%.",
        ("charge",),
    ),
    Condition(CRITICAL, _critical, _say_critical, ("charge",)),
    Alert(
        "warn_critical",
        "warn that the battery is critical",
        {CRITICAL: "Y", DRAINING: "Y"},
        battery_notice("Battery critical", "Plug in now."),
        switch=SWITCH,
        episode=Episode(DISCHARGE.name, _critical_episode),
        also_covers="warn_low",
        urgency=lambda snapshot: max(emptiness(snapshot), 0.9),
        vital=True,
    ),
    Alert(
        "warn_low",
        "warn that the battery is low",
        {LOW: "Y", DRAINING: "Y", CRITICAL: "N"},
        battery_notice("Battery low", "Plug in soon."),
        switch=SWITCH,
        episode=DISCHARGE,
        urgency=emptiness,
    ),
)
