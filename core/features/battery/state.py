"""What the battery feature publishes, and what follows from it and the beliefs."""

from typing import NamedTuple

from ...engine.snapshot import Snapshot
from .episodes import Episodes
from .forecast import Forecast
from .reading import BatteryReading
from .steady import SteadyForecast

MAINS, BATTERY = "mains", "battery"  # the values of the belief `power_source`


class BatteryState(NamedTuple):
    reading: BatteryReading | None = None  # `None`: not read yet, or its sensor has gone silent
    forecast: Forecast = Forecast()
    steady: SteadyForecast = SteadyForecast()
    episodes: Episodes = Episodes()
    offers_upower: bool = False  # little history is stored, and UPower has more


def charge(snapshot: Snapshot) -> float | None:
    """As the menu shows it, so that "20%" on screen is never above a mark of 20."""
    percent = snapshot.beliefs["charge"].number
    return None if percent is None else round(percent)


def on_mains(snapshot: Snapshot) -> bool | None:
    source = snapshot.beliefs["power_source"].current
    return None if source is None else source == MAINS


def draining(snapshot: Snapshot) -> bool | None:
    source = snapshot.beliefs["power_source"]
    claims = (source.current, *(conflict.value for conflict in source.conflicts))
    return None if source.current is None else BATTERY in claims
