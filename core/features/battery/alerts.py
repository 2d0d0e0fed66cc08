"""What the battery's alerts share. Each has a file of its own, `alert_NAME.py`."""

from collections.abc import Callable

from ...engine.alerts import Condition, Details, Episode, Notice
from ...engine.menu import Action
from ...engine.snapshot import Snapshot
from ...formats.times import MINUTE, local_clock
from .state import BatteryState, charge, draining, on_mains

ON_MAINS, DRAINING = "on mains", "draining"
MARGIN_POINTS = 3
SHOW_DETAILS = "battery_details"

DISCHARGE = Episode("discharge", lambda snapshot: snapshot.of(BatteryState).episodes.discharge)
CHARGE = Episode("charge", lambda snapshot: snapshot.of(BatteryState).episodes.charge)


def emptiness(snapshot: Snapshot) -> float:
    """The urgency of a warning about the charge."""
    percent = charge(snapshot)
    return 0.3 if percent is None else 1 - percent / 100


def battery_notice(title: str, advice: str = "") -> Callable[[Snapshot, Details], Notice]:
    def notice(snapshot: Snapshot, _: Details) -> Notice:
        minutes, now, percent = (
            snapshot.of(BatteryState).forecast.minutes_left,
            snapshot.now,
            charge(snapshot),
        )
        lasts = f"Lasts until about {local_clock(now + minutes * MINUTE, now)}. " if minutes else ""
        is_weak = on_mains(snapshot) and draining(snapshot)
        said = "The charger or its cable may be too weak." if is_weak else advice
        step = (Action(SHOW_DETAILS), "Details") if draining(snapshot) else (None, "")
        return Notice(title if percent is None else f"{title}: {percent:.0f}%", lasts + said, *step)

    return notice


PARTS = (
    Condition(ON_MAINS, lambda s, _: on_mains(s), lambda _: "The machine is plugged in.", ("power_source",)),
    Condition(DRAINING, lambda s, _: draining(s), lambda _: "The battery is draining.", ("power_source",)),
)
