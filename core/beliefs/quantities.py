"""Everything that Tidelamp holds a belief about, with its timing and tolerances."""

from typing import NamedTuple

from ..times import MINUTE
from .trend import Pace

BATTERY_PERIOD_SECONDS = 15
SLOW_PERIOD_SECONDS = 60

MAINS, BATTERY = "mains", "battery"  # the values of `power_source`
_CLOCK_SKEW_SECONDS = 300


class Quantity(NamedTuple):
    title: str
    shape: str  # how a value is written for people, as a format string
    half_life_seconds: float
    period_seconds: float = SLOW_PERIOD_SECONDS
    tolerance: float = 0  # two values this close agree
    pace: Pace | None = None  # words have no trend
    fades: bool = False  # a decaying field: the value itself halves with each half-life

    def in_words(self, value: float | str) -> str:
        return self.shape.format(value)


def _fading(title: str, half_life_seconds: float) -> Quantity:
    pace = Pace(0.1 * 60 * MINUTE / half_life_seconds, 0.1, half_life_seconds)
    return Quantity(title, "{:.1f}", half_life_seconds, tolerance=0.15, pace=pace, fades=True)


QUANTITIES = {
    "charge": Quantity("Charge", "{:.0f}%", 300, BATTERY_PERIOD_SECONDS, 1.5, Pace(2, 1.2, 10 * MINUTE)),
    "power_source": Quantity("Power source", "{}", 60, BATTERY_PERIOD_SECONDS),
    "draw": Quantity("Draw", "{:.0f} W", 60, BATTERY_PERIOD_SECONDS, 2, Pace(24, 3, 5 * MINUTE)),
    "heat": Quantity("Heat", "{:.0f} °C", 120, tolerance=4, pace=Pace(40, 6, 5 * MINUTE)),
    "load": Quantity("Load", "{:.0%}", 180, tolerance=0.15, pace=Pace(1.2, 0.2, 5 * MINUTE)),
    "memory": Quantity("Memory", "{:.0%}", 180, tolerance=0.05, pace=Pace(0.15, 0.04, 10 * MINUTE)),
    "lid": Quantity("Lid", "{}", 180),
    "ambient_light": Quantity(
        "Ambient light", "{:.0f} lux", 180, tolerance=50, pace=Pace(400, 80, 5 * MINUTE)
    ),
    "input": _fading("Input", 2 * MINUTE),
    "attendedness": _fading("Attendedness", 5 * MINUTE),
    "workspace_activity": _fading("Workspace activity", 30 * MINUTE),
    "agent_activity": _fading("Agent activity", 5 * MINUTE),
}


def faded(seconds: float, half_life_seconds: float) -> float:
    """What is left of 1 after `seconds`."""
    return 0.5 ** (max(0.0, seconds) / half_life_seconds)


def level_after(name: str, seconds: float) -> float:
    """The value of a decaying field, `seconds` after the last thing that fed it."""
    wrongly_dated = seconds < -_CLOCK_SKEW_SECONDS  # it would stay at 1 until the calendar caught up
    return 0.0 if wrongly_dated else faded(seconds, QUANTITIES[name].half_life_seconds)
