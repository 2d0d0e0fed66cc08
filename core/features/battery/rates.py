"""Averages of how fast the charge moves, in points per minute."""

import math
from typing import NamedTuple


class ChargeStep(NamedTuple):
    points: float
    minutes: float

    def pulled_toward(self, rate: float, minutes: float) -> float:
        """This step's rate, averaged with so many `minutes` at another `rate`."""
        return (self.points + rate * minutes) / (self.minutes + minutes)


NO_STEP = ChargeStep(0.0, 0.0)


class FadingRate:
    """Points over minutes, in which the past counts for half as much every `half_life` minutes."""

    def __init__(self, half_life: float) -> None:
        self._mean_life = half_life / math.log(2)
        self.points = self.minutes = 0.0

    def add(self, step: ChargeStep) -> None:
        self.points, self.minutes = self.including(step)

    def including(self, step: ChargeStep) -> ChargeStep:
        """The totals as they would be after `step`."""
        points, minutes = step
        if not minutes:
            return ChargeStep(self.points, self.minutes)
        kept = math.exp(-minutes / self._mean_life)
        fresh = (1 - kept) * self._mean_life  # the step's own start has faded too
        return ChargeStep(self.points * kept + points / minutes * fresh, self.minutes * kept + fresh)

    def fade(self, share: float) -> None:
        self.points *= share
        self.minutes *= share

    @property
    def rate(self) -> float | None:
        return self.points / self.minutes if self.points > 0 else None
