"""The Battery submenu."""

from ...core.body.snapshot import Snapshot
from ...core.engine.menu import NAME_LENGTH, Action, Item, joined, plain_rows
from ...core.features.battery.reading import Pack, Peripheral, State
from ...core.features.battery.steady import rounded_time
from ...core.text import one_line
from ...core.times import local_clock
from .headline import battery_line


def battery_rows(snapshot: Snapshot, *, offers_upower: bool) -> list[Item]:
    battery, forecast = snapshot.battery, snapshot.forecast
    if battery is None or not (battery.present or battery.peripherals):
        return []
    likely, now = None, snapshot.now
    earliest, latest = rounded_time(forecast.minutes_low, now), rounded_time(forecast.minutes_high, now)
    if earliest and latest:
        likely = f"Likely to run out between {local_clock(earliest, now)} and {local_clock(latest, now)}"
    limit = battery.charge_limit_percent
    flow = "Charging at {:.1f} W" if battery.state is State.CHARGING else "Power {:.1f} W"
    rows = plain_rows(
        now=battery_line(snapshot),
        likely=likely,
        power=_known(flow, battery.watts),
        limit=_known("Charge limit {:.0f}%", limit if limit != 100 else None),
        health=_known("Health {:.0f}% of its design capacity", battery.health_percent),
        cycles=_known("Charge cycles {:,}", battery.cycle_count),
    )
    if len(battery.packs) > 1:
        rows += [Item(f"pack {pack.name}", _pack_line(pack)) for pack in battery.packs]
    rows += [Item(f"device {n}", _peripheral_line(device)) for n, device in enumerate(battery.peripherals)]
    if offers_upower:
        rows.append(Item("upower", "Import UPower's history, for a better forecast", Action("import_upower")))
    return rows


def _pack_line(pack: Pack) -> str:
    health = _known("health {:.0f}%", pack.health_percent)
    return joined(one_line(pack.name, NAME_LENGTH), _known("{:.0f}%", pack.percent), pack.state, health)


def _peripheral_line(device: Peripheral) -> str:
    charge = _known("{:.0f}%", device.percent) or device.level or "charge unknown"
    charging = device.state if device.state is State.CHARGING else None
    return joined(f"Device: {one_line(device.name, NAME_LENGTH)}", charge, charging)


def _known(shape: str, value: float | None) -> str | None:
    return None if value is None else shape.format(value)
