"""Draining far faster than this machine usually does."""

from ...engine.alerts import Alert, Condition
from ...engine.snapshot import Snapshot
from ...store.settings import Setting
from .alert_low import CRITICAL, LOW
from .alerts import DISCHARGE, DRAINING, battery_notice, emptiness
from .state import BatteryState, charge

HIGH_DRAIN = "drain unusually high"

SWITCH = Setting(
    "alerts.high_drain",
    True,
    "Draining far faster than this machine usually does.",
    "Drain far above the usual",
    "Alerts",
)


def _says(snapshot: Snapshot) -> str:
    forecast = snapshot.of(BatteryState).forecast
    drain, usual = forecast.drain_percent_per_hour or 0, forecast.usual_percent_per_hour or 0
    return f"The battery is losing {drain:.0f}% an hour, against a usual {usual:.0f}%."


PARTS = (
    SWITCH,
    Condition(
        HIGH_DRAIN,
        lambda s, _: None if charge(s) is None else s.of(BatteryState).forecast.unusually_high,
        _says,
        ("charge",),
    ),
    Alert(
        "warn_high_drain",
        "warn of unusual drain",
        {HIGH_DRAIN: "Y", DRAINING: "Y", LOW: "N", CRITICAL: "N"},
        lambda snapshot, details: battery_notice("Draining fast", _says(snapshot))(snapshot, details),
        switch=SWITCH,
        episode=DISCHARGE,
        urgency=emptiness,
    ),
)
