"""What each point of a battery's gauge is worth. Below a knee, a worn pack's go several times as fast.

An even point is what a point is worth higher up, so a steady load takes the same even points every minute.
"""

import math

from ...formats.times import MINUTE
from .rates import ChargeStep, FadingRate
from .sample import Sample

TOP_PERCENT = 30  # a knee is looked for below this, at the top of each band
_BAND_POINTS = 5
_BANDS = TOP_PERCENT // _BAND_POINTS
_LONGEST_GAP_MINUTES = 15  # thinned history leaves no longer one while awake
_SITTING, _USUAL = 45, 600  # half-lives, in minutes above the top
_USUAL_WEIGHT_MINUTES = 10
_KNOWN_MINUTES = 15
_HALF_LIFE_PASSES = 4
_HALF_BELIEVED = 3  # points times squared logarithm: six points at twice the speed
_REPEATED_POINTS = 1.2 * _BAND_POINTS  # more than one pass through a band leaves
_LONE_HALF_LIFE = 200  # minutes above the top; one deep discharge often recalibrates the gauge
_LEAST_WORTH, _MOST_WORTH = 0.1, 4.0
_NEW_PACK = 1.25  # times the last capacity


class Curve:
    """The time spent in each low band is set against the drain that the same sitting had above the top."""

    def __init__(self) -> None:
        self._sitting, self._usual = FadingRate(_SITTING), FadingRate(_USUAL)
        self._last: Sample | None = None
        self._edge: Sample | None = None  # where the gauge last came to
        self._on_edge = False  # and it was seen to get there
        self._forget()

    def learn(self, sample: Sample) -> None:
        """Takes samples on battery, at any spacing up to a quarter of an hour."""
        last, edge, self._last = self._last, self._edge, sample
        if last and last.full_wh and sample.full_wh and sample.full_wh > _NEW_PACK * last.full_wh:
            self._forget()
        is_awake = last and 0 <= sample.time - last.time <= _LONGEST_GAP_MINUTES * MINUTE
        if not is_awake or not edge or sample.percent >= edge.percent + _BAND_POINTS:
            self._sitting.fade(0)
            self._edge, self._on_edge = sample, False
        elif sample.percent < edge.percent:
            if self._on_edge:
                minutes = (sample.time - edge.time) / MINUTE
                self._take(ChargeStep(edge.percent - sample.percent, minutes), sample.percent)
            self._edge, self._on_edge = sample, True

    def interrupt(self) -> None:
        self._edge = None

    def worth(self, percent: float) -> float:
        """In even points, of the point that the gauge loses next."""
        return self._worth if percent <= self._knee else 1.0

    def even_points(self, low: float, high: float) -> float:
        return high - low - (1 - self._worth) * max(0.0, min(high, self._knee) - low)

    def _forget(self) -> None:
        self._points, self._even_points = [0.0] * _BANDS, [0.0] * _BANDS
        self._knee, self._worth = 0, 1.0
        self._minutes_since_low = 0.0

    def _take(self, step: ChargeStep, percent: float) -> None:
        if percent >= TOP_PERCENT:
            self._sitting.add(step)
            self._usual.add(step)
            self._minutes_since_low += step.minutes
            if self._worth != 1:
                self._fit()
        elif (usual := self._usual.rate) and self._usual.minutes >= _KNOWN_MINUTES:
            sitting = ChargeStep(self._sitting.points, self._sitting.minutes)
            rate = sitting.pulled_toward(usual, _USUAL_WEIGHT_MINUTES)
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
        """The knee is where the bands below stand out most. It counts as far as a change of load cannot."""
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
