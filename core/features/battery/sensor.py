"""The battery as events: the whole reading, then charge, draw and two views of the power source."""

from collections.abc import Callable, Iterator, Sequence
from typing import cast

from ...beliefs.event import INFERRED, Event, EventKind, absent
from ...beliefs.moment import Moment
from ...beliefs.quantity import Quantity
from ...beliefs.trend import Pace
from ...engine.sampler import LOOK_SECONDS
from ...times import MINUTE
from .charge_movement import ChargeMovement
from .read import charge_off_mains
from .reading import BatteryReading, State
from .state import BATTERY, MAINS

SENSOR = "battery"
READING = "battery_reading"
ADAPTER = "adapter"
MOVEMENT = "charge movement"

QUANTITIES = (
    Quantity(
        "charge", "Charge", "{:.0f}%", 300, LOOK_SECONDS, 1.5, Pace(2, 1.2, 10 * MINUTE), notable_trend=True
    ),
    Quantity("power_source", "Power source", "{}", 60, LOOK_SECONDS),
    Quantity("draw", "Draw", "{:.0f} W", 60, MINUTE, 2, Pace(24, 3, 5 * MINUTE), plain_title="Battery power"),
)


class BatterySensor:
    def __init__(self, read_battery: Callable[[], BatteryReading]) -> None:
        self._read_battery = read_battery
        self._last = BatteryReading()
        self._plugged: bool | None = None
        self._movement = ChargeMovement()

    def check(self, now: Moment) -> Iterator[Event]:
        """While it drains, a cheap look can tell that it still does, and at the same whole percent."""
        last = self._last
        if last.state is State.DISCHARGING and last.plugged is False and len(last.packs) == 1:
            percent = charge_off_mains()
            if percent and round(percent) == round(last.percent or 0):
                yield Event("power_source", ADAPTER, BATTERY, now)
                yield Event("charge", SENSOR, percent, now)

    def read(self, now: Moment) -> Iterator[Event]:
        reading = self._last = self._read_battery()
        yield Event(READING, SENSOR, reading, now)
        changed = None not in (reading.plugged, self._plugged) and reading.plugged != self._plugged
        kind = EventKind.EDGE if changed else EventKind.SAMPLE
        if changed or reading.is_kept_at_limit:  # a fall to the limit says nothing of the charger
            self._movement = ChargeMovement()
        if reading.plugged is not None:
            self._plugged = reading.plugged
            yield Event("power_source", ADAPTER, MAINS if reading.plugged else BATTERY, now, kind=kind)
        elif self._plugged is None:
            yield absent("power_source", ADAPTER, now)

        if not reading.present:
            yield from (absent(topic, SENSOR, now) for topic in ("charge", "draw"))
            yield absent("power_source", MOVEMENT, now)
        elif reading.percent is not None:  # an unreadable battery says nothing, and so goes silent
            yield Event("charge", SENSOR, reading.percent, now, kind=kind)
            yield Event("draw", SENSOR, reading.watts, now, kind=kind)
            implied = self._movement.implied_source(reading.percent, reading.state, now)
            yield Event("power_source", MOVEMENT, implied, now, INFERRED)


def gist(events: Sequence[Event]) -> object:
    """What the icon and the alerts turn on. The draw and the forecast can wait for the minute's tick."""
    reading = cast(BatteryReading, events[0].value)
    return reading.percent and round(reading.percent), reading.state, reading.plugged
