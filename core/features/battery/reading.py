"""What is known about the battery at one moment. `None` always means unknown."""

from enum import StrEnum
from typing import NamedTuple

JUMP_POINTS = 10  # more than this between two waking readings is a swap or a recalibration
LIMIT_SLACK = 2  # points by which a pack stops short of its limit
BLANK_FROM_PERCENT = 5  # a gauge that falls to 0 from higher than this has lost its reading


class State(StrEnum):
    CHARGING = "charging"
    DISCHARGING = "discharging"
    FULL = "full"
    HOLDING = "holding"  # on mains and not charging, usually at a charge limit
    UNKNOWN = "unknown"


class Pack(NamedTuple):
    """One of the machine's own batteries."""

    name: str
    percent: float | None = None
    state: State = State.UNKNOWN
    watts: float | None = None  # never negative: the state gives the direction
    full_wh: float | None = None
    health_percent: float | None = None
    cycle_count: int | None = None
    charge_limit_percent: float | None = None
    temperature_celsius: float | None = None
    full_ah: float | None = None  # sizes a pack that gives no voltage, and so no energy


class Peripheral(NamedTuple):
    """A battery that is not the machine's: a mouse, a pen, a UPS."""

    name: str
    percent: float | None = None
    level: str | None = None  # "critical", "low", "normal", "high" or "full"
    state: State = State.UNKNOWN


class BatteryReading(NamedTuple):
    """All of the machine's packs, taken as one battery."""

    present: bool = False
    percent: float | None = None
    state: State | None = None  # None only when no battery is present
    plugged: bool | None = None
    watts: float | None = None
    health_percent: float | None = None
    cycle_count: int | None = None
    full_wh: float | None = None
    charge_limit_percent: float | None = None
    temperature_celsius: float | None = None
    packs: tuple[Pack, ...] = ()
    peripherals: tuple[Peripheral, ...] = ()
    source: str = "psutil"
    draining_on_purpose: bool = False  # on mains: down to the charge limit, or by order

    @property
    def is_kept_at_limit(self) -> bool:
        """On mains, at the charge limit or above it, where firmware may let the charge fall."""
        limit = self.charge_limit_percent
        return bool(self.plugged and limit and (self.percent or 0) >= limit - LIMIT_SLACK)
