"""The forecast as people read it: rounded, and not flipping to and fro at a rounding boundary."""

from typing import NamedTuple

from ...formats.times import MINUTE
from .forecast import Forecast

_CLOSE_MINUTES = 30
_SLACK = 0.04  # of the figure; well inside the forecast's own error


class SteadyForecast(NamedTuple):
    """Each figure stays until the forecast is both a rounding step and `_SLACK` away from it."""

    empty_at: float | None = None
    full_at: float | None = None
    drain_percent_per_hour: float | None = None
    usual_percent_per_hour: float | None = None

    def after(self, forecast: Forecast, now: float) -> "SteadyForecast":
        return SteadyForecast(
            rounded_time(forecast.minutes_left, now, self.empty_at),
            rounded_time(forecast.minutes_to_full, now, self.full_at),
            _rounded_rate(forecast.drain_percent_per_hour, self.drain_percent_per_hour),
            _rounded_rate(forecast.usual_percent_per_hour, self.usual_percent_per_hour),
        )


def rounded_time(minutes: float | None, now: float, shown: float | None = None) -> float | None:
    """To five minutes, unless it is close: a forecast is no more exact than that."""
    if minutes is None:
        return None
    seconds, step = minutes * MINUTE, (5 if minutes > _CLOSE_MINUTES else 1) * MINUTE
    return _rounded(now + seconds, step, _SLACK * seconds, shown)


def _rounded_rate(rate: float | None, shown: float | None) -> float | None:
    return None if rate is None else _rounded(rate, 1, _SLACK * rate, shown)


def _rounded(value: float, step: float, slack: float, shown: float | None) -> float:
    if shown is not None and abs(value - shown) < max(step, slack):
        return shown
    return round(value / step) * step
