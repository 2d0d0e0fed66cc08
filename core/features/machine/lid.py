"""Whether the lid is open, on Linux and macOS."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from ...beliefs.event import Event, absent
from ...beliefs.moment import Moment
from ...beliefs.quantity import Quantity
from ...engine.sampler import Sensor

_SOURCE = "lid switch"


def read_lid(now: Moment, buttons: Path = Path("/proc/acpi/button/lid")) -> Iterator[Event]:
    report = _ask_ioreg() if sys.platform == "darwin" else _read_button(buttons)
    state = lid_state(report)
    yield Event("lid", _SOURCE, state, now) if state else absent("lid", _SOURCE, now)


def lid_state(report: str) -> str | None:
    match = re.search(r'(?:state:|"AppleClamshellState" =)\s*(open|closed|No|Yes)', report)
    return match and ("open" if match[1] in ("open", "No") else "closed")


def _read_button(buttons: Path) -> str:
    return next((file.read_text("ascii", "replace") for file in buttons.glob("*/state")), "")


def _ask_ioreg() -> str:
    import subprocess

    command = ["/usr/sbin/ioreg", "-r", "-k", "AppleClamshellState", "-d", "1"]
    return subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=10).stdout


PARTS = (
    Quantity("lid", "Lid", "{}", 180),
    Sensor("lid", read_lid),
)
