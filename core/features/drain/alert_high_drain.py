"""Draining far faster than this machine usually does, and what is busiest meanwhile."""

from ...engine.alerts import Alert, Condition, Details, Notice
from ...engine.snapshot import Snapshot
from ...store.settings import Setting
from ..battery.alert_low import CRITICAL, LOW
from ..battery.alerts import DISCHARGE, DRAINING, battery_notice, emptiness
from ..battery.state import BatteryState, charge
from .state import DrainState
from .wording import NOTHING_BUSY, share_in_words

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


def _holds(snapshot: Snapshot, before: bool | None) -> bool | None:
    """It begins a moment late, so that the notification can name the programs."""
    if charge(snapshot) is None:
        return None
    is_awaited = not before and snapshot.of(DrainState).is_measuring
    return snapshot.of(BatteryState).forecast.unusually_high and not is_awaited


def _notice(snapshot: Snapshot, details: Details) -> Notice:
    notice = battery_notice("Draining fast", _says(snapshot))(snapshot, details)
    if not (shares := snapshot.of(DrainState).shares):
        return notice
    busiest = ", ".join(map(share_in_words, shares.busiest(3)))
    cause = f"Busiest, as shares of processor time: {busiest}" if busiest else NOTHING_BUSY
    return notice._replace(body=f"{notice.body}\n{cause}.")


PARTS = (
    SWITCH,
    Condition(HIGH_DRAIN, _holds, _says, ("charge",)),
    Alert(
        "warn_high_drain",
        "warn of unusual drain",
        {HIGH_DRAIN: "Y", DRAINING: "Y", LOW: "N", CRITICAL: "N"},
        _notice,
        switch=SWITCH,
        episode=DISCHARGE,
        urgency=emptiness,
    ),
)
