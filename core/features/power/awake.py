"""Keeping the machine awake: when it is wanted, and every reason to let go."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import psutil

from ...beliefs.evidence import Health
from ...beliefs.moment import Moment
from ...beliefs.notable import at_or_above
from ...beliefs.trend import RISING
from ...engine.alerts import Addition, Condition, Hold
from ...engine.menu import NAME_LENGTH, Action, Item, plain_rows, separator
from ...engine.snapshot import Snapshot
from ...formats.text import one_line
from ...formats.times import HOUR, MINUTE, local_clock
from ...store.settings import Setting
from ..agents.runs import Run, RunState
from ..agents.state import AgentsState
from ..battery.state import charge, draining
from .refusal import refusal_notice
from .state import AWAKE, AwakeState, PowerState, is_held
from .system_hold import SystemHold, this_system

AWAKE_FOR = "awake_for"  # the action; 0 minutes ends them
MODE = Setting(
    "power.keep_awake",
    "off",
    'With "agents", the machine does not fall asleep while one works.',
    choices={"off": "Off", "agents": "While agents work"},
)
FLOOR = Setting[float](
    "power.awake_floor_percent",
    15,
    "On battery, it may sleep again at this charge.",
    range=(0, 100),
    cautious=100,
)
SYSTEM_HOLD = SystemHold(AWAKE, lambda on_loss: this_system().keep_awake(on_loss))
LID_SENSOR = "lid, by the system"

_WANTED, _HOT = "staying awake is wanted", "heat high and rising"
_HOT_CELSIUS, _COOLING_CELSIUS = 85, 5
_SILENT_HOURS = 2  # longer than a build or a test run, during which an agent reports nothing
_OFFERED = {30: "For 30 minutes", 60: "For an hour", 120: "For 2 hours", 240: "For 4 hours"}


class AwakeWish:
    """The minutes that were asked for end with the tray, like the hold."""

    def __init__(self) -> None:
        self._ends: float | None = None  # in steady time
        self._timer_ended: str | None = None
        self._had_battery = False
        self.is_lid_shut = False

    def ask(self, minutes: str, now: Moment) -> None:
        if self._ends is not None:
            self._timer_ended = "you ended it"
        self._ends = now.steady + float(minutes) * MINUTE if float(minutes) > 0 else None
        SYSTEM_HOLD.clicked(now)

    def at(self, snapshot: Snapshot) -> AwakeState:
        left = None if self._ends is None else self._ends - snapshot.moment.steady
        if left is not None and left <= 0:
            left, self._ends, self._timer_ended = None, None, "its time was up"
        until = None if left is None else snapshot.now + left
        wanted, ended = None, f"{MODE.key} is off"
        if snapshot.settings.get(MODE) == "agents":
            stalls = [(run, _why_stalled(run, snapshot)) for run in _working(snapshot)]
            wanted = _in_words([run for run, stall in stalls if not stall], "working")
            ended = next((stall for _, stall in stalls if stall), "no agent is working")
        if until:
            wanted = f"You asked to keep it awake until {local_clock(until, snapshot.now)}."
        ended, self._timer_ended = self._timer_ended or ended, None
        if not wanted:
            SYSTEM_HOLD.problem, self.is_lid_shut = None, False
        system, on_battery = SYSTEM_HOLD.status(snapshot.moment), self._may_drain(snapshot)
        return AwakeState(until, wanted, ended, system, on_battery, self.is_lid_shut)

    def _may_drain(self, snapshot: Snapshot) -> bool:
        """A battery that vanishes off mains has only lost its driver."""
        self._had_battery |= charge(snapshot) is not None
        has_battery = self._had_battery or snapshot.beliefs["charge"].health is not Health.ABSENT
        return has_battery and draining(snapshot) is not False


def obstacle(snapshot: Snapshot) -> str | None:
    if snapshot.of(PowerState).awake.may_be_on_battery:
        percent, floor = charge(snapshot), snapshot.settings.get(FLOOR)
        if percent is None or snapshot.beliefs["charge"].health is not Health.LIVE:
            return "the reading of the charge is stale"
        if percent <= floor:
            return f"the charge is down to the floor of {floor:g}%"
        if snapshot.beliefs["lid"].value == "closed" or snapshot.of(PowerState).awake.is_lid_shut:
            return "the lid is shut on battery"
    if _HOT in snapshot.true_phrases:
        return "the heat is high and rising"
    return snapshot.of(PowerState).awake.system.obstacle


def why_not_held(snapshot: Snapshot) -> str | None:
    state = snapshot.of(PowerState).awake
    if is_held(snapshot, AWAKE):
        return None
    if not state.wanted:
        return state.ended
    return obstacle(snapshot) or state.system.problem or "the system has not answered yet"


def caveat(snapshot: Snapshot) -> str | None:
    return snapshot.of(PowerState).awake.system.caveat if is_held(snapshot, AWAKE) else None


def label(snapshot: Snapshot) -> str:
    until = snapshot.of(PowerState).awake.until
    if until:
        return f"Keep awake: until {local_clock(until, snapshot.now)}"
    return f"Keep awake: {MODE.choices[snapshot.settings.get(MODE)].lower()}"


def remark(snapshot: Snapshot) -> str:
    if snapshot.of(PowerState).awake.system.problem:
        return "cannot keep awake"
    return "kept awake" if is_held(snapshot, AWAKE) else ""


def rows(snapshot: Snapshot) -> Iterator[Item]:
    state, for_agents = snapshot.of(PowerState).awake, snapshot.settings.get(MODE) == "agents"
    now = "It may sleep as usual"
    if is_held(snapshot, AWAKE) and state.wanted:
        now = state.wanted.removesuffix(".")
    elif state.wanted or for_agents:
        now = f"It may sleep: {why_not_held(snapshot)}"
    yield from plain_rows(now=now, caveat=caveat(snapshot))
    if state.until:
        yield Item("stop", "Stop now", Action(AWAKE_FOR, "0"))
    yield separator("choices")
    switch = Action("choose", f"{MODE.key}={'off' if for_agents else 'agents'}")
    yield Item("agents", MODE.choices["agents"], switch, checked=for_agents)
    yield from (Item(str(n), text, Action(AWAKE_FOR, str(n))) for n, text in _OFFERED.items())


def _working(snapshot: Snapshot) -> list[Run]:
    return [run for run in snapshot.of(AgentsState).runs if run.state is RunState.WORKING]


def _why_stalled(run: Run, snapshot: Snapshot) -> str | None:
    """An agent that is suspended or hangs in mid-turn never reports the end of that turn."""
    with suppress(psutil.Error):
        if run.pid and psutil.Process(run.pid).status() == psutil.STATUS_STOPPED:
            return f"{run.title} is suspended"
    is_silent = abs(snapshot.now - run.last_event) >= _SILENT_HOURS * HOUR
    return f"{run.title} has been silent for {_SILENT_HOURS} hours" if is_silent else None


def _still_running(snapshot: Snapshot) -> str | None:
    """One that waits for an answer would lose its turn too."""
    blocked = [run for run in snapshot.of(AgentsState).runs if run.is_blocked]
    return _in_words(_working(snapshot) + blocked, "still running")


def _in_words(runs: Sequence[Run], doing: str) -> str | None:
    if not runs:
        return None
    others = f", with {len(runs) - 1} more" if runs[1:] else ""
    return f"{runs[0].title} is {doing} in {one_line(runs[0].project, NAME_LENGTH)}{others}."


def _is_hot(snapshot: Snapshot, before: bool | None) -> bool | None:
    """Once it has begun, it lasts until the machine has cooled."""
    heat = snapshot.beliefs["heat"]
    is_high = at_or_above(heat.number, _HOT_CELSIUS, _COOLING_CELSIUS, before)
    return is_high and (bool(before) or heat.trend == RISING)


def _watched(snapshot: Snapshot) -> list[str]:
    """The battery is looked at often anyway. Asking again for a missing sensor would wake disks."""
    if _WANTED not in snapshot.true_phrases:
        return []
    on_battery = snapshot.of(PowerState).awake.may_be_on_battery
    names = ("heat", "lid") if on_battery else ("heat",)
    live = [name for name in names if snapshot.beliefs[name].health is Health.LIVE]
    return [*live, LID_SENSOR] if on_battery else live


PARTS = (
    MODE,
    FLOOR,
    Condition(
        _WANTED,
        lambda s, _: bool(s.of(PowerState).awake.wanted),
        lambda s: s.of(PowerState).awake.wanted or "",
        ("power_source", "charge", "lid", "heat"),
    ),
    Condition(_HOT, _is_hot, lambda _: f"The processor passed {_HOT_CELSIUS} °C, and was rising.", ("heat",)),
    Hold(
        AWAKE,
        "keep the machine awake",
        {_WANTED: "Y"},
        SYSTEM_HOLD.start,
        SYSTEM_HOLD.stop,
        obstacle=obstacle,
        ended_because=lambda s: s.of(PowerState).awake.ended,
        watches=_watched,
    ),
    Addition("warn_critical", sentence=_still_running),
    *refusal_notice(AWAKE, "keep the machine awake", lambda s: s.of(PowerState).awake),
)
