"""How long the battery will last."""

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
        return cls(
            now,
            reading.percent,
            reading.state,
            reading.watts,
            reading.full_wh,
            reading.health_percent,
            reading.charge_limit_percent,
        )


class Forecast(NamedTuple):
    minutes_left: float | None = None
    minutes_low: float | None = None
    minutes_high: float | None = None
    minutes_to_full: float | None = None
    drain_percent_per_hour: float | None = None
    usual_percent_per_hour: float | None = None
    unusually_high: bool = False


class Forecaster:
    def observe(self, sample: Sample) -> Forecast:
        if sample.state is not State.DISCHARGING or not sample.watts or not sample.full_wh:
            return Forecast()
        rate = 100 * sample.watts / sample.full_wh
        return Forecast(60 * sample.percent / rate, drain_percent_per_hour=rate)
