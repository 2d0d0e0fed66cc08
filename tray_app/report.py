"""A snapshot as programs read it: the JSON of `tidelamp status`, and the menu beside it."""

from typing import Any, NamedTuple

from ..core.beliefs.belief import Belief
from ..core.beliefs.evidence import Value
from ..core.body.snapshot import Snapshot
from ..core.engine.menu import Action, Item, Menu
from ..core.features.battery.reading import BatteryReading, State
from ..core.features.cycle.cycle import Cycle
from ..core.features.cycle.trits import TRIT_NAMES
from ..core.times import iso_utc
from .menu.surroundings import Surroundings
from .menu.view import all_warnings, build_view

Json = dict[str, Any]


class Report(NamedTuple):
    data: Json
    menu: Menu

    @classmethod
    def from_reply(cls, reply: Json) -> "Report":
        return cls(reply["data"], _revived(reply["menu"]))

    def labels(self, submenu: str) -> list[str]:
        return [row.label for item in self.menu if item.key == submenu for row in item.children if row.label]


def build_report(snapshot: Snapshot, around: Surroundings, *, running: bool) -> Report:
    view = build_view(snapshot, around)
    awareness, workspace = snapshot.awareness, snapshot.workspace
    data = {
        "running": running,
        "time": iso_utc(snapshot.now),
        "summary": view.tooltip.split("\n"),
        "attention": snapshot.needs_attention,
        "critical": snapshot.critical,
        "paused_until": _time(snapshot.paused_until),
        "warnings": all_warnings(snapshot),
        "battery": _battery(snapshot),
        "clock": {
            **cycle_facts(awareness.cycle),
            "lap": awareness.cycle.lap,
            "energy_budget": round(awareness.cycle.energy_budget, 6),
            "driver": snapshot.driver,
        },
        "workspace": workspace
        and {
            "name": workspace.workspace.name,
            "path": str(workspace.workspace.path),
            "last_pulse_at": _time(workspace.last_pulse_at),
        },
        "coherence": workspace and workspace.reading and workspace.reading.to_json(),
        "beliefs": {name: _belief(belief) for name, belief in snapshot.beliefs.items()},
        "felt": _felt(snapshot),
        "awareness": {
            "entropy_bits": _rounded(awareness.interaction_entropy),
            "trits": list(awareness.trits),
            "gf3_balanced": awareness.gf3_balanced,
            "injection": awareness.injection,
            "structural_changes": awareness.structural_changes,
            "violations": awareness.violations,
        },
        "agents": [run._asdict() | {"since": iso_utc(run.since)} for run in snapshot.runs],
        "lost_events": snapshot.lost_events,
    }
    return Report(data, view.menu)


def cycle_facts(cycle: Cycle) -> Json:
    return {
        "cycle": cycle.cycle_id,
        "hex": cycle.hex,
        "phase_degrees": cycle.phase_degrees,
        "trit": cycle.trit,
        "trit_name": TRIT_NAMES[cycle.trit],
        "duration_minutes": cycle.duration_minutes,
    }


def _battery(snapshot: Snapshot) -> Json:
    battery = snapshot.battery or BatteryReading(state=State.UNKNOWN)
    whole, forecast = _figures(battery._asdict()), _figures(snapshot.forecast._asdict())
    del whole["packs"]
    return {
        **whole,
        "present": snapshot.battery and battery.present,
        **forecast,
        "batteries": [_figures(pack._asdict()) for pack in battery.packs],
        "peripherals": [_figures(device._asdict()) for device in battery.peripherals],
    }


def _belief(belief: Belief[Value]) -> Json:
    return _figures(belief._asdict()) | {
        "observed_at": _time(belief.observed_at),
        "sources": list(belief.sources),
        "conflicts": [_figures(conflict._asdict()) for conflict in belief.conflicts],
    }


def _felt(snapshot: Snapshot) -> Json:
    felt = snapshot.felt
    return {
        "pressure": _rounded(felt.pressure and felt.pressure.level),
        "pressure_resource": felt.pressure and felt.pressure.resource,
        "barometer": felt.barometer,
        "energy_balance": _rounded(felt.energy_balance),
        "posture": felt.posture,
        "atmosphere": felt.atmosphere,
        "picked_atmosphere": felt.picked_atmosphere,
        "mood": felt.mood,
    }


def _figures(values: Json) -> Json:
    return {name: _rounded(value) for name, value in values.items()}


def _rounded(value: object) -> object:
    return round(value, 3) if isinstance(value, float) else value


def _time(when: float | None) -> str | None:
    return None if when is None else iso_utc(when)


def _revived(rows: list[Any]) -> Menu:
    return tuple(
        Item(key, label, Action(*action) if action else None, _revived(children), checked, radio)
        for key, label, action, children, checked, radio, *_ in rows
    )
