"""A snapshot as the icon, the tooltip and the menu show it."""

from ...core.body.snapshot import Snapshot
from ...core.engine.icon_state import IconState
from ...core.engine.menu import LOG_PULSE, Action, Item, Menu, plain_rows, separator
from ...core.features.agents.runs import RunState
from ...core.features.battery.reading import State
from ...core.features.cycle.chain import CYCLE_COUNT
from ...core.text import count_of, one_line
from ..hosts.base import View
from .battery import battery_rows
from .coding import agent_rows, pattern_rows
from .controls import settings_rows, welcome_rows
from .headline import headline
from .inner_state import belief_rows, cycle_rows, felt_rows
from .journal import loss_rows, reading_rows, recent_pulse_rows, workspace_rows
from .surroundings import Surroundings

_WARNING_ROWS = 8
_WARNING_LENGTH = 200
_PULSE = Item("pulse", "Log pulse", LOG_PULSE)
_QUIT = Item("quit", "Quit", Action("quit"))


def glance_at(snapshot: Snapshot, around: Surroundings) -> View:
    """What shows at a glance: the icon, the tooltip, and of the menu only its headline."""
    top = tuple(headline(snapshot))
    return View(icon_state(snapshot, around), "\n".join(row.label for row in top), top)


def build_view(snapshot: Snapshot, around: Surroundings) -> View:
    glance = glance_at(snapshot, around)
    return glance._replace(menu=glance.menu + _below_headline(snapshot, around))


def outline_of(snapshot: Snapshot) -> object:
    """Changes whenever a top-level row below the headline does."""
    battery, view = snapshot.battery, snapshot.workspace
    return (
        snapshot.awareness.cycle.cycle_id,
        snapshot.settings,
        snapshot.paused_until,
        all_warnings(snapshot),
        bool(snapshot.runs),
        battery and (battery.present, len(battery.peripherals)),
        view and (view.workspace, view.reading is None, bool(view.recent_pulses)),
    )


def broken_view(cycle: int, failure: str) -> View:
    """For when no snapshot can be made. Logging a pulse does not need one."""
    return View(IconState(cycle, None, attention=True), failure, (Item("message", failure), _PULSE, _QUIT))


def all_warnings(snapshot: Snapshot) -> list[str]:
    return [*snapshot.warnings, *(problem for view in snapshot.workspaces for problem in view.problems)]


def icon_state(snapshot: Snapshot, around: Surroundings) -> IconState:
    battery, view = snapshot.battery, snapshot.workspace
    level = battery.percent if battery else None
    if battery and not battery.present and view and view.reading:
        level = 100 * view.reading.strength
    return IconState(
        cycle=snapshot.awareness.cycle.cycle_id,
        percent=None if level is None else round(level),
        charging=bool(battery and battery.state is State.CHARGING and not snapshot.weak_charger),
        attention=snapshot.needs_attention,
        critical=snapshot.critical,
        confirmed=around.just_pulsed,
        working=any(run.state is RunState.WORKING for run in snapshot.runs),
        atmosphere=snapshot.felt.atmosphere,
    )


def _below_headline(snapshot: Snapshot, around: Surroundings) -> Menu:
    warnings = all_warnings(snapshot)
    warning_rows = [
        Item(str(n), one_line(w, _WARNING_LENGTH)) for n, w in enumerate(warnings[:_WARNING_ROWS])
    ]
    cycle = f"Cycle {snapshot.awareness.cycle.cycle_id} of {CYCLE_COUNT}"
    pause = ("Resume notifications", "0") if snapshot.paused_until else ("Pause for an hour", "60")
    return (
        *plain_rows(message=around.message),
        *_submenu("warnings", count_of(len(warnings), "warning"), warning_rows),
        *loss_rows(around.losses, snapshot.now),
        *_submenu("welcome", "Welcome to Tidelamp", welcome_rows() if around.welcoming else []),
        separator("journal"),
        _PULSE,
        Item("note", "Log pulse with note…", Action("pulse_with_note")),
        *_submenu("recent", "Recent pulses", recent_pulse_rows(snapshot)),
        separator("readings"),
        *_submenu("workspace", "Workspace", workspace_rows(snapshot)),
        *_submenu("reading", "Why this reading", reading_rows(snapshot)),
        *_submenu("battery", "Battery", battery_rows(snapshot, offers_upower=around.offers_upower)),
        *_submenu("cycle", cycle, cycle_rows(snapshot)),
        *_submenu("beliefs", "Beliefs", belief_rows(snapshot)),
        *_submenu("felt", "Felt state", felt_rows(snapshot)),
        *_submenu("agents", "Agents", agent_rows(snapshot)),
        *_submenu("patterns", "Patterns", pattern_rows(snapshot, around)),
        Item("history", "History…", Action("history")),
        separator("controls"),
        Item("pause", pause[0], Action("pause", pause[1])),
        *_submenu("settings", "Settings", settings_rows(snapshot, starts_at_login=around.starts_at_login)),
        _QUIT,
    )


def _submenu(key: str, label: str, rows: list[Item]) -> Menu:
    return (Item(key, label, children=tuple(rows)),) if rows else ()
