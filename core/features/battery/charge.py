"""Minutes to full. A charger holds its current up to a knee, and then lets it fall away."""

import math

from .meter import Meter
from .rates import ChargeStep, FadingRate
from .reading import State
from .sample import Sample

_KNEE_PERCENT = 70
_FINAL_SPEED = 0.08  # at 100%, as a share of the speed below the knee
_SLOPE = (1 - _FINAL_SPEED) / (100 - _KNEE_PERCENT)
_USUAL, _PRESENT = 300, 8  # half-lives, in minutes of charging
_USUAL_WEIGHT_MINUTES = 2  # little, because the next charger may be another one


class ChargeModel:
    """Its rates are those that the charger would reach below the knee."""

    def __init__(self) -> None:
        self.meter = Meter(State.CHARGING)
        self._usual = FadingRate(_USUAL)
        self._present = FadingRate(_PRESENT)

    def learn(self, sample: Sample) -> None:
        step = self.meter.advance(sample, self._expected_rate())
        if step:
            step = _untapered(step, sample.percent - step.points / 2)
            self._usual.add(step)
            self._present.add(step)
        elif self.meter.minutes_away:
            self._present.fade(0.5 ** (self.meter.minutes_away / _PRESENT))

    def interrupt(self) -> None:
        self.meter.interrupt()

    def minutes_to(self, target: float) -> float | None:
        percent = self.meter.percent
        latest = _untapered(self.meter.unfinished_step(self._expected_rate()), percent)
        history = self._usual.including(latest)
        if history.points <= 0 or percent >= target:
            return None
        usual = history.points / history.minutes
        rate = self._present.including(latest).pulled_toward(usual, _USUAL_WEIGHT_MINUTES)
        return (_effort(target) - _effort(percent)) / rate

    def _expected_rate(self) -> float | None:
        rate = self._present.rate or self._usual.rate
        return rate and rate * _speed(self.meter.percent)


def _speed(percent: float) -> float:
    return 1 - _SLOPE * max(0.0, percent - _KNEE_PERCENT)


def _untapered(step: ChargeStep, percent: float) -> ChargeStep:
    return ChargeStep(step.points / _speed(percent), step.minutes)


def _effort(percent: float) -> float:
    """The points that a charger with no knee would add in the time it takes to reach `percent`."""
    return min(percent, _KNEE_PERCENT) - math.log(_speed(percent)) / _SLOPE
