"""The processor's temperature. psutil has none on macOS or Windows."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...beliefs.event import Event, absent
from ...beliefs.moment import Moment
from ...beliefs.quantity import Quantity
from ...beliefs.trend import Pace
from ...engine.sampler import Sensor
from ...times import MINUTE

_SOURCE = "thermometer"
# The best first. Other chips measure a disk, the radio or the battery.
_PROCESSOR_CHIPS = ("coretemp", "k10temp", "zenpower", "cpu_thermal", "x86_pkg_temp", "thinkpad", "acpitz")
_PLAUSIBLE_CELSIUS = (1, 130)


class HeatSensor:
    def __init__(self, monitors: Path = Path("/sys/class/hwmon")) -> None:
        self._monitors = monitors
        self._file: Path | None = None

    def read(self, now: Moment) -> Iterator[Event]:
        # psutil reads every chip, which wakes sleeping disks, so it is asked only until one file is known.
        file, self._file = self._file or self._find_file(), None
        celsius = int(file.read_bytes()) / 1000 if file else _from_psutil()
        self._file = file
        if celsius is None:
            yield absent("heat", _SOURCE, now)
        elif _PLAUSIBLE_CELSIUS[0] <= celsius <= _PLAUSIBLE_CELSIUS[1]:
            yield Event("heat", _SOURCE, celsius, now)

    def _find_file(self) -> Path | None:
        files = {
            name.read_text("ascii", "replace").strip(): name.with_name("temp1_input")
            for name in self._monitors.glob("*/name")
        }
        return next(
            (files[chip] for chip in _PROCESSOR_CHIPS if chip in files and files[chip].exists()), None
        )


def _from_psutil() -> float | None:
    import psutil

    with warnings.catch_warnings(action="ignore"):  # about chips that cannot be read
        chips: dict[str, list[Any]] = getattr(psutil, "sensors_temperatures", dict[str, Any])()
    names = [name for name in chips if name in _PROCESSOR_CHIPS or "cpu" in name.lower() or "soc" in name]
    return max((entry.current for name in names for entry in chips[name]), default=None)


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
    Sensor("heat", HeatSensor().read),
)
