"""Forecasts the minutes to empty, from fading averages of the drain and the shape of the gauge.

The usual rate is the starting point. It loses weight the longer and further the present sitting, which is
one stretch on battery, differs from it. The present rate is expected to last a while longer, so near empty
it decides alone. docs/measured.md says how the constants were chosen.

Below some level, called the knee, a worn pack's gauge falls several times as fast. The averages therefore
count even points: what a point of the gauge is worth above the knee.
"""

import math
from typing import NamedTuple

from ....formats.times import MINUTE
from ..reading import Sample, State
from .meter import NO_STEP, ChargeStep, FadingRate, Meter

TOP_PERCENT = 30  # a knee is looked for below this, at the top of each band
_BAND_POINTS = 5
_BANDS = TOP_PERCENT // _BAND_POINTS
_LONGEST_GAP_MINUTES = 15  # even thinned history has a sample this often while awake
_UPPER_SITTING, _UPPER_USUAL = 45, 600  # half-lives, in minutes spent above TOP_PERCENT
_UPPER_USUAL_WEIGHT_MINUTES = 10
_KNOWN_MINUTES = 15  # above TOP_PERCENT, before the low bands can be compared with anything
_HALF_LIFE_PASSES = 4  # what a band has learnt counts for half after this many more discharges
_HALF_BELIEVED = 3  # evidence that counts for half: about six points lost at twice the usual speed
_REPEATED_POINTS = 1.2 * _BAND_POINTS  # a band with more points has been passed more than once
_LONE_HALF_LIFE = 200  # minutes; a knee seen only once fades, as that discharge often recalibrates
_LEAST_WORTH, _MOST_WORTH = 0.1, 4.0
_NEW_PACK = 1.25  # a capacity this many times the last means that the pack was replaced


class Curve:
    """Learns where the gauge's knee is, and what a point below it is worth.

    It compares the time spent in each low band with the drain that the same sitting had higher up.
    """

    def __init__(self) -> None:
        self._sitting, self._usual = FadingRate(_UPPER_SITTING), FadingRate(_UPPER_USUAL)
        self._last: Sample | None = None
        self._start: Sample | None = None  # the sample at which the gauge last changed
        self._saw_start = False  # that change was seen, and not found after a break
        self._forget()

    def learn(self, sample: Sample) -> None:
        """Take in a sample on battery. Samples may be up to a quarter of an hour apart."""
        last, start, self._last = self._last, self._start, sample
        if last and last.full_wh and sample.full_wh and sample.full_wh > _NEW_PACK * last.full_wh:
            self._forget()
        is_awake = last and 0 <= sample.time - last.time <= _LONGEST_GAP_MINUTES * MINUTE
        if not is_awake or not start or sample.percent >= start.percent + _BAND_POINTS:
            self._sitting.fade(0)
            self._start, self._saw_start = sample, False
        elif sample.percent < start.percent:
            if self._saw_start:
                minutes = (sample.time - start.time) / MINUTE
                self._take(ChargeStep(start.percent - sample.percent, minutes), sample.percent)
            self._start, self._saw_start = sample, True

    def interrupt(self) -> None:
        self._start = None

    def worth(self, percent: float) -> float:
        """Return how many even points the gauge's next point is worth."""
        return self._worth if percent <= self._knee else 1.0

    def even_points(self, low: float, high: float) -> float:
        """Return the even points between two levels of the gauge."""
        return high - low - (1 - self._worth) * max(0.0, min(high, self._knee) - low)

    def _forget(self) -> None:
        self._points, self._even_points = [0.0] * _BANDS, [0.0] * _BANDS
        self._knee, self._worth = 0, 1.0
        self._minutes_since_low = 0.0

    def _take(self, step: ChargeStep, percent: float) -> None:
        """Learn from one step of the gauge that ended at `percent`."""
        if percent >= TOP_PERCENT:
            self._sitting.add(step)
            self._usual.add(step)
            self._minutes_since_low += step.minutes
            if self._worth != 1:
                self._fit()
        elif (usual := self._usual.rate) and self._usual.minutes >= _KNOWN_MINUTES:
            rate = self._sitting.including(NO_STEP).pulled_toward(usual, _UPPER_USUAL_WEIGHT_MINUTES)
            worth = min(_MOST_WORTH, rate * step.minutes / step.points)
            for band in range(_BANDS):
                bottom = band * _BAND_POINTS
                points = min(percent + step.points, bottom + _BAND_POINTS) - max(percent, bottom)
                if points > 0:
                    kept = 0.5 ** (points / _BAND_POINTS / _HALF_LIFE_PASSES)
                    self._points[band] = kept * self._points[band] + points
                    self._even_points[band] = kept * self._even_points[band] + worth * points
            if percent < self._knee or not self._knee:
                self._minutes_since_low = 0.0
            self._fit()

    def _fit(self) -> None:
        """Put the knee where the bands below it differ most from even, weighted by the evidence."""
        points = even_points = evidence = 0.0
        self._knee, worth, is_repeated = 0, 1.0, False
        for band in range(_BANDS):
            points += self._points[band]
            even_points += self._even_points[band]
            mean = max(_LEAST_WORTH, even_points / points) if points else 1.0
            if (surprise := points * math.log(mean) ** 2) > evidence:
                evidence, worth, self._knee = surprise, mean, (band + 1) * _BAND_POINTS
                is_repeated = max(self._points[: band + 1]) > _REPEATED_POINTS
        if not is_repeated:
            evidence *= 0.5 ** (self._minutes_since_low / _LONE_HALF_LIFE)
        self._worth = worth ** (evidence**3 / (evidence**3 + _HALF_BELIEVED**3))


# Half-lives, in minutes on battery.
_USUAL, _SITTING, _SUSTAINED, _PRESENT = 3000, 25, 15, 5
_BREAK_HALF_LIFE = 10  # minutes asleep or on mains; only the usual rate outlasts a break

_USUAL_WEIGHT_MINUTES = 200  # the usual rate's weight while this sitting looks like any other
_HALF_TRUSTED_MINUTES = 2000  # of history; a few sittings say little about the next one
_SURPRISE_MINUTES = 4  # how long a drain of e times the usual takes to cut that weight by e
_LOAD_LASTS_MINUTES = 75
_SAG = 0.1  # the voltage falls with the charge, so the last points go faster

_RANGE_FACTOR = 1.27  # the true time is within this factor of the forecast four times in five
_LEARNING_MINUTES = 30  # with no more history than this the range is much wider

_USUAL_KNOWN_MINUTES, _HIGH_KNOWN_MINUTES = 120, 300
_HIGH_ON, _HIGH_OFF = 2.0, 1.4  # times the usual rate
_HIGH_SUSTAINED_MINUTES = 11  # with fading, this takes a quarter of an hour to reach


class Outlook(NamedTuple):
    minutes: float
    range_factor: float
    rate: float  # measured over the last quarter of an hour or so
    usable_points: float


class DischargeModel:
    """Learns the drain, and forecasts from it. Its results are in points of the gauge, not even points."""

    def __init__(self) -> None:
        self.meter = Meter(State.DISCHARGING)
        self.curve = Curve()
        self.unusually_high = False
        self._usual, self._sitting = FadingRate(_USUAL), FadingRate(_SITTING)
        self._sustained, self._present = FadingRate(_SUSTAINED), FadingRate(_PRESENT)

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
        if sample.watts and worth != 1:  # scale the power, as the meter compares it with the gauge
            sample = sample._replace(watts=sample.watts / worth)
        if step := self.meter.advance(sample, self._expected_rate(worth)):
            step = step._replace(points=self.curve.even_points(sample.percent, sample.percent + step.points))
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
        """Return the forecast, or `None` if no drain has been measured yet."""
        worth = self._worth
        step = self.meter.unfinished_step(self._expected_rate(worth))
        latest = ChargeStep(worth * step.points, step.minutes)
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
        """Update `unusually_high`, with hysteresis."""
        usual, sustained, present = self._usual.rate, self._sustained.rate, self._present.rate
        if not usual or not sustained or not present or self._usual.minutes < _HIGH_KNOWN_MINUTES:
            return
        if self.unusually_high:
            self.unusually_high = sustained > _HIGH_OFF * usual
        elif self._sustained.minutes >= _HIGH_SUSTAINED_MINUTES:
            self.unusually_high = min(sustained, present) > _HIGH_ON * usual


def _settled_rate(sitting: ChargeStep, usual: float, known_minutes: float) -> float:
    """Return the rate to expect in the long run: the usual one, unless the sitting stays far from it."""
    if sitting.points <= 0:
        return usual
    surprise = sitting.minutes * math.log(sitting.points / sitting.minutes / usual) ** 2
    weight = _USUAL_WEIGHT_MINUTES * known_minutes / (known_minutes + _HALF_TRUSTED_MINUTES)
    return sitting.pulled_toward(usual, weight * math.exp(-surprise / _SURPRISE_MINUTES))
