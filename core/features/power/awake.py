"""Decides when the machine is kept awake, and when it must be allowed to sleep after all."""

import time
from collections.abc import Iterator, Sequence

from ...beliefs.event import Health
from ...beliefs.moment import Moment
from ...beliefs.notable import at_or_above
from ...beliefs.quantity import RISING
from ...engine.alerts import Addition, Condition
from ...engine.feature import Click, Handler
from ...engine.snapshot import Snapshot
from ...engine.view import NAME_LENGTH, Action, Item, Json, MenuRow, choosing, plain_rows, separator
from ...formats.text import one_line
from ...formats.times import DAY, HOUR, MINUTE, iso_or_none, local_clock
from ...formats.typed_times import parse_end
from ...store.settings import Setting
from ..agents.runs import AgentsState, Run, RunState
from ..battery.state import charge, draining
from ..machine.sensors import THERMAL_STATE, TOO_HOT
from ..submenus import BATTERY
from .holds import AWAKE, PowerState, SystemHold, this_system

AWAKE_FOR = "awake_for"  # This action takes a number of minutes, and 0 ends them.
LID_SENSOR = "lid, by the system"
_MODE_HELP = 'With "agents", the machine does not fall asleep while one works.'
MODE = Setting("power.keep_awake", "off", _MODE_HELP, choices={"off": "Off", "agents": "While agents work"})
_FLOOR_HELP = "On battery, it may sleep again at this charge."
FLOOR = Setting[float]("power.awake_floor_percent", 15, _FLOOR_HELP, range=(0, 100), cautious=100)
HOLD = SystemHold(AWAKE, "keep the machine awake", lambda on_loss: this_system().keep_awake(on_loss))

_ASK = "ask_awake_until"
_WANTED, _HOT = "staying awake is wanted", "heat high and rising"
_HOT_CELSIUS, _COOLING_CELSIUS = 85, 5
_SILENT_HOURS = 2  # This is longer than a build or a test run, during which an agent reports nothing.
_MID_TURN = (RunState.WORKING, RunState.SUSPENDED)
_OFFERED = {30: "For 30 minutes", 60: "For an hour", 120: "For 2 hours", 240: "For 4 hours"}


class AwakeDemand:
    """Works out whether staying awake is wanted. The timer is not saved, so it ends with the tray."""

    def __init__(self) -> None:
        self._ends: float | None = None  # This is steady time, which setting the clock does not affect.
        self._had_battery = False
        self._advanced_at = Moment(0, 0, 0)

    def set_timer(self, minutes: float, now: Moment) -> None:
        """Want the hold for so many minutes. With 0, a timer that is running ends at the next tick."""
        self._ends = now.steady + minutes * MINUTE if minutes > 0 or self._ends else None
        HOLD.clicked(now)

    def advance(self, state: PowerState, snapshot: Snapshot) -> PowerState:
        """Return the state with keep awake brought up to date."""
        if snapshot.moment.slept_since(self._advanced_at) and HOLD.is_held(snapshot):
            HOLD.ask_again("the machine slept all the same")  # Windows drops the request on sleep.
        self._advanced_at = snapshot.moment
        wanted, ended = None, "keep awake is off"
        if snapshot.settings.get(MODE) == "agents":
            # A run that is suspended or hangs never ends its turn, so it must not count.
            working = [run for run in snapshot.of(AgentsState).runs if run.state is RunState.WORKING]
            heard = [run for run in working if abs(snapshot.now - run.last_event) < _SILENT_HOURS * HOUR]
            wanted = _in_words(heard, "working")
            ended = f"no agent has reported for {_SILENT_HOURS} hours" if working else "no agent is working"
        if self._ends is not None and self._ends <= snapshot.moment.steady:
            self._ends, ended = None, "the time that you set is over"
        if until := self._ends and snapshot.now + self._ends - snapshot.moment.steady:
            wanted = f"You asked to keep it awake until {local_clock(until, snapshot.now)}."
        # A battery that vanishes while off mains has only lost its driver, and is still draining.
        self._had_battery |= charge(snapshot) is not None
        has_battery = self._had_battery or snapshot.beliefs["charge"].health is not Health.ABSENT
        return state._replace(
            awake=HOLD.advance(snapshot.moment, wanted, ended),
            awake_until=until,
            may_be_on_battery=has_battery and draining(snapshot) is not False,
            is_lid_shut=state.is_lid_shut and bool(wanted),  # The lid is read only while this is wanted.
        )


def as_json(snapshot: Snapshot) -> Json:
    grant, is_held = HOLD.state(snapshot).grant, HOLD.is_held(snapshot)
    return {
        "mode": snapshot.settings.get(MODE),
        "until": iso_or_none(snapshot.of(PowerState).awake_until),
        **HOLD.as_json(snapshot, _obstacle(snapshot)),
        "why_not": None if is_held else _why_not_held(snapshot),
        "caveat": grant.caveat if grant and is_held else None,
    }


def menu_row(snapshot: Snapshot) -> MenuRow:
    label = "Keep awake" if snapshot.settings.get(MODE) == "off" else "Keep awake: while agents work"
    if until := snapshot.of(PowerState).awake_until:
        label = f"Keep awake: until {local_clock(until, snapshot.now)}"
    remark = "cannot keep awake" if HOLD.state(snapshot).problem else ""
    return MenuRow(Item(AWAKE, label), _submenu, BATTERY, "kept awake" if HOLD.is_held(snapshot) else remark)


def _submenu(snapshot: Snapshot) -> Iterator[Item]:
    state, for_agents = HOLD.state(snapshot), snapshot.settings.get(MODE) == "agents"
    if state.wanted and HOLD.is_held(snapshot):
        yield from plain_rows(now=state.wanted.removesuffix("."), caveat=state.grant and state.grant.caveat)
    else:
        yield Item("now", f"It may sleep: {_why_not_held(snapshot)}")
    if snapshot.of(PowerState).awake_until:
        yield Item("stop", "Stop now", Action(AWAKE_FOR, "0"))
    yield separator("choices")
    switch = choosing(MODE, "off" if for_agents else "agents")
    yield Item("agents", MODE.choices["agents"], switch, checked=for_agents)
    yield from (Item(str(n), text, Action(AWAKE_FOR, str(n))) for n, text in _OFFERED.items())
    yield Item("until", "Until a time…", Action(_ASK))


def _ask(click: Click) -> Action | None:
    prompt = "Keep the machine awake until when? For example 17:00, 5pm or 3h"
    end = click.ask_for("Keep awake", prompt, lambda text: parse_end(text, time.time(), DAY))
    return Action(AWAKE_FOR, str((end - time.time()) / MINUTE)) if end else None


def _obstacle(snapshot: Snapshot) -> str | None:
    """Return why the machine must not be kept awake now, even if that is wanted."""
    state = snapshot.of(PowerState)
    if state.may_be_on_battery:
        percent, floor = charge(snapshot), snapshot.settings.get(FLOOR)
        if percent is None or snapshot.beliefs["charge"].health is not Health.LIVE:
            return "the battery's charge cannot be read just now"
        if percent <= floor:
            return f"the battery is at {floor:g}% or less"
        if snapshot.beliefs["lid"].value == "closed" or state.is_lid_shut:
            return "the lid is shut on battery"
    if THERMAL_STATE in snapshot.beliefs and snapshot.beliefs[THERMAL_STATE].value in TOO_HOT:
        return "macOS says that the machine is too hot"
    return "the machine is hot, and getting hotter" if _HOT in snapshot.true_phrases else state.awake.obstacle


def _why_not_held(snapshot: Snapshot) -> str | None:
    state = HOLD.state(snapshot)
    if not state.wanted:
        return state.ended
    return _obstacle(snapshot) or state.problem or "the system has not answered yet"


def _still_running(snapshot: Snapshot) -> str | None:
    """Name the runs that would lose their turn if the battery ran out, which includes those that wait."""
    runs = snapshot.of(AgentsState).runs
    return _in_words([run for run in runs if run.state in _MID_TURN or run.is_blocked], "still running")


def _in_words(runs: Sequence[Run], doing: str) -> str | None:
    """Return a sentence such as "Codex is working in orbit, with 2 more.", or `None` for no runs."""
    if not runs:
        return None
    others = f", with {len(runs) - 1} more" if runs[1:] else ""
    return f"{runs[0].title} is {doing} in {one_line(runs[0].project, NAME_LENGTH)}{others}."


def _is_hot(snapshot: Snapshot, before: bool | None) -> bool | None:
    """Tell whether the heat is high and rising. Once true, it stays so until the machine has cooled."""
    heat = snapshot.beliefs["heat"]
    is_high = at_or_above(heat.number, _HOT_CELSIUS, _COOLING_CELSIUS, before)
    return is_high and (bool(before) or heat.trend == RISING)


def _sensors_to_watch(snapshot: Snapshot) -> list[str]:
    """Return the sensors to read at every tick while staying awake is wanted.

    The battery is read often anyway. A sensor that is absent is left out, to save searching for it each time.
    """
    if _WANTED not in snapshot.true_phrases:
        return []
    on_battery = snapshot.of(PowerState).may_be_on_battery
    names = ("heat", "lid") if on_battery else ("heat",)
    live = [name for name in names if snapshot.beliefs[name].health is Health.LIVE]
    return [*live, LID_SENSOR] if on_battery else live


PARTS = (
    MODE,
    FLOOR,
    Handler(_ASK, _ask),
    Condition(_HOT, _is_hot, lambda _: f"The processor passed {_HOT_CELSIUS} °C, and was rising.", ("heat",)),
    *HOLD.parts(_WANTED, ("power_source", "charge", "lid", "heat"), _obstacle, _sensors_to_watch),
    Addition("warn_critical", sentence=_still_running),
)
