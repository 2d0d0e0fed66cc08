"""Linux: the kernel's power-supply folder."""

import os
from collections.abc import Callable

from ...formats.text import one_line
from ...formats.times import HOUR
from . import plausible
from .combine import combine
from .linux_limit import charge_limit
from .linux_supply import SUPPLIES, Supply, list_names, list_supplies
from .reading import BatteryReading, Pack, Peripheral, State

_LEVELS = ("critical", "low", "normal", "high", "full")
_PORT_NAMES = ("source-psy", "usbpd")  # a USB-C port's status is the power's direction, not the pack's state
_AGREE_POINTS = 3
_OVERSHOOT_PERCENT = 110
_STUCK_PERCENT = 90  # a ratio below this is wrong, when both the status and `capacity` say full
_AGREE_FACTOR = 2
_TYPICAL_WH, _TYPICAL_HOURS, _TYPICAL_CHARGING_HOURS = 50, 6, 2
_RESTING_WATTS = 0.01


def read_supplies(ask_psutil: Callable[[], BatteryReading], folder: str = SUPPLIES) -> BatteryReading:
    """psutil reads one battery, whoever's it is, so it is asked only where the folder has no better."""
    supplies = list_supplies(folder)
    if not supplies and not os.path.isdir(folder):
        return ask_psutil()
    adapters = [supply for supply in supplies if supply.is_adapter]
    batteries = [supply for supply in supplies if is_own_battery(supply)]
    packs = [_pack(battery, adapters, folder) for battery in batteries]
    plugged = _plugged(adapters, packs)
    lacks_something = len(packs) == 1 and (not adapters or packs[0].percent is None)
    if lacks_something and batteries[0].name == _seen_by_psutil(folder):
        base = ask_psutil()
        plugged = plugged if adapters else base.plugged
        if packs[0].percent is None and base.percent:  # psutil takes a blank gauge for an empty one
            packs[0] = packs[0]._replace(percent=base.percent)
    packs = [
        pack._replace(state=_state(battery, pack, adapters, plugged))
        for battery, pack in zip(batteries, packs, strict=True)
    ]
    peripherals = [
        _peripheral(supply)
        for supply in supplies
        if (supply.kind == "ups" or (supply.kind == "battery" and supply.is_peripheral))
        and supply.number("present") != 0
    ]
    reading = combine(packs, plugged, "sysfs" if supplies else "psutil", peripherals)
    is_draining = reading.plugged and reading.state is State.DISCHARGING
    if is_draining and any(battery.choice("charge_behaviour") == "force-discharge" for battery in batteries):
        return reading._replace(draining_on_purpose=True)
    return reading


def charge_off_mains(folder: str = SUPPLIES) -> float | None:
    supplies = list_supplies(folder)
    if any(supply.is_adapter and supply.number("online") for supply in supplies):
        return None
    draining = (supply for supply in supplies if supply.state is State.DISCHARGING and is_own_battery(supply))
    return next(map(_percent, draining), None)


def is_own_battery(supply: Supply) -> bool:
    is_there = supply.kind == "battery" and supply.number("present") != 0
    return is_there and not supply.is_peripheral and not supply.is_dummy


def _seen_by_psutil(folder: str) -> str | None:
    """The supply that it reads, by its own rule."""
    names = list_names(folder)
    return min((name for name in names if name.startswith("BAT") or "battery" in name.lower()), default=None)


def _state(battery: Supply, pack: Pack, adapters: list[Supply], plugged: bool | None) -> State:
    """The pack's claim, or the charger's where a gauge cannot tell. A negative current is a discharge."""
    state = pack.state
    if state is State.CHARGING and plugged is False and _current(battery) < 0:
        return State.DISCHARGING
    if state is State.UNKNOWN or (state is State.DISCHARGING and plugged and _current(battery) > 0):
        told = _chargers_state(adapters, plugged)
        if state is State.UNKNOWN or told is State.CHARGING:
            state = told
    if state is State.UNKNOWN and not plugged and _current(battery) < 0:
        return State.DISCHARGING
    if plugged and not pack.watts and state is not State.FULL:
        is_inhibited = battery.choice("charge_behaviour").startswith("inhibit-charge")
        start = battery.number("charge_control_start_threshold") or battery.number("charge_start_threshold")
        waits_to_start = pack.charge_limit_percent and start and (pack.percent or 0) >= start
        is_idle = pack.watts == 0
        if (is_inhibited and (is_idle or state is not State.DISCHARGING)) or (waits_to_start and is_idle):
            return State.HOLDING
    return state


def _chargers_state(adapters: list[Supply], plugged: bool | None) -> State:
    chargers = [
        adapter
        for adapter in adapters
        if adapter.state is not State.UNKNOWN
        and not any(part in adapter.name.lower() for part in _PORT_NAMES)
    ]
    online = [charger.state for charger in chargers if charger.number("online") != 0]
    if online:
        return State.CHARGING if State.CHARGING in online else online[0]
    return State.DISCHARGING if chargers and not plugged else State.UNKNOWN


def _current(battery: Supply) -> float:
    return battery.number("current_now") or 0


def _plugged(adapters: list[Supply], packs: list[Pack]) -> bool | None:
    mains = [adapter.number("online") for adapter in adapters if adapter.kind == "mains"]
    online = {adapter.kind for adapter in adapters if (adapter.number("online") or 0) > 0}
    if "mains" in online:
        return True
    if online:
        # A USB-C port can stay "online" after unplugging. Mains and a pack together outvote it.
        mains_is_off = any(each is not None for each in mains)
        return not (mains_is_off and any(pack.state is State.DISCHARGING for pack in packs))
    # Idle ports prove nothing: the machine may have a barrel plug that is not listed.
    return False if mains and None not in mains else None


def _pack(supply: Supply, adapters: list[Supply], folder: str) -> Pack:
    full_wh = plausible.watt_hours(supply.units("energy_full"))
    full_ah = None if full_wh else plausible.watt_hours(supply.units("charge_full"))
    if full_ah:
        full_wh = plausible.watt_hours(full_ah * _nominal_volts(supply))
    percent = _percent(supply)
    watts = _watts(supply, percent, full_wh)
    tenths = supply.number("temp")
    return Pack(
        name=one_line(supply.name),
        percent=percent,
        state=supply.state,
        watts=watts,
        full_wh=full_wh,
        health_percent=_health(supply, "energy") or _health(supply, "charge"),
        cycle_count=plausible.cycle_count(supply.number("cycle_count")),
        charge_limit_percent=charge_limit(supply, adapters, folder, percent, watts),
        temperature_celsius=plausible.celsius(tenths and tenths / 10),
        full_ah=full_ah,
    )


def _percent(supply: Supply) -> float | None:
    """A ratio of like units is best: `capacity` is coarse, and some drivers take it against the design."""
    capacity = plausible.percent(supply.number("capacity"))
    ratio = _ratio(supply, "energy")
    if not ratio:
        other = _ratio(supply, "charge")
        ratio = ratio if other is None else other
    elif capacity and abs(ratio - capacity) > _AGREE_POINTS:
        other = _ratio(supply, "charge")
        ratio = other if other and abs(other - capacity) <= _AGREE_POINTS else ratio
    if ratio is None:
        gauge_is_blank = 0 in (supply.number("energy_full"), supply.number("charge_full"))
        return None if capacity == 0 and gauge_is_blank else capacity
    if supply.state is State.FULL and (ratio > 100 or (capacity == 100 and ratio < _STUCK_PERCENT)):
        return 100.0
    if capacity and not 0 < ratio <= _OVERSHOOT_PERCENT:
        return capacity
    return plausible.percent(ratio)


def _ratio(supply: Supply, unit: str) -> float | None:
    full = supply.number(f"{unit}_full")
    if not full or full < 0:
        return None
    now = supply.number(f"{unit}_now")
    now = supply.number(f"{unit}_avg") if now is None else now
    return None if now is None or now < 0 else 100 * now / full


def _health(supply: Supply, unit: str) -> float | None:
    full = supply.number(f"{unit}_full")
    return plausible.health(full, supply.number(f"{unit}_full_design")) if full else None


def _watts(supply: Supply, percent: float | None, full_wh: float | None) -> float | None:
    """Drivers leave the files that they do not use at zero, and some fill one with nonsense."""
    for moment in ("now", "avg"):
        power = plausible.watts(supply.units(f"power_{moment}"))
        amps = supply.units(f"current_{moment}")
        volts = amps and (
            _volts(supply, "voltage_now") or _volts(supply, "voltage_avg") or _nominal_volts(supply)
        )
        product = plausible.watts(amps * volts) if amps and volts else None
        # Old ACPI drivers repeat the power in the current's file.
        if power and product and power != abs(amps or 0) and _apart(power, product) > _AGREE_FACTOR:
            likely = _likely_watts(supply, percent, full_wh or _TYPICAL_WH)
            return power if _apart(power, likely) < _apart(product, likely) else product
        if power or (amps and volts):
            return power or product
        if 0 in (power, amps):
            return 0.0
    return None


def _likely_watts(supply: Supply, percent: float | None, full_wh: float) -> float:
    """Rough, to settle which of two figures is right."""
    if supply.state is State.CHARGING:
        return full_wh / _TYPICAL_CHARGING_HOURS
    if supply.state in (State.FULL, State.HOLDING):
        return _RESTING_WATTS
    seconds = supply.number("time_to_empty_avg") or supply.number("time_to_empty_now") or 0
    return full_wh * percent / 100 * HOUR / seconds if percent and seconds > 0 else full_wh / _TYPICAL_HOURS


def _apart(one: float, other: float) -> float:
    return max(one / other, other / one)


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
