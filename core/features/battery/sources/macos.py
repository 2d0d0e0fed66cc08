"""Completes psutil's reading on macOS, from what `ioreg` prints, or failing that from `pmset`.

It has been checked only against recorded output.
"""

import re
import time
from contextlib import suppress

from ....errors import TidelampError
from ....formats.text import one_line
from ....system.children import run_child
from .. import plausible
from ..reading import BatteryReading, Pack, Peripheral, State, combine

IOREG = ("/usr/sbin/ioreg", "-rn", "AppleSmartBattery", "-w0")
IOREG_PACK = ("/usr/sbin/ioreg", "-rc", "AppleSmartBatteryPack", "-d1", "-w0")
PMSET = ("/usr/bin/pmset", "-g", "batt")
PMSET_LIMITS = ("/usr/bin/pmset", "-g", "battlimit")  # It is undocumented, and came with macOS 26.4.

_REFRESH_SECONDS = 60  # a child process is costly, and the registry changes about this often
_NOMINAL_CELL_VOLTS = 3.8
_PACK_TEMPERATURE = r'"(Temperature)" ?= ?(-?\d{1,20})\b'
_PMSET_STATES = {
    "discharging": State.DISCHARGING,
    "charging": State.CHARGING,
    "finishing charge": State.CHARGING,
    "charged": State.FULL,
    "ac attached": State.HOLDING,
}


def _output_of(command: tuple[str, ...]) -> str:
    """Return what a command prints, or "" if it cannot be run."""
    with suppress(TidelampError):
        return run_child(list(command), seconds=3).raw_output.decode(errors="replace")
    return ""


class MacBattery:
    """Remembers the tools' last answer, so that they run only once a minute or when the plug moves."""

    def __init__(self) -> None:
        self._details: BatteryReading | None = None
        self._asked_at: float | None = None
        self._plugged: bool | None = None

    def complete(self, base: BatteryReading) -> BatteryReading:
        """Return psutil's reading `base`, with the details that the tools gave added to its charge."""
        now = time.time()
        plug_moved = self._asked_at is not None and base.plugged != self._plugged
        if plug_moved or self._asked_at is None or not 0 <= now - self._asked_at < _REFRESH_SECONDS:
            self._details = _from_registry() or parse_pmset(_output_of(PMSET))
            self._asked_at = None if plug_moved else now  # charging starts a moment after the plug goes in
            self._plugged = base.plugged
        if self._details is None:
            return base
        if self._details.present and base.percent is not None:
            return self._details._replace(percent=base.percent, source=f"psutil+{self._details.source}")
        return self._details


def _from_registry() -> BatteryReading | None:
    """Return the reading in the I/O registry, or `None` if `ioreg` describes no battery."""
    reading = parse_ioreg(text := _output_of(IOREG))
    if not (reading and reading.packs):
        return reading
    pack = reading.packs[0]
    if pack.temperature_celsius is None and "AppleSmartBatteryPack" in text:
        # Since macOS 27 the temperature is in an entry of its own, in hundredths of a degree.
        hundredths = _numbers(_output_of(IOREG_PACK), _PACK_TEMPERATURE).get("Temperature")
        pack = pack._replace(temperature_celsius=plausible.celsius(hundredths / 100) if hundredths else None)
    limit = parse_limit(_output_of(PMSET_LIMITS)) if reading.plugged else None  # On battery none is listed.
    return combine([pack._replace(charge_limit_percent=limit)], reading.plugged, "ioreg")


def parse_limit(text: str) -> int | None:
    """Return the lowest charge limit in force in the output of `pmset -g battlimit`."""
    in_force = "".join(entry for entry in text.split("}") if "Terminated = 1" not in entry)
    return min(map(int, re.findall(r"chargeSocLimitSoc = ([1-9]\d?);", in_force)), default=None)


def parse_ioreg(text: str) -> BatteryReading | None:
    """Return the reading in `ioreg`'s output, or `None` if that describes no battery at all."""
    keys = _numbers(text, r'(?m)^[ \t|]*"(\w+)" = (-?\d{1,20}|Yes|No)\s*$')
    if keys.keys().isdisjoint(("MaxCapacity", "BatteryInstalled", "CurrentCapacity")):
        return None
    plugged = bool(keys["ExternalConnected"]) if "ExternalConnected" in keys else None
    if keys.get("BatteryInstalled") == 0:
        return combine((), plugged, "ioreg")
    nested = re.search(r'"BatteryData" = (\{.*)', text)
    keys = _numbers(nested[1] if nested else "", r'"(\w+)"=(-?\d{1,20})\b') | keys
    # On Apple silicon MaxCapacity is the constant 100; on Intel it is in mAh, like the rest.
    candidates = (keys.get(name, 0) for name in ("AppleRawMaxCapacity", "FullChargeCapacity", "MaxCapacity"))
    full_mah = next((value for value in candidates if value > 100), None)
    milliamps, volts = keys.get("Amperage", keys.get("InstantAmperage")), keys.get("Voltage", 0) / 1000
    nominal_volts = round(volts / _NOMINAL_CELL_VOLTS) * _NOMINAL_CELL_VOLTS
    pack = Pack(
        name="InternalBattery",
        percent=plausible.percent_of(keys.get("CurrentCapacity"), keys.get("MaxCapacity")),
        state=_ioreg_state(keys, plugged, milliamps or 0),
        watts=plausible.watts(milliamps / 1000 * volts) if milliamps is not None and volts else None,
        full_wh=plausible.watt_hours(full_mah and full_mah / 1000 * nominal_volts),
        health_percent=plausible.health(full_mah, keys.get("DesignCapacity")),
        cycle_count=plausible.cycle_count(keys.get("CycleCount")),
        temperature_celsius=plausible.celsius_from_decikelvin(keys.get("Temperature")),
    )
    return combine((pack,), plugged, "ioreg")


def _numbers(text: str, pattern: str) -> dict[str, int]:
    """Return the keys and numbers that `pattern` finds. `ioreg` prints negative ones as unsigned 64-bit."""
    words = dict(re.findall(pattern, text))
    found = {key: int(word == "Yes" if word.isalpha() else word) for key, word in words.items()}
    return {key: value - 2**64 if value >= 2**63 else value for key, value in found.items()}


def _ioreg_state(keys: dict[str, int], plugged: bool | None, milliamps: int) -> State:
    if plugged is False:
        return State.DISCHARGING
    if keys.get("IsCharging"):
        return State.CHARGING
    if milliamps < -100:  # a resting pack trickles a little
        return State.DISCHARGING
    if keys.get("FullyCharged"):
        return State.FULL
    return State.HOLDING if plugged else State.UNKNOWN


def parse_pmset(text: str) -> BatteryReading | None:
    """Return the reading in the output of `pmset -g batt`, or `None` if `text` is something else."""
    source = re.search(r"drawing from '([^']*)'", text)
    if not source:
        return None
    listed: list[Pack] = []
    for line in re.findall(r"(?m)^\s*-(?!.*(?:present: false|\(removed\)))(.*)", text):
        name = one_line(re.split(r"\(id=|\t|\s\d+%", line)[0], 60)
        figures = re.search(r"\b(\d{1,3})%;?\s*([^;]*)", line.lower())
        states = (state for start, state in _PMSET_STATES.items() if figures and figures[2].startswith(start))
        listed.append(Pack(name, figures and plausible.percent(int(figures[1])), next(states, State.UNKNOWN)))
    packs = [each for each in listed if each.name.startswith("InternalBattery")]
    others = [Peripheral(each.name, each.percent, None, each.state) for each in listed if each not in packs]
    return combine(packs, source[1] != "Battery Power", "pmset", others)
