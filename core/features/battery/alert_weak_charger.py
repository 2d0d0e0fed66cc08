"""Plugged in, but still draining."""

from ...beliefs.notable import at_or_above
from ...engine.alerts import Alert, Condition
from ...engine.snapshot import Snapshot
from ...formats.times import HOUR
from ...store.settings import Setting
from .alerts import DISCHARGE, MARGIN_POINTS, battery_notice, emptiness
from .state import BatteryState, charge, draining, on_mains

WEAK_CHARGER, NEARLY_FULL = "plugged in but draining", "nearly full"

_TITLE = "Plugged in, but still draining"
SWITCH = Setting("alerts.weak_charger", True, f"{_TITLE}.", _TITLE, "Alerts")

_NEARLY_FULL_PERCENT = 97  # many batteries are let down to 95% on mains on purpose


def _is_on_purpose(snapshot: Snapshot) -> bool:
    reading = snapshot.of(BatteryState).reading
    return reading is not None and reading.draining_on_purpose


PARTS = (
    SWITCH,
    Condition(
        WEAK_CHARGER,
        lambda snapshot, _: on_mains(snapshot) and draining(snapshot) and not _is_on_purpose(snapshot),
        lambda _: "The adapter says plugged in, but the charge keeps falling.",
        ("power_source", "charge"),
    ),
    Condition(
        NEARLY_FULL,
        lambda snapshot, before: at_or_above(charge(snapshot), _NEARLY_FULL_PERCENT, MARGIN_POINTS, before),
        lambda _: "The battery is nearly full.",
        ("charge",),
    ),
    Alert(
        "warn_weak_charger",
        "warn that the charger cannot keep up",
        {WEAK_CHARGER: "Y", NEARLY_FULL: "N"},
        battery_notice(_TITLE),
        switch=SWITCH,
        episode=DISCHARGE,
        rest_seconds=HOUR,
        urgency=emptiness,
    ),
)
