"""Judges whether the battery lasts until the time that the user needs it ("I need it until…").

The functions that take `battery` expect that part of `status --json`, so that commands can use them too.
"""

import time
from collections.abc import Iterator
from typing import NamedTuple

from ...engine.alerts import Alert, Condition, Details, Episode, Notice
from ...engine.feature import Click, Handler
from ...engine.snapshot import Snapshot
from ...engine.view import Action, Item, Json, MenuRow, joined, plain_rows, separator
from ...formats.times import DAY, HOUR, MINUTE, iso_or_none, local_clock
from ...formats.typed_times import parse_end
from ...store.database import Store
from ..battery import view as battery_view
from ..battery.alerts import SHOW_DETAILS
from ..battery.forecast.forecaster import Forecast
from ..battery.state import BatteryState, draining
from ..submenus import BATTERY
from .holds import PowerState

SET_GOAL, WARNING, UNTIL_KEY = "need_until", "warn_out_of_reach", "needed_until"

_ASK = "ask_need_until"
_OUT_OF_REACH = "the needed time is out of reach"
_HOURS_OFFERED = 6
_FALLS_SHORT = ("unlikely", "no")
_LASTS = {"yes": "Lasts", "likely": "Likely to last", "unlikely": "Unlikely to last", "no": "Will not last"}


class Reach(NamedTuple):
    """Whether the battery lasts until a time, and the highest draw with which it would."""

    until: float | None = None
    verdict: str | None = None
    max_percent_per_hour: float | None = None
    max_watts: float | None = None

    def as_json(self) -> Json:
        return self._asdict() | {"until": iso_or_none(self.until)}


def parse_until(text: str, now: float) -> float:
    return parse_end(text, now, 7 * DAY)


def judge_reach(battery: Json, until: float, now: float) -> Reach:
    minutes, full_wh = max(1, until - now) / MINUTE, battery["full_wh"]
    verdict = None
    if battery["minutes_left"] is not None:
        ends = {"yes": "minutes_low", "likely": "minutes_left", "unlikely": "minutes_high"}
        verdict = next((word for word, end in ends.items() if battery[end] >= minutes), "no")
    usable = battery.get("usable_percent")  # There is none without a forecast.
    forecast = Forecast(usable_percent=battery["percent"] if usable is None else usable)
    if (rate := forecast.percent_per_hour_to_last(minutes)) is None:
        return Reach(until, verdict)
    return Reach(until, verdict, round(rate, 2), round(rate / 100 * full_wh, 2) if full_wh else None)


def verdict_in_words(battery: Json, until: float, now: float) -> str:
    verdict, clock = judge_reach(battery, until, now).verdict, local_clock(until, now)
    if verdict:
        return f"{_LASTS[verdict]} until {clock}"
    if battery["present"] is False:
        return f"This machine has no battery to last until {clock}"
    why_not = "plugged in, so no forecast" if battery["plugged"] else "no forecast yet"
    return f"Needed until {clock}; {why_not}"


def draw_in_words(battery: Json, until: float, now: float) -> str | None:
    """Say which draw gets there, in watts if possible and otherwise in percent per hour."""
    reach = judge_reach(battery, until, now)
    most, drawn, unit = reach.max_watts, battery["watts"], "W"
    # A worn pack's last points hold less than it claims, so the watts can contradict the verdict.
    if not most or (reach.verdict in _FALLS_SHORT and 0 < (drawn or 0) <= most):
        most, drawn, unit = reach.max_percent_per_hour, battery["drain_percent_per_hour"], "%/h"
    present = f"; it draws {drawn:.1f} {unit}" if drawn and reach.verdict else ""
    return None if most is None else f"{most:.1f} {unit} or less gets there{present}"


def reach_of(snapshot: Snapshot, until: float | None) -> Reach:
    return judge_reach(battery_view.as_json(snapshot), until, snapshot.now) if until else Reach()


def advance(state: PowerState, snapshot: Snapshot) -> PowerState:
    """Return the state with the goal brought up to date.

    A goal stays out of reach until the forecast's whole range gets there, or the saver would come and go.
    """
    if state.needed_until is None or state.needed_until <= snapshot.now:
        return state._replace(needed_until=None, is_out_of_reach=False)
    verdict = reach_of(snapshot, state.needed_until).verdict
    is_short = verdict in _FALLS_SHORT or (state.is_out_of_reach and verdict != "yes")
    return state._replace(is_out_of_reach=is_short and draining(snapshot) is not False)


def needed_clock(snapshot: Snapshot) -> str:
    return local_clock(snapshot.of(PowerState).needed_until or snapshot.now, snapshot.now)


def menu_row(snapshot: Snapshot) -> MenuRow:
    state = snapshot.of(PowerState)
    label = f"I need it until {needed_clock(snapshot)}" if state.needed_until else "I need it until…"
    remark = f"may not reach {needed_clock(snapshot)}" if state.is_out_of_reach else ""
    return MenuRow(Item("until", label), _submenu, BATTERY, remark)


def _submenu(snapshot: Snapshot) -> Iterator[Item]:
    """Yield the verdict on the goal, and then the coming full hours, from at least 20 minutes ahead."""
    until, now, battery = snapshot.of(PowerState).needed_until, snapshot.now, battery_view.as_json(snapshot)
    if until:
        verdict, draw = verdict_in_words(battery, until, now), draw_in_words(battery, until, now)
        yield from plain_rows(verdict=verdict, draw=draw)
        yield Item("off", "Stop watching", Action(SET_GOAL))
        yield separator("times")
    soonest = int(now) + 20 * MINUTE
    past_the_hour = time.localtime(soonest).tm_min * MINUTE + soonest % MINUTE
    for hours in range(1, _HOURS_OFFERED + 1):
        when = soonest - past_the_hour + hours * HOUR
        text = joined(local_clock(when, now), judge_reach(battery, when, now).verdict)
        yield Item(str(when), text, Action(SET_GOAL, str(when)))
    yield Item("other", "Another time…", Action(_ASK))


def _ask(click: Click) -> None:
    if text := click.desktop.ask_text("I need it until…", "Until when? For example 17:30, 5pm or 2h"):
        until = parse_until(text, time.time())
        with Store(click.folders.database) as store:
            store.save_state(UNTIL_KEY, until)


def _runs_out(snapshot: Snapshot) -> str:
    empty_at = snapshot.of(BatteryState).steady.empty_at
    return f"It lasts until about {local_clock(empty_at, snapshot.now)}. " if empty_at else ""


def _notice(snapshot: Snapshot, _: Details) -> Notice:
    until = snapshot.of(PowerState).needed_until or snapshot.now
    draw = draw_in_words(battery_view.as_json(snapshot), until, snapshot.now)
    title = f"The battery may not last until {needed_clock(snapshot)}"
    return Notice(title, _runs_out(snapshot) + (f"{draw}." if draw else ""), Action(SHOW_DETAILS), "Details")


PARTS = (
    Handler(_ASK, _ask),
    Condition(
        _OUT_OF_REACH,
        lambda s, _: s.of(PowerState).is_out_of_reach,
        lambda s: f"You need the battery until {needed_clock(s)}. {_runs_out(s)}".strip(),
        ("charge", "draw"),
    ),
    Alert(
        WARNING,
        "warn that the battery may not last as long as you need it",
        {_OUT_OF_REACH: "Y"},
        _notice,
        episode=Episode("watch", lambda s: int(s.of(PowerState).needed_until or 0)),
        urgency=lambda _: 0.6,
    ),
)
