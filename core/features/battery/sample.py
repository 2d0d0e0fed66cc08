"""One moment of the battery's life, as it is stored, logged and forecast from."""

from typing import NamedTuple

from .reading import BatteryReading, State


class Sample(NamedTuple):
    time: float
    percent: float
    state: State
    watts: float | None = None
    full_wh: float | None = None
    health_percent: float | None = None
    charge_limit_percent: float | None = None  # not stored

    @classmethod
    def from_reading(cls, reading: BatteryReading, now: float) -> "Sample | None":
        """`None` when there is no battery, or its charge is unknown."""
        if reading.percent is None or reading.state is None:
            return None
        details = (reading.watts, reading.full_wh, reading.health_percent, reading.charge_limit_percent)
        return cls(now, reading.percent, reading.state, *details)
