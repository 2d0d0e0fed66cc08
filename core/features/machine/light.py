"""Ambient light, from Linux's industrial I/O devices."""

from collections.abc import Iterator
from pathlib import Path

from ...beliefs.event import Event, absent
from ...beliefs.moment import Moment
from ...beliefs.quantity import Quantity
from ...beliefs.trend import Pace
from ...engine.sampler import Sensor
from ...formats.times import MINUTE

_SOURCE = "light sensor"


def read_light(now: Moment, devices: Path = Path("/sys/bus/iio/devices")) -> Iterator[Event]:
    files = [*devices.glob("*/in_illuminance*_input"), *devices.glob("*/in_illuminance*_raw")]
    if not files:
        yield absent("ambient_light", _SOURCE, now)
        return
    file = files[0]
    lux = float(file.read_bytes())
    if file.name.endswith("_raw"):
        lux = (lux + _calibration(file, "offset", 0)) * _calibration(file, "scale", 1)
    yield Event("ambient_light", _SOURCE, max(0.0, lux), now)


def _calibration(raw: Path, name: str, default: float) -> float:
    file = raw.with_name(raw.name.removesuffix("raw") + name)
    return float(file.read_bytes()) if file.exists() else default


PARTS = (
    Quantity(
        "ambient_light",
        "Ambient light",
        "{:.0f} lux",
        180,
        tolerance=50,
        pace=Pace(400, 80, 5 * MINUTE),
        plain_title="Room",
        meanings={0: "dark", 10: "dim", 100: "lit", 1000: "bright"},
    ),
    Sensor("light", read_light),
)
