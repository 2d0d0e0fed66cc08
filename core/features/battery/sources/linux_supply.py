"""Reads one power supply from the Linux kernel's folder, allowing for the faults of drivers.

The kernel's figures are in µWh, µAh, µW, µA, µV and tenths of a degree.
"""

import os
import re

from ....formats.text import one_line
from ....formats.times import HOUR
from ....system.files import read_start
from .. import plausible
from ..reading import Pack, State

SUPPLIES = "/sys/class/power_supply"

_TEST_SUPPLIES = ("test_ac", "test_battery", "test_usb")  # the kernel's test_power module makes these
_STATES = {state.value: state for state in State} | {"not charging": State.HOLDING}
_ADAPTER_TYPES = ("mains", "usb", "wireless", "brickid")  # older kernels add USB_PD, USB_C and so on
# This finds peripherals whose drivers give no `scope`: by name, HID device id or Bluetooth address.
_PERIPHERAL_NAME = (
    r"(?i)\bhid|wacom|wiimote|controller_batt|controller-batt|gamepad|xpad|\bgip|mouse|keyboard|stylus|headset"
    r"|\b000[35]:\w{4}:\w{4}\.|(\w\w:){5}\w\w"
)
_AGREE_POINTS, _AGREE_FACTOR = 3, 2  # how far two figures for the charge, or for the power, may differ
_STUCK_PERCENT = 90  # a ratio below this is wrong when both the status and `capacity` say full
_TYPICAL_WH, _TYPICAL_HOURS, _TYPICAL_CHARGING_HOURS, _RESTING_WATTS = 50, 6, 2, 0.01


class Supply:
    """One supply's folder. A file that is missing, empty, unreadable or garbled has no value."""

    def __init__(self, folder: str, name: str) -> None:
        self.name = name
        self._path = f"{folder}/{name}"
        # Each file is read at most once. Listing them first saves trying the many that do not exist.
        self._texts: dict[str, str | None] = dict.fromkeys(list_names(self._path))
        self.kind = self._kind()

    def change_key(self) -> object:
        """Read anew the few files that change with the plug, the state or a whole point of the charge."""
        self._texts = dict.fromkeys(self._texts)
        if self.kind != "battery":
            return self.text("status"), self.text("online")
        return self.text("status"), self.text("capacity") or round(self.percent() or 0)

    def text(self, attribute: str) -> str:
        text = self._texts.get(attribute, "")
        if text is None:
            text = self._texts[attribute] = read_attribute(f"{self._path}/{attribute}")
        return text

    def word(self, attribute: str) -> str:
        return self.text(attribute).lower()

    def number(self, attribute: str) -> float | None:
        try:
            value = float(self.text(attribute)) if attribute in self._texts else None
        except ValueError:
            return None
        return value if value is not None and abs(value) < 2**31 - 1 else None  # the kernel's are C ints

    def units(self, attribute: str) -> float | None:
        """Return a figure in whole units, from the kernel's millionths."""
        value = self.number(attribute)
        return value and value / 1e6

    def choice(self, attribute: str) -> str:
        """Return the selected value of those that a file lists: `Fast [Long_Life]` gives "long life"."""
        return self.word(attribute).rpartition("[")[2].partition("]")[0].replace("_", " ")

    @property
    def state(self) -> State:
        return _STATES.get(self.word("status"), State.UNKNOWN)

    @property
    def is_adapter(self) -> bool:
        return self.kind.startswith(_ADAPTER_TYPES) and self.word("scope") != "device"

    @property
    def is_own_battery(self) -> bool:
        """Tell whether this is a pack that powers the machine."""
        is_there = self.kind == "battery" and self.number("present") != 0
        return is_there and not self._is_peripheral() and not self._is_dummy()

    @property
    def is_other_battery(self) -> bool:
        """Tell whether this is a UPS, or the battery of a device such as a mouse."""
        is_other = self.kind == "ups" or (self.kind == "battery" and self._is_peripheral())
        return is_other and self.number("present") != 0

    def as_pack(self) -> Pack:
        """Return the figures that this battery gives by itself, which leaves out the charge limit."""
        full_wh = plausible.watt_hours(self.units("energy_full"))
        full_ah = None if full_wh else plausible.watt_hours(self.units("charge_full"))
        if full_ah:
            full_wh = plausible.watt_hours(full_ah * self._nominal_volts())
        percent, tenths = self.percent(), self.number("temp")
        return Pack(
            name=one_line(self.name),
            percent=percent,
            state=self.state,
            watts=self._watts(percent, full_wh or _TYPICAL_WH),
            full_wh=full_wh,
            health_percent=self._health("energy") or self._health("charge"),
            cycle_count=plausible.cycle_count(self.number("cycle_count")),
            temperature_celsius=plausible.celsius(tenths and tenths / 10),
            full_ah=full_ah,
        )

    def percent(self) -> float | None:
        """Return the charge, from the energy or charge files if they are sound, and else from `capacity`.

        `capacity` comes second because it is coarse, and some drivers compute it against the design size.
        """
        capacity, ratio = plausible.percent(self.number("capacity")), self._ratio("energy")
        if not ratio:
            other = self._ratio("charge")
            ratio = ratio if other is None else other
        elif capacity and abs(ratio - capacity) > _AGREE_POINTS:
            other = self._ratio("charge")
            ratio = other if other and abs(other - capacity) <= _AGREE_POINTS else ratio
        if ratio is None:
            gauge_is_blank = 0 in (self.number("energy_full"), self.number("charge_full"))
            return None if capacity == 0 and gauge_is_blank else capacity
        if self.state is State.FULL and (ratio > 100 or (capacity == 100 and ratio < _STUCK_PERCENT)):
            return 100.0
        return capacity if capacity and not 0 < ratio <= plausible.MOST_PERCENT else plausible.percent(ratio)

    def _kind(self) -> str:
        """Return the supply's type, which is guessed where it gives none."""
        stated = self.word("type")
        is_charger = "charger" in self.name.lower() and stated in ("", "unknown", "battery")
        if is_charger and not any(map(self.text, ("capacity", "energy_now", "charge_now"))):
            return "usb"  # some charger chips call themselves a battery
        if stated.isascii() and stated.isprintable() and stated not in ("", "unknown"):
            return stated
        if self.name.upper().startswith(("BAT", "CMB")) or "battery" in self.name.lower():
            return "battery"
        if self.text("online"):
            return "mains"
        return "battery" if not stated and (self.text("capacity") or self.text("energy_now")) else stated

    def _is_dummy(self) -> bool:
        """Tell whether no battery is really there. Firmware, virtual machines and WSL list such ones."""
        if self.number("capacity") or self.number("energy_now") or self.number("charge_now"):
            return "dummy" in f"{self.name} {self.text('model_name')}".lower()
        if any(self.number(f"{unit}_full{end}") for unit in ("energy", "charge") for end in ("", "_design")):
            return False
        if self.number("capacity") == 0 and self.state is State.FULL:
            return True
        sizes = (self.number(name) for name in ("energy_full_design", "charge_full_design", "voltage_now"))
        return 0 in sizes and not self.number("voltage_now")

    def _is_peripheral(self) -> bool:
        scope = self.word("scope")
        if scope in ("device", "system") or self.name.startswith("BAT"):
            return scope == "device"
        return re.search(_PERIPHERAL_NAME, self.name) is not None

    def _ratio(self, unit: str) -> float | None:
        """Return the percent that the files of `unit` give, which is "energy" or "charge"."""
        full, now = self.number(f"{unit}_full"), self.number(f"{unit}_now")
        now = self.number(f"{unit}_avg") if now is None else now
        return 100 * now / full if full and full > 0 and now is not None and now >= 0 else None

    def _health(self, unit: str) -> float | None:
        return plausible.health(self.number(f"{unit}_full"), self.number(f"{unit}_full_design"))

    def _watts(self, percent: float | None, full_wh: float) -> float | None:
        """Return the power, from its own file or as current times voltage.

        Drivers leave the files that they do not use at zero, and some fill one with nonsense.
        """
        for moment in ("now", "avg"):
            power, amps = plausible.watts(self.units(f"power_{moment}")), self.units(f"current_{moment}")
            volts = amps and (self._volts("now") or self._volts("avg") or self._nominal_volts())
            product = plausible.watts(amps * volts) if amps and volts else None
            # Old ACPI drivers repeat the power in the current's file, which is no disagreement.
            if power and product and power != abs(amps or 0) and _factor(power, product) > _AGREE_FACTOR:
                likely = self._likely_watts(percent, full_wh)
                return power if _factor(power, likely) < _factor(product, likely) else product
            if power or volts:
                return power or product
            if 0 in (power, amps):
                return 0.0
        return None

    def _likely_watts(self, percent: float | None, full_wh: float) -> float:
        """Return a rough guess at the power, to settle which of two figures is right."""
        if self.state is State.CHARGING:
            return full_wh / _TYPICAL_CHARGING_HOURS
        if self.state in (State.FULL, State.HOLDING):
            return _RESTING_WATTS
        hours = (self.number("time_to_empty_avg") or self.number("time_to_empty_now") or 0) / HOUR
        return full_wh * percent / 100 / hours if percent and hours > 0 else full_wh / _TYPICAL_HOURS

    def _volts(self, which: str) -> float:
        volts = self.units(f"voltage_{which}") or 0
        return volts if 1 < volts < 60 else 0

    def _nominal_volts(self) -> float:
        """Return the nominal voltage. ACPI gives it as the minimum, and other drivers give a range."""
        ends = [volts for volts in map(self._volts, ("min_design", "max_design")) if volts]
        return sum(ends) / len(ends) if ends else self._volts("now")


def list_supplies(folder: str = SUPPLIES) -> list[Supply]:
    return [Supply(folder, name) for name in sorted(list_names(folder)) if name not in _TEST_SUPPLIES]


def list_names(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def read_attribute(path: str) -> str:
    """Return the text of a file under /sys, or "" if it cannot be read."""
    try:
        return read_start(path, 256).decode("utf-8", "replace").strip(" \t\r\n\0")
    except OSError:
        return ""


def _factor(one: float, other: float) -> float:
    """Return how many times the smaller figure goes into the larger."""
    return max(one / other, other / one)
