"""Will it last? The one forecaster, which the tray feeds every few seconds and `replay` feeds from a log."""

from typing import NamedTuple

from .charge import ChargeModel
from .drain import DrainModel
from .reading import BLANK_FROM_PERCENT, State
from .sample import Sample


class Forecast(NamedTuple):
    minutes_left: float | None = None
    minutes_low: float | None = None
    minutes_high: float | None = None
    minutes_to_full: float | None = None  # or to the charge limit, where there is one
    drain_percent_per_hour: float | None = None
    usual_percent_per_hour: float | None = None
    unusually_high: bool = False
    usable_percent: float | None = None  # the charge, less what its last points lose by going faster

    def percent_per_hour_to_last(self, minutes: float) -> float | None:
        """The steady drain that would empty the battery in `minutes`, to set beside `drain_percent_per_hour`.

        It is less than the charge over the hours, by much on a worn pack. `minutes_left`, `minutes_low` and
        `minutes_high` allow for that already.
        """
        return None if self.usable_percent is None or minutes <= 0 else 60 * self.usable_percent / minutes


class Forecaster:
    """Give it samples in the order in which they were taken. Its memory is a few running totals."""

    def __init__(self) -> None:
        self._drain = DrainModel()
        self._charge = ChargeModel()
        self._percent = 0.0

    def recall(self, sample: Sample) -> None:
        """Take in a sample on battery that is too old to say anything but the shape of the curve."""
        if self._accepts(sample):
            self._drain.curve.learn(sample)

    def learn(self, sample: Sample) -> bool:
        """Take in a sample without forecasting. False if it says nothing."""
        if not self._accepts(sample):
            return False
        for state, model in ((State.DISCHARGING, self._drain), (State.CHARGING, self._charge)):
            if sample.state is state:
                model.learn(sample)
            else:
                model.interrupt()
        return True

    def observe(self, sample: Sample) -> Forecast:
        state = sample.state if self.learn(sample) else State.UNKNOWN
        usual = _per_hour(self._drain.usual_rate)
        if state is State.DISCHARGING and (outlook := self._drain.outlook()):
            return Forecast(
                minutes_left=round(outlook.minutes, 1),
                minutes_low=round(outlook.minutes / outlook.range_factor, 1),
                minutes_high=round(outlook.minutes * outlook.range_factor, 1),
                drain_percent_per_hour=_per_hour(outlook.rate),
                usual_percent_per_hour=usual,
                unusually_high=self._drain.unusually_high,
                usable_percent=round(outlook.usable_points, 1),
            )
        if state is State.CHARGING:
            minutes = self._charge.minutes_to(sample.charge_limit_percent or 100)
            return Forecast(minutes_to_full=minutes and round(minutes, 1), usual_percent_per_hour=usual)
        return Forecast(usual_percent_per_hour=usual)

    def _accepts(self, sample: Sample) -> bool:
        if sample.state is State.UNKNOWN or (sample.percent == 0 and self._percent > BLANK_FROM_PERCENT):
            return False
        self._percent = sample.percent
        return True


def _per_hour(rate: float | None) -> float | None:
    return rate and round(60 * rate, 1)
