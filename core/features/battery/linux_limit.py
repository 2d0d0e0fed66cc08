"""Where charging stops on Linux. Makers show it as a threshold, a mode or a switch of their own."""

import glob
import os
from functools import cache

from .linux_supply import Supply, read_attribute
from .reading import State

_MODE_LIMIT, _OLDER_MODE_LIMIT = 80, 60  # a mode gives no figure; older Lenovos stop at the lower one
_OLDER_MODE_REST = (55, 62)
# Below /sys. Each holds 1 for a mode that is on, or a percent, or the start and end percents.
_MAKERS_FILES = (
    "bus/platform/devices/VPC2004:*/conservation_mode",
    "devices/platform/samsung/battery_life_extender",
    "devices/platform/sony-laptop/battery_care_limiter",
    "devices/platform/lg-laptop/battery_care_limit",
    "devices/platform/huawei-wmi/charge_control_thresholds",
    "bus/wmi/drivers/acer-wmi-battery/health_mode",
)


def charge_limit(
    battery: Supply, adapters: list[Supply], folder: str, percent: float | None, watts: float | None
) -> float | None:
    """`None` if it charges to the full."""
    has_mode = False
    for supply in (battery, *adapters):
        mode = supply.choice("charge_types") or supply.choice("charge_type")
        has_mode |= mode == "long life"
        # Where "Custom" is on offer, the thresholds count in that mode alone.
        if mode != "custom" and "custom" in supply.word("charge_types"):
            continue
        end = supply.number("charge_control_end_threshold")
        if end is None and supply is battery:
            end = supply.number("charge_stop_threshold")
        if end and 0 < end < 100:
            return end
    for path in _makers_files(folder):
        last = read_attribute(path).rpartition(" ")[2]
        has_mode |= last == "1"
        if last.isdecimal() and 1 < int(last) < 100:
            return int(last)
    if not has_mode:
        return None
    rests = watts == 0 or battery.state in (State.FULL, State.HOLDING)
    is_older = rests and _OLDER_MODE_REST[0] <= (percent or 0) <= _OLDER_MODE_REST[1]
    return _OLDER_MODE_LIMIT if is_older else _MODE_LIMIT


@cache
def _makers_files(folder: str) -> list[str]:
    root = glob.escape(os.path.dirname(os.path.dirname(folder)))
    return [path for pattern in _MAKERS_FILES for path in glob.glob(f"{root}/{pattern}")]
