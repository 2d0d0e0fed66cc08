"""“I need it until…”: the goal, its one notification, and its submenu."""

import time
from collections.abc import Iterator

from ...engine.alerts import Alert, Condition, Details, Episode, Notice
from ...engine.clicks import Click, Handler
from ...engine.menu import Action, Item, joined, plain_rows, separator
from ...engine.snapshot import Snapshot
from ...formats.times import HOUR, MINUTE, local_clock
from ...store.database import Store
from ..battery import view as battery_view
from ..battery.alerts import SHOW_DETAILS
from ..battery.state import BatteryState, draining
from .reach import FALLS_SHORT, UNTIL_KEY, Reach, draw_in_words, judge_reach, parse_until, verdict_in_words
from .state import Goal, PowerState

SET_GOAL = "need_until"
WARNING = "warn_out_of_reach"

_ASK = "ask_need_until"
_OUT_OF_REACH = "the needed time is out of reach"
_HOURS_OFFERED = 6


def reach_of(snapshot: Snapshot, until: float | None) -> Reach:
    return judge_reach(battery_view.as_json(snapshot), until, snapshot.now) if until else Reach()


def goal_at(snapshot: Snapshot, goal: Goal) -> Goal:
    """Once out of reach it stays so until the whole range gets there, or the saver would come and go."""
    if goal.until is None or goal.until <= snapshot.now:
        return Goal()
    verdict = reach_of(snapshot, goal.until).verdict
    is_short = verdict in FALLS_SHORT or (goal.out_of_reach and verdict != "yes")
    return Goal(goal.until, is_short and draining(snapshot) is not False)


def label(snapshot: Snapshot) -> str:
    until = snapshot.of(PowerState).goal.until
    return f"I need it until {local_clock(until, snapshot.now)}" if until else "I need it until…"


def remark(snapshot: Snapshot) -> str:
    until, out_of_reach = snapshot.of(PowerState).goal
    return f"may not reach {local_clock(until, snapshot.now)}" if until and out_of_reach else ""


def rows(snapshot: Snapshot) -> Iterator[Item]:
    until, now = snapshot.of(PowerState).goal.until, snapshot.now
    if until:
        battery = battery_view.as_json(snapshot)
        yield from plain_rows(
            verdict=verdict_in_words(battery, until, now), draw=draw_in_words(battery, until, now)
        )
        yield Item("off", "Stop watching", Action(SET_GOAL))
        yield separator("times")
    soonest = int(now) + 20 * MINUTE
    past_the_hour = time.localtime(soonest).tm_min * MINUTE + soonest % MINUTE
    for hours in range(1, _HOURS_OFFERED + 1):
        when = soonest - past_the_hour + hours * HOUR
        text = joined(local_clock(when, now), reach_of(snapshot, when).verdict)
        yield Item(str(when), text, Action(SET_GOAL, str(when)))
    yield Item("other", "Another time…", Action(_ASK))


def _ask(click: Click) -> None:
    if text := click.desktop.ask_text("I need it until…", "Until when? For example 17:30, 5pm or 2h"):
        until = parse_until(text, time.time())
        with Store(click.folders.database) as store:
            store.save_state(UNTIL_KEY, until)


def _clock(snapshot: Snapshot) -> str:
    return local_clock(snapshot.of(PowerState).goal.until or snapshot.now, snapshot.now)


def _runs_out(snapshot: Snapshot) -> str:
    empty_at = snapshot.of(BatteryState).steady.empty_at
    return f"It lasts until about {local_clock(empty_at, snapshot.now)}. " if empty_at else ""


def _notice(snapshot: Snapshot, _: Details) -> Notice:
    until = snapshot.of(PowerState).goal.until or snapshot.now
    draw = draw_in_words(battery_view.as_json(snapshot), until, snapshot.now)
    body = _runs_out(snapshot) + (f"{draw}." if draw else "")
    return Notice(f"The battery may not last until {_clock(snapshot)}", body, Action(SHOW_DETAILS), "Details")


PARTS = (
    Handler(_ASK, _ask),
    Condition(
        _OUT_OF_REACH,
        lambda s, _: s.of(PowerState).goal.out_of_reach,
        lambda s: f"You need the battery until {_clock(s)}. {_runs_out(s)}".strip(),
        ("charge", "draw"),
    ),
    Alert(
        WARNING,
        "warn that the battery may not last as long as you need it",
        {_OUT_OF_REACH: "Y"},
        _notice,
        episode=Episode("watch", lambda s: int(s.of(PowerState).goal.until or 0)),
        urgency=lambda _: 0.6,
    ),
)
