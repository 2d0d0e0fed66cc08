"""One supply in the kernel's folder. Its figures are in µWh, µAh, µW, µA, µV and tenths of a degree."""

import os
import re

from .reading import State

SUPPLIES = "/sys/class/power_supply"

_TEST_SUPPLIES = ("test_ac", "test_battery", "test_usb")  # of the kernel's test_power module
_MICRO = 1e6
_STATES = {
    "charging": State.CHARGING,
    "discharging": State.DISCHARGING,
    "full": State.FULL,
    "not charging": State.HOLDING,
}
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
        # So that one reading sees one value of each file. Most that are asked for do not exist.
        self._texts: dict[str, str | None] = dict.fromkeys(list_names(self._path))
        self.kind = self._kind()
        self.state = _STATES.get(self.word("status"), State.UNKNOWN)

    def text(self, attribute: str) -> str:
        text = self._texts.get(attribute, "")
        if text is None:
            text = self._texts[attribute] = read_attribute(f"{self._path}/{attribute}")
        return text

    def word(self, attribute: str) -> str:
        return self.text(attribute).lower()

    def number(self, attribute: str) -> float | None:
        if attribute not in self._texts:
            return None
        try:
            value = float(self.text(attribute))
        except ValueError:
            return None
        return value if abs(value) < 2**31 - 1 else None  # the kernel's are C ints

    def units(self, attribute: str) -> float | None:
        """A figure in whole units, from the kernel's millionths."""
        value = self.number(attribute)
        return value and value / _MICRO

    def choice(self, attribute: str) -> str:
        """The value in force, of those that a file lists: `Fast [Long_Life]` gives "long life"."""
        text = self.word(attribute)
        return text and text.rpartition("[")[2].partition("]")[0].replace("_", " ")

    def _kind(self) -> str:
        """The supply's type, guessed where it gives none."""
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

    @property
    def is_adapter(self) -> bool:
        return self.kind.startswith(_ADAPTER_TYPES) and self.word("scope") != "device"

    @property
    def is_dummy(self) -> bool:
        """Firmware, virtual machines and WSL list a battery where there is none."""
        if self.number("capacity") or self.number("energy_now") or self.number("charge_now"):
            return "dummy" in f"{self.name} {self.text('model_name')}".lower()
        if any(self.number(f"{unit}_full{end}") for unit in ("energy", "charge") for end in ("", "_design")):
            return False
        if self.number("capacity") == 0 and self.state is State.FULL:
            return True
        sizes = (self.number(name) for name in ("energy_full_design", "charge_full_design", "voltage_now"))
        return 0 in sizes and not self.number("voltage_now")

    @property
    def is_peripheral(self) -> bool:
        scope = self.word("scope")
        if scope in ("device", "system") or self.name.startswith("BAT"):
            return scope == "device"
        return re.search(_PERIPHERAL_NAME, self.name) is not None


def list_supplies(folder: str = SUPPLIES) -> list[Supply]:
    return [Supply(folder, name) for name in sorted(list_names(folder)) if name not in _TEST_SUPPLIES]


def list_names(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def read_attribute(path: str) -> str:
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            return os.read(descriptor, 256).decode("utf-8", "replace").strip(" \t\r\n\0")
        finally:
            os.close(descriptor)
    except OSError:
        return ""
