"""Decides when the power saver is held on. The user's own choice of profile always wins."""

from collections.abc import Iterator

from ...beliefs.moment import Moment
from ...beliefs.notable import at_or_below
from ...engine.alerts import Addition
from ...engine.feature import Click, Handler
from ...engine.snapshot import Snapshot
from ...engine.view import Action, Item, Json, MenuRow, choosing
from ...formats.times import local_clock
from ...store.settings import Setting
from ..battery.alerts import DISCHARGE, MARGIN_POINTS
from ..battery.state import charge, draining
from ..submenus import BATTERY
from . import goal
from .holds import SAVER, USER_SWITCHED, Grant, PowerState, SystemHold, this_system

SWITCH = "saver"  # This action takes "on" or "off".
_HELP = "The power saver comes on at this charge, and when the time you need is out of reach. 0 is off."
LEVEL = Setting[float]("power.saver_percent", 0, _HELP, range=(0, 100))
HOLD = SystemHold(SAVER, "use the power saver", lambda on_loss: Grant(this_system().hold_saver(on_loss)))

_WANTED = "the power saver is wanted"
_OPEN_SETTING = "open_saver_setting"
_LEVELS_OFFERED = (0, 20, 30, 50)


class SaverDemand:
    """Works out whether the power saver is wanted, after a click or by itself."""

    def __init__(self) -> None:
        self.overruled_in: int | None = None  # The discharge in which the user last overruled the saver.
        self._level: float | None = None
        self._is_low: bool | None = False
        self._clicked: str | None = None  # It is "on" while that click lasts, or "off" until the next tick.
        self._is_on_battery = False

    def switch(self, position: str, now: Moment) -> None:
        self._clicked = "on" if position == "on" else "off"
        HOLD.clicked(now)

    def advance(self, state: PowerState, snapshot: Snapshot) -> PowerState:
        """Return the state with the power saver brought up to date."""
        switched_off = "you switched it off" if self._clicked == "off" else None
        switched_off = USER_SWITCHED if HOLD.problem == USER_SWITCHED else switched_off
        on_battery, discharge = draining(snapshot), DISCHARGE.number(snapshot)
        plugged_in = self._is_on_battery and on_battery is False
        self._is_on_battery = self._is_on_battery if on_battery is None else on_battery
        if switched_off or plugged_in:
            self._clicked = None

        by_itself = self._reason_by_itself(state, snapshot)
        if switched_off and by_itself:
            self.overruled_in = discharge
        wanted = by_itself if self.overruled_in != discharge else None
        wanted = "You switched the power saver on." if self._clicked else wanted
        ended = switched_off or ("the machine is plugged in" if plugged_in else "it is no longer called for")
        return state._replace(saver=HOLD.advance(snapshot.moment, wanted, ended))

    def _reason_by_itself(self, state: PowerState, snapshot: Snapshot) -> str | None:
        """Return why the saver should come on without a click, if it should."""
        level = snapshot.settings.get(LEVEL)
        if self._level not in (None, level):
            self.overruled_in = None  # Setting a new level is the user's more recent choice.
        self._level = level
        applies = level > 0 and self._is_on_battery
        self._is_low = applies and at_or_below(charge(snapshot), level, MARGIN_POINTS, self._is_low)
        if self._is_low:
            return f"The charge is down to {level:g}%, where you asked for the power saver."
        if applies and state.needed_until and state.is_out_of_reach:
            return f"The battery may not last until {local_clock(state.needed_until, snapshot.now)}."
        return None


def as_json(snapshot: Snapshot) -> Json:
    is_on = HOLD.is_held(snapshot) or snapshot.of(PowerState).is_saver_on
    return HOLD.as_json(snapshot, HOLD.state(snapshot).obstacle) | {"on": is_on}


def menu_rows(snapshot: Snapshot) -> Iterator[MenuRow]:
    state, on = snapshot.of(PowerState), HOLD.is_held(snapshot)
    if state.has_saver or state.saver.wanted:  # A click also ends a request that keeps failing.
        text = f"Power saver: {state.saver.problem}" if state.saver.problem else "Power saver"
        item = Item(SAVER, text, Action(SWITCH, "off" if state.saver.wanted else "on"), checked=on)
    elif this_system().open_saver_setting:
        on = state.is_saver_on
        position = "only" if on is None else "on" if on else "off"
        item = Item(SAVER, f"Power saver: {position} in the system's settings…", Action(_OPEN_SETTING))
    else:
        item = Item(SAVER, "No power saver: power-profiles-daemon is not running")
    yield MenuRow(item, None, BATTERY, "power saver" if on else "")
    if state.has_saver:
        level = _level_in_words(snapshot.settings.get(LEVEL)).lower()
        yield MenuRow(Item("level", f"Automatic power saver: {level}"), _level_submenu, BATTERY)


def _level_submenu(snapshot: Snapshot) -> Iterator[Item]:
    level = snapshot.settings.get(LEVEL)
    for each in sorted({*_LEVELS_OFFERED, level}):
        choose = choosing(LEVEL, f"{each:g}")
        yield Item(f"{each:g}", _level_in_words(each), choose, checked=each == level, radio=True)
    if level:
        yield Item("about", "It also comes on if the battery may not last as long as you need")


def _level_in_words(level: float) -> str:
    return f"At {level:g}%" if level else "Never"


def _offer(snapshot: Snapshot) -> tuple[Action, str] | None:
    """Return the button with which a notification about the battery offers the saver."""
    state = snapshot.of(PowerState)
    return (Action(SWITCH, "on"), "Power saver") if state.has_saver and not state.saver.wanted else None


def _open_setting(_: Click) -> None:
    if open_setting := this_system().open_saver_setting:
        open_setting()


PARTS = (
    LEVEL,
    Handler(_OPEN_SETTING, _open_setting),
    *HOLD.parts(_WANTED, ("power_source", "charge"), lambda s: HOLD.state(s).obstacle),
    Addition("warn_low", click=_offer),
    Addition(goal.WARNING, click=_offer),
)
