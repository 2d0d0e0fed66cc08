"""Keeping the machine awake: when it is wanted, and every reason to let go."""

from collections.abc import Iterator, Sequence

from ...beliefs.evidence import Health
from ...beliefs.moment import Moment
from ...beliefs.notable import at_or_above
from ...beliefs.trend import RISING
from ...engine.alerts import Addition, Condition, Hold
from ...engine.menu import NAME_LENGTH, Action, Item, plain_rows, separator
from ...engine.snapshot import Snapshot
from ...store.settings import Setting
from ...text import one_line
from ...times import MINUTE, local_clock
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
    "power.awake_floor_percent", 15, "On battery, it may sleep again at this charge.", range=(0, 100)
)
SYSTEM_HOLD = SystemHold(lambda _: this_system().keep_awake())

_WANTED, _HOT = "staying awake is wanted", "heat high and rising"
_HOT_CELSIUS, _COOLING_CELSIUS = 85, 5
_OFFERED = {30: "For 30 minutes", 60: "For an hour", 120: "For 2 hours", 240: "For 4 hours"}


class AwakeWish:
    """The minutes that were asked for end with the tray, like the hold."""

    def __init__(self) -> None:
        self._ends: float | None = None  # in steady time
        self._timer_ended: str | None = None
        self._asked_at = 0.0
        self._had_battery = False

    def ask(self, minutes: str, now: Moment) -> None:
        if self._ends is not None:
            self._timer_ended = "you ended it"
        self._ends = now.steady + float(minutes) * MINUTE if float(minutes) > 0 else None
        self._asked_at, SYSTEM_HOLD.problem = now.wall, None

    def at(self, snapshot: Snapshot) -> AwakeState:
        left = None if self._ends is None else self._ends - snapshot.moment.steady
        if left is not None and left <= 0:
            left, self._ends, self._timer_ended = None, None, "its time was up"
        until = None if left is None else snapshot.now + left
        for_agents = snapshot.settings.get(MODE) == "agents"
        wanted = _in_words(_working(snapshot), "working") if for_agents else None
        if until:
            wanted = f"You asked to keep it awake until {local_clock(until, snapshot.now)}."
        ended = self._timer_ended or ("no agent is working" if for_agents else f"{MODE.key} is off")
        self._timer_ended = None
        if not wanted:
            SYSTEM_HOLD.problem = None
        taken, problem = SYSTEM_HOLD.taken, SYSTEM_HOLD.problem
        return AwakeState(until, wanted, ended, taken, problem, self._asked_at, self._may_drain(snapshot))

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
        if snapshot.beliefs["lid"].value == "closed":
            return "the lid is shut on battery"
    if _HOT in snapshot.true_phrases:
        return "the heat is high and rising"
    return snapshot.of(PowerState).awake.problem


def label(snapshot: Snapshot) -> str:
    until = snapshot.of(PowerState).awake.until
    if until:
        return f"Keep awake: until {local_clock(until, snapshot.now)}"
    return f"Keep awake: {MODE.choices[snapshot.settings.get(MODE)].lower()}"


def remark(snapshot: Snapshot) -> str:
    if snapshot.of(PowerState).awake.problem:
        return "cannot keep awake"
    return "kept awake" if is_held(snapshot, AWAKE) else ""


def rows(snapshot: Snapshot) -> Iterator[Item]:
    state, for_agents = snapshot.of(PowerState).awake, snapshot.settings.get(MODE) == "agents"
    now = "It may sleep as usual"
    if state.wanted:
        now = f"It may sleep: {why}" if (why := obstacle(snapshot)) else state.wanted.removesuffix(".")
    yield from plain_rows(now=now)
    if state.until:
        yield Item("stop", "Stop now", Action(AWAKE_FOR, "0"))
    yield separator("choices")
    switch = Action("choose", f"{MODE.key}={'off' if for_agents else 'agents'}")
    yield Item("agents", MODE.choices["agents"], switch, checked=for_agents)
    yield from (Item(str(n), text, Action(AWAKE_FOR, str(n))) for n, text in _OFFERED.items())


def _working(snapshot: Snapshot) -> list[Run]:
    return [run for run in snapshot.of(AgentsState).runs if run.state is RunState.WORKING]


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
    names = ("heat", "lid") if snapshot.of(PowerState).awake.may_be_on_battery else ("heat",)
    return [name for name in names if snapshot.beliefs[name].health is Health.LIVE]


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
