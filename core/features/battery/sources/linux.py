"""Completes psutil's reading on Linux, from the kernel's folder of power supplies.

This module decides what the supplies mean together: which are the machine's packs, whether it is plugged
in, and where charging stops. `linux_supply` reads each one's own figures.

It is checked against recorded readings. No maker's charge limit has been tried on hardware.
"""

import glob
import os
from functools import cache

from ....formats.text import one_line
from ..reading import BatteryReading, Pack, Peripheral, State, combine
from .linux_supply import SUPPLIES, Supply, list_names, list_supplies, read_attribute

_AGREE_POINTS = 0.5  # the charge may move between psutil's reading and ours
_LEVELS = ("critical", "low", "normal", "high", "full")
_PORT_NAMES = ("source-psy", "usbpd")  # a USB-C port's status is the power's direction, not the pack's state
_MODE_LIMIT, _OLDER_MODE_LIMIT = 80, 60  # a long-life mode gives no figure; older Lenovos stop at 60%
# These are under /sys. Each holds 1 for a mode that is on, or a percent, or the start and end percents.
_MAKERS_FILES = (
    "bus/platform/devices/VPC2004:*/conservation_mode",
    "devices/platform/samsung/battery_life_extender",
    "devices/platform/sony-laptop/battery_care_limiter",
    "devices/platform/lg-laptop/battery_care_limit",
    "devices/platform/huawei-wmi/charge_control_thresholds",
    "bus/wmi/drivers/acer-wmi-battery/health_mode",
)


class LinuxBattery:
    """Reads the supplies in `folder`, and remembers which of them power the machine."""

    def __init__(self, folder: str = SUPPLIES) -> None:
        self._folder = folder
        self._followed: list[Supply] = []

    def complete(self, base: BatteryReading) -> BatteryReading:
        """Return psutil's reading `base`, with the details added and its known mistakes corrected.

        psutil reads the first supply that is named like a battery. Its reading is dropped if that is a mouse
        or one pack of several, and its charge also if the pack's other files contradict it. It knows only
        adapters named AC or AC0, so its word on the plug counts only where no adapter is listed.
        """
        folder, supplies = self._folder, list_supplies(self._folder)
        adapters = [supply for supply in supplies if supply.is_adapter]
        batteries = [supply for supply in supplies if supply.is_own_battery]
        self._followed = adapters + batteries
        if not supplies:
            return BatteryReading() if os.path.isdir(folder) else base
        names = (name for name in list_names(folder) if name.startswith("BAT") or "battery" in name.lower())
        has_base = base.present and [each.name for each in batteries] == [min(names, default="")]
        plugged = base.plugged if has_base and not adapters else _plugged(adapters, batteries)
        packs: list[Pack] = []
        for battery in batteries:
            pack = battery.as_pack()
            if has_base and _is_right(base.percent, pack):
                pack = pack._replace(percent=base.percent)
            pack = pack._replace(charge_limit_percent=_charge_limit(battery, pack, adapters, folder))
            packs.append(pack._replace(state=_state(battery, pack, adapters, plugged)))
        peripherals = [_peripheral(supply) for supply in supplies if supply.is_other_battery]
        reading = combine(packs, plugged, "psutil+sysfs" if has_base else "sysfs", peripherals)
        is_forced = (battery.choice("charge_behaviour") == "force-discharge" for battery in batteries)
        if reading.plugged and reading.state is State.DISCHARGING and any(is_forced):
            return reading._replace(draining_on_purpose=True)
        return reading

    def change_key(self) -> object:
        """Return a value that changes with a plug, a pack's state or a whole point of its charge.

        It follows the supplies that the latest reading found, so a new one counts within a minute.
        """
        return [supply.change_key() for supply in self._followed]


def _is_right(psutil_percent: float | None, pack: Pack) -> bool:
    """Tell whether psutil's charge can stand. It gives 0 for a gauge that has no reading."""
    return bool(psutil_percent) and (
        pack.percent is None or abs(pack.percent - psutil_percent) <= _AGREE_POINTS
    )


def _plugged(adapters: list[Supply], batteries: list[Supply]) -> bool | None:
    """Return whether the adapters say that the machine is plugged in, or `None` if they cannot tell."""
    mains = [adapter.number("online") for adapter in adapters if adapter.kind == "mains"]
    online = {adapter.kind for adapter in adapters if (adapter.number("online") or 0) > 0}
    if "mains" in online:
        return True
    if online:
        # A USB-C port can stay "online" after unplugging. Mains that is off and a draining pack outvote it.
        mains_is_off = any(each is not None for each in mains)
        return not (mains_is_off and any(battery.state is State.DISCHARGING for battery in batteries))
    # Idle ports prove nothing, because the machine may have a barrel plug that is not listed.
    return False if mains and None not in mains else None


def _state(battery: Supply, pack: Pack, adapters: list[Supply], plugged: bool | None) -> State:
    """Return the pack's state, corrected by its current, its charger and its charging thresholds."""
    state, current = pack.state, battery.number("current_now") or 0  # a negative current is a discharge
    if state is State.CHARGING and plugged is False and current < 0:
        return State.DISCHARGING
    if state is State.UNKNOWN:
        state = _chargers_state(adapters, plugged)
        if state is State.UNKNOWN and not plugged and current < 0:
            return State.DISCHARGING
    elif state is State.DISCHARGING and plugged and current > 0:
        state = State.CHARGING if _chargers_state(adapters, plugged) is State.CHARGING else state
    if plugged and not pack.watts and state is not State.FULL:
        is_inhibited = battery.choice("charge_behaviour").startswith("inhibit-charge")
        start = battery.number("charge_control_start_threshold") or battery.number("charge_start_threshold")
        waits_to_start = pack.charge_limit_percent and start and (pack.percent or 0) >= start
        is_idle = pack.watts == 0
        if (is_inhibited and (is_idle or state is not State.DISCHARGING)) or (waits_to_start and is_idle):
            return State.HOLDING
    return state


def _chargers_state(adapters: list[Supply], plugged: bool | None) -> State:
    """Return the state that the charger chips report. On phones and tablets the gauge often has none."""
    stating = (adapter for adapter in adapters if adapter.state is not State.UNKNOWN)
    chargers = [each for each in stating if not any(part in each.name.lower() for part in _PORT_NAMES)]
    if online := [charger.state for charger in chargers if charger.number("online") != 0]:
        return State.CHARGING if State.CHARGING in online else online[0]
    return State.DISCHARGING if chargers and not plugged else State.UNKNOWN


def _charge_limit(battery: Supply, pack: Pack, adapters: list[Supply], folder: str) -> float | None:
    """Return the percent at which charging stops, or `None` if the pack charges to the full.

    Makers show a limit as a threshold, as a long-life mode, or in a file of their own.
    """
    has_mode = False
    for supply in (battery, *adapters):
        mode = supply.choice("charge_types") or supply.choice("charge_type")
        has_mode |= mode == "long life"
        # Where a "Custom" mode is on offer, the thresholds count only in that mode.
        if mode == "custom" or "custom" not in supply.word("charge_types"):
            end = supply.number("charge_control_end_threshold") or supply.number("charge_stop_threshold")
            if end and 0 < end < 100:
                return end
    for path in _makers_files(folder):
        last = read_attribute(path).rpartition(" ")[2]
        has_mode |= last == "1"
        if last.isdecimal() and 1 < int(last) < 100:
            return int(last)
    if not has_mode:
        return None
    rests = pack.watts == 0 or pack.state in (State.FULL, State.HOLDING)
    return _OLDER_MODE_LIMIT if rests and -5 <= (pack.percent or 0) - _OLDER_MODE_LIMIT <= 2 else _MODE_LIMIT


@cache
def _makers_files(folder: str) -> list[str]:
    """Return the makers' files that exist. The search is done once, as it costs more than a reading."""
    root = glob.escape(os.path.dirname(os.path.dirname(folder)))
    return [path for pattern in _MAKERS_FILES for path in glob.glob(f"{root}/{pattern}")]


def _peripheral(supply: Supply) -> Peripheral:
    level, percent = supply.word("capacity_level"), supply.percent()
    if percent == 0 and supply.state is State.UNKNOWN:  # it is asleep, or has not reported yet
        percent = None
    name = one_line(supply.text("model_name").replace("\ufffd", ""), 60) or one_line(supply.name, 60)
    return Peripheral(name, percent, level if level in _LEVELS else None, supply.state)
