"""The kernel's power-supply folder. Its figures are in µWh, µAh, µW, µA, µV and tenths of a degree."""

import os
import re
from collections.abc import Callable

from ...text import one_line
from . import plausible
from .combine import combine
from .reading import BatteryReading, Pack, Peripheral, State

SUPPLIES = "/sys/class/power_supply"

_MICRO = 1e6
_STATES = {
    "charging": State.CHARGING,
    "discharging": State.DISCHARGING,
    "full": State.FULL,
    "not charging": State.HOLDING,
}
_LEVELS = ("critical", "low", "normal", "high", "full")
_ADAPTER_TYPES = ("mains", "usb", "wireless", "brickid")  # older kernels add USB_PD, USB_C and so on
# For drivers that give no `scope`: their names, and the id of a HID device or a Bluetooth address.
_PERIPHERAL_NAME = (
    r"(?i)\bhid|wacom|wiimote|controller_batt|controller-batt|gamepad|xpad|\bgip|mouse|keyboard|stylus|headset"
    r"|\b000[35]:\w{4}:\w{4}\.|(\w\w:){5}\w\w"
)


class Supply:
    """One folder. A file that is missing, empty, unreadable or garbled has no value."""

    def __init__(self, folder: str, name: str) -> None:
        self.name = name
        self._path = f"{folder}/{name}"
        self._texts: dict[str, str] = {}  # so that one reading sees one value of each file

    def text(self, attribute: str) -> str:
        if attribute not in self._texts:
            self._texts[attribute] = _read(f"{self._path}/{attribute}")
        return self._texts[attribute]

    def word(self, attribute: str) -> str:
        return self.text(attribute).lower()

    def number(self, attribute: str) -> float | None:
        text = self.text(attribute)
        try:
            value = float(text) if text else None
        except ValueError:
            return None
        return value if value is not None and abs(value) < 2**31 - 1 else None  # the kernel's are C ints

    def units(self, attribute: str) -> float | None:
        """A figure in whole units, from the kernel's millionths."""
        value = self.number(attribute)
        return value and value / _MICRO

    @property
    def state(self) -> State:
        return _STATES.get(self.word("status"), State.UNKNOWN)

    @property
    def kind(self) -> str:
        """The supply's type, guessed where it gives none."""
        stated = self.word("type")
        if stated.isascii() and stated.isprintable() and stated not in ("", "unknown"):
            return stated
        if self.name.upper().startswith(("BAT", "CMB")) or "battery" in self.name.lower():
            return "battery"
        if self.text("online"):
            return "mains"
        return "battery" if not stated and (self.text("capacity") or self.text("energy_now")) else stated

    @property
    def is_peripheral(self) -> bool:
        scope = self.word("scope")
        if scope in ("device", "system") or self.name.startswith("BAT"):
            return scope == "device"
        return re.search(_PERIPHERAL_NAME, self.name) is not None


def correct(base: Callable[[], BatteryReading], folder: str = SUPPLIES) -> BatteryReading:
    """psutil looks at one battery, whoever's it is, so wherever the folder lists any, the folder is right.

    psutil is then not asked at all, since it would only read the same files a second time.
    """
    supplies = list_supplies(folder)
    if not supplies:
        return base()
    packs = [_pack(supply) for supply in supplies if is_own_battery(supply)]
    peripherals = [
        _peripheral(supply)
        for supply in supplies
        if (supply.kind == "ups" or (supply.kind == "battery" and supply.is_peripheral))
        and supply.number("present") != 0
    ]
    return combine(packs, _plugged(supplies, packs), "sysfs", peripherals)


def list_supplies(folder: str = SUPPLIES) -> list[Supply]:
    try:
        return [Supply(folder, name) for name in sorted(os.listdir(folder))]
    except OSError:
        return []


def is_own_battery(supply: Supply) -> bool:
    return supply.kind == "battery" and not supply.is_peripheral and supply.number("present") != 0


def _read(path: str) -> str:
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            return os.read(descriptor, 256).decode("utf-8", "replace").strip(" \t\r\n\0")
        finally:
            os.close(descriptor)
    except OSError:
        return ""


def _plugged(supplies: list[Supply], packs: list[Pack]) -> bool | None:
    mains: list[bool] = []
    ports: list[bool] = []
    mains_unreadable = False
    for supply in supplies:
        if supply.kind.startswith(_ADAPTER_TYPES) and supply.word("scope") != "device":
            online = supply.number("online")
            if online is not None:
                (mains if supply.kind == "mains" else ports).append(online > 0)
            elif supply.kind == "mains":
                mains_unreadable = True
    if any(mains):
        return True
    if any(ports):
        # A USB-C port can stay "online" after unplugging. Mains and a pack together outvote it.
        return not (mains and any(pack.state is State.DISCHARGING for pack in packs))
    # Idle ports prove nothing: the machine may have a barrel plug that is not listed.
    return False if mains and not mains_unreadable else None


def _pack(supply: Supply) -> Pack:
    full_wh = plausible.watt_hours(supply.units("energy_full"))
    full_ah = None if full_wh else plausible.watt_hours(supply.units("charge_full"))
    if full_ah:
        full_wh = plausible.watt_hours(full_ah * _nominal_volts(supply))
    limit = supply.number("charge_control_end_threshold") or supply.number("charge_stop_threshold")
    tenths = supply.number("temp")
    return Pack(
        name=one_line(supply.name),
        percent=_percent(supply),
        state=supply.state,
        watts=_watts(supply),
        full_wh=full_wh,
        health_percent=_health(supply, "energy") or _health(supply, "charge"),
        cycle_count=plausible.cycle_count(supply.number("cycle_count")),
        charge_limit_percent=limit if limit and 0 < limit < 100 else None,
        temperature_celsius=plausible.celsius(tenths and tenths / 10),
        full_ah=full_ah,
    )


def _percent(supply: Supply) -> float | None:
    """A ratio of like units is best: `capacity` is coarse, and some drivers take it against the design."""
    ratio = None
    for unit in ("energy", "charge"):
        full = supply.number(f"{unit}_full")
        if full:
            now = supply.number(f"{unit}_now")
            now = supply.number(f"{unit}_avg") if now is None else now
            if now and now > full > 0 and supply.state is State.FULL:
                return 100.0
            ratio = plausible.percent_of(now, full)
            if ratio:
                return ratio
    capacity = plausible.percent(supply.number("capacity"))
    if ratio is not None:
        return capacity or ratio
    gauge_is_blank = 0 in (supply.number("energy_full"), supply.number("charge_full"))
    return None if capacity == 0 and gauge_is_blank else capacity


def _health(supply: Supply, unit: str) -> float | None:
    full = supply.number(f"{unit}_full")
    return plausible.health(full, supply.number(f"{unit}_full_design")) if full else None


def _watts(supply: Supply) -> float | None:
    """The first figure that is not zero; drivers leave the files that they do not use at zero."""
    for moment in ("now", "avg"):
        power = plausible.watts(supply.units(f"power_{moment}"))
        if power:
            return power
        amps = supply.units(f"current_{moment}")
        volts = amps and (
            _volts(supply, "voltage_now") or _volts(supply, "voltage_avg") or _nominal_volts(supply)
        )
        if amps and volts:
            return plausible.watts(amps * volts)
        if 0 in (power, amps):
            return 0.0
    return None


def _volts(supply: Supply, attribute: str) -> float:
    volts = supply.units(attribute) or 0
    return volts if 1 < volts < 60 else 0


def _nominal_volts(supply: Supply) -> float:
    """ACPI gives the nominal voltage as the minimum; other drivers give both ends of the range."""
    ends = [volts for end in ("min", "max") if (volts := _volts(supply, f"voltage_{end}_design"))]
    return sum(ends) / len(ends) if ends else _volts(supply, "voltage_now")


def _peripheral(supply: Supply) -> Peripheral:
    level = supply.word("capacity_level")
    percent = _percent(supply)
    if percent == 0 and supply.state is State.UNKNOWN:  # it is asleep, or has not reported yet
        percent = None
    name = one_line(supply.text("model_name").replace("\ufffd", ""), 60) or one_line(supply.name, 60)
    return Peripheral(name, percent, level if level in _LEVELS else None, supply.state)
