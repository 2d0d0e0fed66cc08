"""How far the charge really moved, from a gauge that is coarse, late and now and then wrong.

Movement is timed from one change of the gauge to the next, so it does not depend on how often we look.
Rates are in points of charge per minute.
"""

from ...formats.times import HOUR, MINUTE
from .rates import NO_STEP, ChargeStep
from .reading import State
from .sample import Sample

_TYPICAL_RATE = 12 / 60  # stands in for a machine of which nothing is known yet
_SLOWEST_RATE = 1 / 60  # a power figure below this is a gauge that has not woken up
_FASTEST_RATE = 3.0
_TOLERANCE = 3  # the factor by which the charge may disagree with the power, or with what was expected
_PATIENCE_MINUTES = 3  # an oddity that lasts this long is real
_PATIENCE_STEPS = 3
_LARGEST_WOBBLE = 5  # points

_SHORTEST_SLEEP, _LONGEST_SPACING, _LONGEST_AWAKE_GAP = 2, 15, 120  # minutes
_SLEEP_SPACINGS = 10  # a gap of this many usual spacings is suspect
_AWAKE_SHARE = 0.7  # of the expected movement: with that much, the machine was on during the gap


class Meter:
    """Follows the charge in one direction: down for `DISCHARGING`, up for `CHARGING`."""

    def __init__(self, direction: State) -> None:
        self._sign = 1 if direction is State.CHARGING else -1
        self._last: Sample | None = None
        self._interrupted = False
        self._spacing = float(_LONGEST_SPACING)
        self._power_agrees = True
        self._from_full = False
        self._rush_steps, self._rush_minutes = 0, 0.0
        self._rough_step = NO_STEP  # a guess from a step whose start was not seen
        self.minutes_away = 0.0  # how long the latest sample's break was; 0 if it followed none
        self.percent = 0.0  # where the gauge last came to; a wobble backwards does not move it
        self._start_step(0.0, on_edge=False)

    def interrupt(self) -> None:
        """The battery is doing something else."""
        self._interrupted = True

    def advance(self, sample: Sample, expected_rate: float | None) -> ChargeStep | None:
        """Take in the next sample. Returns the step that it completes, if any."""
        last, self._last = self._last, sample
        minutes = (sample.time - last.time) / MINUTE if last else 0.0
        moved = self._sign * (sample.percent - self.percent)
        if last is None or self._interrupted or self._slept(minutes, moved, expected_rate):
            self._interrupted = False
            self.minutes_away = max(minutes, 0.0)
            self._start_step(sample.percent, on_edge=False)
            return None
        self.minutes_away = 0.0
        self._spacing += (minutes - self._spacing) / 4
        self._minutes += minutes
        if power_rate := _power_rate(sample):
            self._powered = ChargeStep(
                self._powered.points + power_rate * minutes, self._powered.minutes + minutes
            )
        if moved > 0:
            is_sudden = moved - 1 > _FASTEST_RATE * minutes
            self._points += moved
            if self._is_warming_up() and not is_sudden:
                self.percent = sample.percent
                return None
            return self._finish_step(sample, expected_rate, is_sudden=is_sudden)
        self._wobble_minutes = self._wobble_minutes + minutes if moved < -1 else 0.0
        if moved < -_LARGEST_WOBBLE or self._wobble_minutes > _PATIENCE_MINUTES:
            self._start_step(sample.percent, on_edge=False)
        return None

    def unfinished_step(self, expected_rate: float | None) -> ChargeStep:
        """What can be said of the time since the gauge last moved."""
        if self._last and (self._power_agrees or expected_rate is None):
            if self._powered.minutes:
                return self._powered
            knows_better = self._on_edge and expected_rate is not None
            if not knows_better and (power_rate := _power_rate(self._last)):
                return ChargeStep(power_rate, 1.0)  # a lone power figure counts as one minute
        if expected_rate is None:
            return self._rough_step
        if expected_rate * self._minutes > 1 and self.percent < 100:
            return ChargeStep(1.0, self._minutes)  # overdue: it has moved one point at most
        return NO_STEP

    def unshown_points(self, rate: float) -> float:
        """How far the charge has probably moved past what the gauge shows."""
        return min(1.0, rate * self._minutes) if self._on_edge else 0.0

    def _start_step(self, percent: float, *, on_edge: bool) -> None:
        self.percent = percent
        self._on_edge = on_edge  # the gauge was seen to change at the start of this step
        self._is_first = not on_edge or self._from_full
        self._from_full = percent >= 100  # gauges linger at 100, or tumble from it
        self._points = self._minutes = self._wobble_minutes = 0.0
        self._powered = NO_STEP

    def _is_warming_up(self) -> bool:
        """A fine gauge's first few moves say more about when it refreshes than about the drain."""
        has_power = self._power_agrees and self._powered.minutes > 0
        return self._is_first and has_power and not self._from_full and self._minutes < _PATIENCE_MINUTES

    def _slept(self, minutes: float, moved: float, expected_rate: float | None) -> bool:
        """Also true of a clock that was stepped, either way."""
        if 0 <= minutes <= max(_SHORTEST_SLEEP, min(_LONGEST_SPACING, _SLEEP_SPACINGS * self._spacing)):
            return False
        awake_rate = _AWAKE_SHARE * (expected_rate or _TYPICAL_RATE / 2)
        return not 0 < minutes <= _LONGEST_AWAKE_GAP or moved < awake_rate * minutes

    def _finish_step(
        self, sample: Sample, expected_rate: float | None, *, is_sudden: bool
    ) -> ChargeStep | None:
        points, minutes, powered = self._points, self._minutes, self._powered
        on_edge, is_first, from_full = self._on_edge, self._is_first, self._from_full
        self._start_step(sample.percent, on_edge=True)
        if minutes >= 1 and points <= 1:
            self._rough_step = ChargeStep(points, 2 * minutes if sample.percent % 1 == 0 else minutes)
        if not minutes or from_full:
            return None
        power_rate = powered.points / powered.minutes if powered.minutes else None
        trusted_rate = power_rate if self._power_agrees else None
        likely_rate = trusted_rate or expected_rate or _TYPICAL_RATE
        if not on_edge and points <= 1 and points / minutes > likely_rate:
            # We joined this step midway, so it only seems quick.
            return ChargeStep(trusted_rate * minutes, minutes) if trusted_rate else None
        fastest = _TOLERANCE * likely_rate if trusted_rate or is_sudden else _FASTEST_RATE
        if self._is_jump(points, minutes, min(fastest, _FASTEST_RATE)):
            self._on_edge = not is_sudden  # a jump lands anywhere within a point
            return None
        if power_rate:
            self._power_agrees = 1 / _TOLERANCE < points / minutes / power_rate < _TOLERANCE
        return powered if is_first and trusted_rate and self._power_agrees else ChargeStep(points, minutes)

    def _is_jump(self, points: float, minutes: float, fastest: float) -> bool:
        """Too quick to be drain, unless it keeps happening."""
        if points <= fastest * minutes / 2:
            self._rush_steps, self._rush_minutes = 0, 0.0
            return False
        self._rush_steps += 1
        self._rush_minutes += minutes
        keeps_happening = self._rush_steps >= _PATIENCE_STEPS and self._rush_minutes >= _PATIENCE_MINUTES
        return points > fastest * minutes and not keeps_happening


def _power_rate(sample: Sample) -> float | None:
    if not sample.watts or not sample.full_wh:
        return None
    rate = 100 * sample.watts / sample.full_wh * MINUTE / HOUR
    return rate if _SLOWEST_RATE <= rate <= 2 * _FASTEST_RATE else None
