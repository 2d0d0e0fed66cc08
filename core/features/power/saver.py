"""The power saver: when it is wanted, and how it yields to the user's own switch."""

from collections.abc import Iterator

from ...beliefs.moment import Moment
from ...beliefs.notable import at_or_below
from ...engine.alerts import Addition, Condition, Hold
from ...engine.clicks import Click, Handler
from ...engine.menu import Action, Item, plain_rows
from ...engine.snapshot import Snapshot
from ...formats.times import MINUTE, local_clock
from ...store.settings import Setting
from ..battery.alerts import DISCHARGE, MARGIN_POINTS
from ..battery.state import charge, draining
from . import goal
from .refusal import refusal_notice
from .state import SAVER, Goal, PowerState, SaverState, is_held
from .system_hold import USER_SWITCHED, Grant, SystemHold, this_system

SWITCH_SAVER = "saver"  # the action, with "on" or "off"
LEVEL = Setting[float](
    "power.saver_percent",
    0,
    "The power saver comes on at this charge, and when the time you need is out of reach. 0 is off.",
    range=(0, 100),
)
SYSTEM_HOLD = SystemHold(SAVER, lambda on_loss: Grant(this_system().hold_saver(on_loss)))

_WANTED = "the power saver is wanted"
_OPEN_SETTING = "open_saver_setting"
_LEVELS_OFFERED = (0, 20, 30, 50)
_FAILED_CLICK_SECONDS = 5 * MINUTE  # then it is given up, and its warning goes


class SaverWish:
    def __init__(self) -> None:
        self.available = False
        self.overruled_in: int | None = None  # the discharge in which the user ended one that came by itself
        self._clicked = False
        self._untroubled_at = 0.0
        self._level: float | None = None
        self._switched_off: str | None = None  # how, since the last tick
        self._is_low: bool | None = False
        self._was_draining = False

    def switch(self, position: str, now: Moment) -> None:
        self._clicked = position == "on"
        self._switched_off = None if self._clicked else "you switched it off"
        SYSTEM_HOLD.clicked(now)

    def at(self, snapshot: Snapshot, needed: Goal) -> SaverState:
        switched_off = USER_SWITCHED if SYSTEM_HOLD.problem == USER_SWITCHED else self._switched_off
        on_battery, discharge = draining(snapshot), DISCHARGE.number(snapshot)
        plugged_in = self._was_draining and on_battery is False
        self._switched_off = None
        self._was_draining = self._was_draining if on_battery is None else on_battery

        by_itself = self._reason_by_itself(snapshot, needed)
        if not SYSTEM_HOLD.problem:
            self._untroubled_at = snapshot.moment.steady
        if switched_off or plugged_in or snapshot.moment.steady - self._untroubled_at > _FAILED_CLICK_SECONDS:
            self._clicked = False
        if switched_off and by_itself:
            self.overruled_in = discharge
        wanted = by_itself if self.overruled_in != discharge else None
        wanted = "You switched the power saver on." if self._clicked else wanted
        if not wanted:
            SYSTEM_HOLD.problem = None
        no_need = "the battery does not need it" if snapshot.settings.get(LEVEL) else f"{LEVEL.key} is 0"
        ended = switched_off or ("the machine is plugged in" if plugged_in else no_need)
        system = SYSTEM_HOLD.status(snapshot.moment)
        return SaverState(wanted, ended, system, self.available)

    def _reason_by_itself(self, snapshot: Snapshot, needed: Goal) -> str | None:
        level = snapshot.settings.get(LEVEL)
        if self._level not in (None, level):
            self.overruled_in = None  # a new level is the user's later word
        self._level = level
        is_chosen = level > 0 and self._was_draining
        self._is_low = is_chosen and at_or_below(charge(snapshot), level, MARGIN_POINTS, self._is_low)
        if self._is_low:
            return f"The charge is down to {level:g}%, where you asked for the power saver."
        if is_chosen and needed.until and needed.out_of_reach:
            return f"The battery may not last until {local_clock(needed.until, snapshot.now)}."
        return None


def remark(snapshot: Snapshot) -> str:
    return "power saver" if is_held(snapshot, SAVER) else ""


def switch_row(snapshot: Snapshot) -> Item:
    state, on, system = snapshot.of(PowerState).saver, is_held(snapshot, SAVER), this_system()
    if on or state.available:
        text = f"Power saver: {problem}" if (problem := state.system.problem) else "Power saver"
        return Item(SAVER, text, Action(SWITCH_SAVER, "off" if on else "on"), checked=on)
    if system.open_saver_setting:
        return Item(SAVER, "Power saver: only in the system's settings…", Action(_OPEN_SETTING))
    return Item(SAVER, f"No power saver: {system.NO_SAVER}")


def level_label(snapshot: Snapshot) -> str:
    return f"Power saver by itself: {_level_in_words(snapshot.settings.get(LEVEL)).lower()}"


def level_rows(snapshot: Snapshot) -> Iterator[Item]:
    level = snapshot.settings.get(LEVEL)
    for each in sorted({*_LEVELS_OFFERED, level}):
        choose = Action("choose", f"{LEVEL.key}={each:g}")
        yield Item(f"{each:g}", _level_in_words(each), choose, checked=each == level, radio=True)
    yield from plain_rows(also="With any level, also while the time you need is out of reach")


def _level_in_words(level: float) -> str:
    return f"At {level:g}%" if level else "Never"


def _offer(snapshot: Snapshot) -> tuple[Action, str] | None:
    state = snapshot.of(PowerState).saver
    return (Action(SWITCH_SAVER, "on"), "Power saver") if state.available and not state.wanted else None


def _open_setting(_: Click) -> None:
    if open_setting := this_system().open_saver_setting:
        open_setting()


PARTS = (
    LEVEL,
    Handler(_OPEN_SETTING, _open_setting),
    Condition(
        _WANTED,
        lambda s, _: bool(s.of(PowerState).saver.wanted),
        lambda s: s.of(PowerState).saver.wanted or "",
        ("power_source", "charge"),
    ),
    Hold(
        SAVER,
        "hold the power saver on",
        {_WANTED: "Y"},
        SYSTEM_HOLD.start,
        SYSTEM_HOLD.stop,
        obstacle=lambda s: s.of(PowerState).saver.system.obstacle,
        ended_because=lambda s: s.of(PowerState).saver.ended,
    ),
    Addition("warn_low", click=_offer),
    Addition(goal.WARNING, click=_offer),
    *refusal_notice(SAVER, "use the power saver", lambda s: s.of(PowerState).saver),
)
