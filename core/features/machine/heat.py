"""The processor's temperature. psutil has none on macOS or Windows."""

import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...beliefs.event import Event, absent
from ...beliefs.jump_filter import JumpFilter
from ...beliefs.moment import Moment
from ...beliefs.quantity import Quantity
from ...beliefs.trend import Pace
from ...engine.sampler import Sensor
from ...formats.times import MINUTE
from ..battery.linux_supply import read_attribute

_SOURCE = "thermometer"
# The best first. Other chips measure a disk, the radio or the battery.
_PROCESSOR_CHIPS = ("coretemp", "k10temp", "zenpower", "cpu_thermal", "x86_pkg_temp", "thinkpad", "acpitz")
_PLAUSIBLE_CELSIUS = (1, 130)
_NEARLY_TOO_HOT_CELSIUS, _JUMP_CELSIUS, _JUMP_LASTS_SECONDS = 85, 8, 5


def _is_jump(before: float | None, after: float, _seconds: float) -> bool:
    """Tell whether it leapt into or out of the heat that ends a hold. Lower down, it leaps all day."""
    if before is None:
        return False
    return abs(after - before) > _JUMP_CELSIUS and max(before, after) >= _NEARLY_TOO_HOT_CELSIUS


class HeatSensor:
    def __init__(self, classes: Path = Path("/sys/class")) -> None:
        self._classes = classes
        self._file: Path | None = None
        self.jumps = JumpFilter[float](_is_jump, _JUMP_LASTS_SECONDS)

    def read(self, now: Moment) -> Iterator[Event]:
        # psutil reads every chip, which wakes sleeping disks, so it is asked only until one file is known.
        file, self._file = self._file or self._find_file(), None
        celsius = int(file.read_bytes()) / 1000 if file else self._from_psutil()
        self._file = file
        if celsius is None:
            yield absent("heat", _SOURCE, now)
        elif _PLAUSIBLE_CELSIUS[0] <= celsius <= _PLAUSIBLE_CELSIUS[1] and self.jumps.accepts(celsius, now):
            yield Event("heat", _SOURCE, celsius, now)

    def _find_file(self) -> Path | None:
        chips = self._chips("hwmon/*/name")
        files = (chips[chip] / "temp1_input" for chip in _PROCESSOR_CHIPS if chip in chips)
        return next(filter(Path.exists, files), None)

    def _from_psutil(self) -> float | None:
        names = self._chips("hwmon/*/name", "hwmon/*/device/name", "thermal/thermal_zone*/type")
        if sys.platform == "linux" and not any(map(_is_processor, names)):
            return None  # it would find nothing, and stay in memory
        import psutil

        with warnings.catch_warnings(action="ignore"):  # about chips that cannot be read
            chips: dict[str, list[Any]] = getattr(psutil, "sensors_temperatures", dict[str, Any])()
        return max(
            (entry.current for name in filter(_is_processor, chips) for entry in chips[name]), default=None
        )

    def _chips(self, *patterns: str) -> dict[str, Path]:
        """Each one's folder, by the name in a file that matches."""
        files = (file for pattern in patterns for file in self._classes.glob(pattern))
        return {read_attribute(str(file)): file.parent for file in files}


def _is_processor(chip: str) -> bool:
    return chip in _PROCESSOR_CHIPS or "cpu" in chip.lower() or "soc" in chip


_HEAT = HeatSensor()
PARTS = (
    Quantity(
        "heat",
        "Heat",
        "{:.0f} °C",
        120,
        tolerance=4,
        pace=Pace(40, 6, 5 * MINUTE),
        notable_trend=True,
        plain_title="Temperature",
        meanings={0: "cool", 55: "warm", 75: "hot", 90: "very hot"},
    ),
    Sensor("heat", _HEAT.read, is_unsure=_HEAT.jumps.is_unsure),
)
