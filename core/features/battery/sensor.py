"""The battery as events: the whole reading, then charge, draw and two views of the power source."""

from collections.abc import Callable, Iterator, Sequence
from typing import cast

from ...beliefs.event import DIRECT, INFERRED, Event, EventKind, absent
from ...beliefs.jump_filter import JumpFilter
from ...beliefs.moment import Moment
from ...beliefs.quantity import Quantity
from ...beliefs.trend import Pace
from ...engine.sampler import LOOK_SECONDS
from ...formats.times import MINUTE
from .charge_movement import ChargeMovement
from .plausible import is_level_jump, is_watts_jump
from .read import charge_off_mains
from .reading import BatteryReading, State
from .state import BATTERY, MAINS

SENSOR = "battery"
READING = "battery_reading"
ADAPTER = "adapter"
MOVEMENT = "charge movement"

_JUMP_LASTS_SECONDS = 10  # gauges misread for a few seconds around a resume or a plug
_PLUG_LASTS_SECONDS = 5  # a USB-C charger drops out for a moment whenever it negotiates

QUANTITIES = (
    Quantity(
        "charge", "Charge", "{:.0f}%", 300, LOOK_SECONDS, 1.5, Pace(2, 1.2, 10 * MINUTE), notable_trend=True
    ),
    Quantity("power_source", "Power source", "{}", 60, LOOK_SECONDS),
    Quantity("draw", "Draw", "{:.0f} W", 60, MINUTE, 2, Pace(24, 3, 5 * MINUTE), plain_title="Battery power"),
)


class BatterySensor:
    """Reads the battery, and keeps wild readings from everything that rests on it.

    A command that `looks_once` cannot wait for a second reading, so it believes the first.
    """

    def __init__(self, read_battery: Callable[[], BatteryReading], *, looks_once: bool = False) -> None:
        self._read_battery = read_battery
        self._last = BatteryReading()
        self._plugged: bool | None = None
        self._movement = ChargeMovement()
        self._jump_seconds, plug_seconds = (
            (0, 0) if looks_once else (_JUMP_LASTS_SECONDS, _PLUG_LASTS_SECONDS)
        )
        self._level = JumpFilter[float | None](is_level_jump, self._jump_seconds)
        self._supply = JumpFilter[object](lambda before, after, _: before not in (None, after), plug_seconds)
        self._watts: JumpFilter[float] | None = None  # only on discharge, where the forecast can alarm

    def is_unsure(self) -> bool:
        return self._level.is_unsure() or self._supply.is_unsure()

    def check(self, now: Moment) -> Iterator[Event]:
        """While it drains, a cheap look can tell that it still does, and at the same whole percent."""
        last = self._last
        is_draining = last.state is State.DISCHARGING and last.plugged is False
        if is_draining and len(last.packs) == 1 and not self.is_unsure():
            percent = charge_off_mains()
            if percent and round(percent) == round(last.percent or 0) and self._level.accepts(percent, now):
                yield Event("power_source", ADAPTER, BATTERY, now)
                yield Event("charge", SENSOR, percent, now)

    def read(self, now: Moment) -> Iterator[Event]:
        reading = self._read_battery()
        supply_is_sure = self._supply.accepts((reading.plugged, reading.state is State.DISCHARGING), now)
        if not self._level.accepts(reading.percent, now):
            if (at := self._level.believed_at) and not now.slept_since(at):
                return  # the last reading is still good
            reading = reading._replace(percent=None)
        if supply_is_sure:
            yield from self._events(self._with_believed_watts(reading, now), now)
        else:  # the icon shows a plug at once; alerts, holds and the history wait until it has lasted
            yield Event(READING, SENSOR, reading, now, INFERRED)
            if reading.percent is not None:
                yield Event("charge", SENSOR, reading.percent, now)

    def _with_believed_watts(self, reading: BatteryReading, now: Moment) -> BatteryReading:
        """Keep the last draw in place of a surge. Real loads surge often, so it gets no extra look."""
        if reading.state is not State.DISCHARGING:
            self._watts = None
        elif reading.watts is not None:
            self._watts = self._watts or JumpFilter(is_watts_jump, self._jump_seconds)
            if not self._watts.accepts(reading.watts, now):
                return reading._replace(watts=self._watts.believed)
        return reading

    def _events(self, reading: BatteryReading, now: Moment) -> Iterator[Event]:
        self._last = reading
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


def is_confirmed(reading: Event) -> bool:
    return reading.quality == DIRECT


def change_key(events: Sequence[Event]) -> object:
    """What the icon and the alerts turn on. The draw and the forecast can wait for the minute's tick."""
    if not events:
        return None
    reading = cast(BatteryReading, events[0].value)
    return reading.percent and round(reading.percent), reading.state, reading.plugged, is_confirmed(events[0])
