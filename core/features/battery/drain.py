"""Minutes to empty, from three fading averages of the drain.

The usual rate is the starting point, and loses weight the longer and further this sitting stays from it.
The present rate is expected to last a while longer, so near empty it decides alone.
docs/measured.md says how the constants were chosen.
"""

import math
from typing import NamedTuple

from .curve import Curve
from .meter import Meter
from .rates import ChargeStep, FadingRate
from .reading import State
from .sample import Sample

# Half-lives, in minutes on battery.
_USUAL, _SITTING, _SUSTAINED, _PRESENT = 3000, 25, 15, 5
_BREAK_HALF_LIFE = 10  # minutes asleep or on mains; only the usual rate outlasts a break

_USUAL_WEIGHT_MINUTES = 200  # at most, while this sitting looks like any other
_HALF_TRUSTED_MINUTES = 2000  # of history; a few sittings say little about the next one
_SURPRISE_MINUTES = 4  # how long a drain of e times the usual takes to cut that weight by e
_LOAD_LASTS_MINUTES = 75
_SAG = 0.1  # the voltage falls with the charge, so the last points go faster

_RANGE_FACTOR = 1.27  # either way; holds four truths in five
_LEARNING_MINUTES = 30  # with no more history than this the range is much wider

_USUAL_KNOWN_MINUTES, _HIGH_KNOWN_MINUTES = 120, 300
_HIGH_ON, _HIGH_OFF = 2.0, 1.4  # times the usual rate
_HIGH_SUSTAINED_MINUTES = 11  # faded minutes, which take a quarter of an hour to gather


class Outlook(NamedTuple):
    minutes: float
    range_factor: float
    rate: float  # measured over the last quarter of an hour or so
    usable_points: float


class DrainModel:
    """Its averages are in the curve's even points. What it gives out is in the gauge's, where that stands."""

    def __init__(self) -> None:
        self.meter = Meter(State.DISCHARGING)
        self.curve = Curve()
        self.unusually_high = False
        self._usual = FadingRate(_USUAL)
        self._sitting = FadingRate(_SITTING)
        self._sustained = FadingRate(_SUSTAINED)
        self._present = FadingRate(_PRESENT)

    @property
    def usual_rate(self) -> float | None:
        rate = self._usual.rate if self._usual.minutes >= _USUAL_KNOWN_MINUTES else None
        return rate and rate / self._worth

    @property
    def _worth(self) -> float:
        return self.curve.worth(self.meter.percent)

    def learn(self, sample: Sample) -> None:
        self.curve.learn(sample)
        worth = self._worth
        if sample.watts and worth != 1:  # the meter compares the power with the gauge
            sample = sample._replace(watts=sample.watts / worth)
        step = self.meter.advance(sample, self._expected_rate(worth))
        if step:
            step = ChargeStep(
                self.curve.even_points(sample.percent, sample.percent + step.points), step.minutes
            )
            for average in (self._usual, self._sitting, self._sustained, self._present):
                average.add(step)
            self._judge_drain()
        elif self.meter.minutes_away:
            for average in (self._sitting, self._sustained, self._present):
                average.fade(0.5 ** (self.meter.minutes_away / _BREAK_HALF_LIFE))
            self.unusually_high &= self._sustained.minutes > 1

    def interrupt(self) -> None:
        self.meter.interrupt()
        self.curve.interrupt()

    def outlook(self) -> Outlook | None:
        worth = self._worth
        points, minutes = self.meter.unfinished_step(self._expected_rate(worth))
        latest = ChargeStep(worth * points, minutes)
        history = self._usual.including(latest)
        if history.points <= 0:
            return None
        usual = history.points / history.minutes
        settled = _settled_rate(self._sitting.including(latest), usual, history.minutes)
        present = self._present.including(latest).pulled_toward(settled, 1)
        percent = max(0.0, self.meter.percent - self.meter.unshown_points(present / worth))
        left = self.curve.even_points(0, percent)
        # The present load is expected to last a while, and then to give way to the settled rate.
        share = _LOAD_LASTS_MINUTES / max(_LOAD_LASTS_MINUTES, left / present)
        rate = settled + share * (present - settled)
        usable = left * (1 - _SAG * (1 - percent / 100))
        return Outlook(
            minutes=usable / rate,
            range_factor=_RANGE_FACTOR ** (1 + _LEARNING_MINUTES / (_LEARNING_MINUTES + history.minutes)),
            rate=self._sustained.including(latest).pulled_toward(present, 1) / worth,
            usable_points=usable / worth,
        )

    def _expected_rate(self, worth: float) -> float | None:
        rate = self._present.rate if self._present.minutes >= 1 else self._usual.rate
        return rate and rate / worth

    def _judge_drain(self) -> None:
        usual, sustained, present = self._usual.rate, self._sustained.rate, self._present.rate
        if not usual or not sustained or not present or self._usual.minutes < _HIGH_KNOWN_MINUTES:
            return
        if self.unusually_high:
            self.unusually_high = sustained > _HIGH_OFF * usual
        elif self._sustained.minutes >= _HIGH_SUSTAINED_MINUTES:
            self.unusually_high = min(sustained, present) > _HIGH_ON * usual


def _settled_rate(sitting: ChargeStep, usual: float, known_minutes: float) -> float:
    """Most sittings drift back to the usual rate. One that stays far from it, for long, is believed."""
    if sitting.points <= 0:
        return usual
    surprise = sitting.minutes * math.log(sitting.points / sitting.minutes / usual) ** 2
    weight = _USUAL_WEIGHT_MINUTES * known_minutes / (known_minutes + _HALF_TRUSTED_MINUTES)
    return sitting.pulled_toward(usual, weight * math.exp(-surprise / _SURPRISE_MINUTES))
