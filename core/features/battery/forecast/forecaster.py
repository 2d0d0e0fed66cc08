"""Forecasts the time to empty or to full. The tray and `battery replay` use this same forecaster."""

import math
from typing import NamedTuple

from ..reading import BLANK_FROM_PERCENT, Sample, State
from .discharge import DischargeModel
from .meter import ChargeStep, FadingRate, Meter

_MOST_MINUTES = 7 * 24 * 60  # a longer forecast comes from noise in the gauge, and is not given

# A charger holds its current up to a knee, and then lets it fall away.
_KNEE_PERCENT = 70
_FINAL_SPEED = 0.08  # at 100%, as a share of the speed below the knee
_SLOPE = (1 - _FINAL_SPEED) / (100 - _KNEE_PERCENT)
_USUAL, _PRESENT = 300, 8  # half-lives, in minutes of charging
_USUAL_WEIGHT_MINUTES = 2  # little, because the next charger may be another one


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
        """Return the steady drain that would empty the battery in `minutes`.

        It is comparable with `drain_percent_per_hour`. It is less than the charge divided by the hours, by
        much on a worn pack, because the last points go faster.
        """
        return None if self.usable_percent is None or minutes <= 0 else 60 * self.usable_percent / minutes


class Forecaster:
    """Takes samples in the order in which they were taken, and keeps only a few running totals."""

    def __init__(self) -> None:
        self._discharge = DischargeModel()
        self._charge = ChargeModel()
        self._percent = 0.0

    def recall(self, sample: Sample) -> None:
        """Take in an old sample on battery, only to learn the shape of the gauge from it."""
        if self._accepts(sample):
            self._discharge.curve.learn(sample)

    def learn(self, sample: Sample) -> bool:
        """Take in a sample without forecasting, and tell whether it was usable."""
        if not self._accepts(sample):
            return False
        for state, model in ((State.DISCHARGING, self._discharge), (State.CHARGING, self._charge)):
            if sample.state is state:
                model.learn(sample)
            else:
                model.interrupt()
        return True

    def observe(self, sample: Sample) -> Forecast:
        """Take in a sample, and return the forecast for that moment."""
        state = sample.state if self.learn(sample) else State.UNKNOWN
        usual = _per_hour(self._discharge.usual_rate)
        outlook = self._discharge.outlook() if state is State.DISCHARGING else None
        if outlook and outlook.minutes < _MOST_MINUTES:
            return Forecast(
                minutes_left=round(outlook.minutes, 1),
                minutes_low=round(outlook.minutes / outlook.range_factor, 1),
                minutes_high=round(outlook.minutes * outlook.range_factor, 1),
                drain_percent_per_hour=_per_hour(outlook.rate),
                usual_percent_per_hour=usual,
                unusually_high=self._discharge.unusually_high,
                usable_percent=round(outlook.usable_points, 1),
            )
        target = sample.charge_limit_percent or 100
        minutes = self._charge.minutes_to(target) if state is State.CHARGING else None
        to_full = round(minutes, 1) if minutes and minutes < _MOST_MINUTES else None
        return Forecast(minutes_to_full=to_full, usual_percent_per_hour=usual)

    def _accepts(self, sample: Sample) -> bool:
        """Tell whether a sample is usable: its state is known, and it is no sudden 0% from a blank gauge."""
        if sample.state is State.UNKNOWN or (sample.percent == 0 and self._percent > BLANK_FROM_PERCENT):
            return False
        self._percent = sample.percent
        return True


def _per_hour(rate: float | None) -> float | None:
    return rate and round(60 * rate, 1)


class ChargeModel:
    """Learns how fast the battery charges. Its rates are those that the charger reaches below the knee."""

    def __init__(self) -> None:
        self.meter = Meter(State.CHARGING)
        self._usual, self._present = FadingRate(_USUAL), FadingRate(_PRESENT)

    def learn(self, sample: Sample) -> None:
        if step := self.meter.advance(sample, self._expected_rate()):
            step = _untapered(step, sample.percent - step.points / 2)
            self._usual.add(step)
            self._present.add(step)
        elif self.meter.minutes_away:
            self._present.fade(0.5 ** (self.meter.minutes_away / _PRESENT))

    def interrupt(self) -> None:
        self.meter.interrupt()

    def minutes_to(self, target: float) -> float | None:
        """Return the minutes until the charge reaches `target`, or `None` if that cannot be forecast."""
        percent = self.meter.percent
        latest = _untapered(self.meter.unfinished_step(self._expected_rate()), percent)
        history = self._usual.including(latest)
        if history.points <= 0 or percent >= target:
            return None
        usual = history.points / history.minutes
        rate = self._present.including(latest).pulled_toward(usual, _USUAL_WEIGHT_MINUTES)
        return (_points_at_full_speed(target) - _points_at_full_speed(percent)) / rate

    def _expected_rate(self) -> float | None:
        rate = self._present.rate or self._usual.rate
        return rate and rate * _speed(self.meter.percent)


def _speed(percent: float) -> float:
    """Return the speed of charging at `percent`, as a share of that below the knee."""
    return 1 - _SLOPE * max(0.0, percent - _KNEE_PERCENT)


def _untapered(step: ChargeStep, percent: float) -> ChargeStep:
    """Return the step as it would have been below the knee."""
    return ChargeStep(step.points / _speed(percent), step.minutes)


def _points_at_full_speed(percent: float) -> float:
    """Return the points that a charger with no knee would add in the time it takes to reach `percent`."""
    return min(percent, _KNEE_PERCENT) - math.log(_speed(percent)) / _SLOPE
