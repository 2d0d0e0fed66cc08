"""Whether the lid is open, on Linux and macOS."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from ...beliefs.event import Event, absent
from ...beliefs.moment import Moment
from ...beliefs.quantity import Quantity
from ...engine.sampler import Sensor
from ...system.children import run_child

_SOURCE = "lid switch"
_IOREG = ["/usr/sbin/ioreg", "-r", "-k", "AppleClamshellState", "-d", "1"]


def read_lid(now: Moment, buttons: Path = Path("/proc/acpi/button/lid")) -> Iterator[Event]:
    report = run_child(_IOREG, seconds=10).output if sys.platform == "darwin" else _read_button(buttons)
    state = lid_state(report)
    yield Event("lid", _SOURCE, state, now) if state else absent("lid", _SOURCE, now)


def lid_state(report: str) -> str | None:
    match = re.search(r'(?:state:|"AppleClamshellState" =)\s*(open|closed|No|Yes)', report)
    return match and ("open" if match[1] in ("open", "No") else "closed")


def _read_button(buttons: Path) -> str:
    return next((file.read_text("ascii", "replace") for file in buttons.glob("*/state")), "")


PARTS = (
    Quantity("lid", "Lid", "{}", 180),
    Sensor("lid", read_lid),
)
