"""Shows and records the busiest programs, and warns of unusual drain and of runaways. It stops nothing."""

import math
from collections.abc import Iterable, Iterator
from functools import partial
from typing import cast

from ...beliefs.event import Event
from ...beliefs.moment import Moment
from ...beliefs.notable import NotableEvent
from ...engine.alerts import Alert, Condition, Details, Notice
from ...engine.feature import Click, Context, Feature, Handler, Json, Tick
from ...engine.sampler import Sensor
from ...engine.snapshot import Snapshot
from ...engine.view import Action, Item, MenuRow
from ...formats.times import local_day
from ...store.settings import Setting
from ...system.launcher import run_own_command
from ..agents.runs import AgentsState, RunState
from ..battery.alerts import CRITICAL, DISCHARGE, DRAINING, LOW, battery_notice, emptiness
from ..battery.state import BatteryState, charge, draining
from ..machine.sensors import CORES
from ..submenus import BATTERY
from .days import add_to_day
from .monitor import DrainState, ListedAgent, ProcessMonitor, Runaway
from .shares import Owner, Shares

_HIGH_DRAIN_HELP = "Draining far faster than this machine usually does."
_HIGH_DRAIN_SWITCH = Setting(
    "alerts.high_drain", True, _HIGH_DRAIN_HELP, "The battery drains unusually fast", "Alerts", needs="charge"
)
_RUNAWAY_HELP = "An agent, or something it left behind, keeps a core busy for ten minutes after its turn."
_RUNAWAY_LABEL = "An agent stays busy after its turn"
_RUNAWAY_SWITCH = Setting("alerts.runaway", True, _RUNAWAY_HELP, _RUNAWAY_LABEL, "Alerts")

_HIGH_DRAIN, _FOUND = "drain unusually high", "a runaway was found"
_HOW_FOUND = "Tidelamp has checked its use of the processor about once a minute since the turn ended."
_SENSOR = "processes"
_SHOW_ALL = Action("drain_details")
# Opening the menu starts three sweeps. The second gives a quick answer, and the third a more exact one.
_SWEEPS_AFTER_SECONDS = (0, 0.6, 3)
_LONGEST_WAIT_SECONDS, _REPEAT_SECONDS = 2.5, 5
_QUIET_CORES = 0.5  # With less than this at work, no program is worth finding.
_MOST_RUNAWAYS_NAMED = 3
# An open GTK menu does not widen, so each of these headings is wider than any answer below it.
_HEADING = "What is using it? Show all the busy programs…"
_HEADING_WITHOUT_BATTERY = "What keeps the machine busy? Show programs…"
_ANSWER_LENGTH, _ANSWER_NAME_LENGTH = 38, 22


def _is_draining_fast(snapshot: Snapshot, before: bool | None) -> bool | None:
    """Tell whether the drain is unusual. It first awaits a measurement, so that programs can be named."""
    if charge(snapshot) is None:
        return None
    is_awaited = not before and snapshot.of(DrainState).is_measuring
    return snapshot.of(BatteryState).forecast.unusually_high and not is_awaited


def _drain_in_words(snapshot: Snapshot) -> str:
    forecast = snapshot.of(BatteryState).forecast
    drain, usual = forecast.drain_percent_per_hour or 0, forecast.usual_percent_per_hour or 0
    return f"The battery is losing {drain:.0f}% an hour, against a usual {usual:.0f}%."


def _high_drain_notice(snapshot: Snapshot, details: Details) -> Notice:
    notice = battery_notice("Draining fast", _drain_in_words(snapshot))(snapshot, details)
    if not (shares := snapshot.of(DrainState).shares):
        return notice
    return notice._replace(body=f"{notice.body}\n{shares.in_words(3)}.")


def _runaway_notice(snapshot: Snapshot, details: Details) -> Notice:
    """Name the new runaway first, and the others too, because this notification replaces the last one."""
    runaways = sorted(snapshot.of(DrainState).runaways, key=lambda each: str(each.owner.pid) not in details)
    lines = [*map(Runaway.in_words, runaways[:_MOST_RUNAWAYS_NAMED]), "Tidelamp stops nothing by itself."]
    step = (Action("go", runaways[0].run_id), "Go there") if runaways[0].run_id else (None, "")
    return Notice("Still busy after an agent's turn", "\n".join(lines), *step)


def _short_answer(shares: Shares) -> str:
    """Name the two busiest programs, or only one if the row would be too wide."""
    two = shares.in_words(2)
    return two if len(two) <= _ANSWER_LENGTH else shares.in_words(1, _ANSWER_NAME_LENGTH)


def _show_all(_: Click) -> None:
    run_own_command("drain", "--seconds", "1", "--page")


def _listed_agents(state: AgentsState) -> dict[int, ListedAgent]:
    """Return the runs whose process is certain, by its id. Of several in one, the latest at work counts."""
    listed: list[ListedAgent] = []
    for run in state.runs:
        if run.pid and state.terminals[run.id].started is not None:
            owner = Owner(run.pid, run.agent, run.title, run.project)
            is_at_work = run.turn_ended_at is None and run.state is not RunState.IDLE
            listed.append(ListedAgent(owner, run.id, run.turn_ended_at, is_at_work))
    listed.sort(key=lambda each: (each.is_at_work, each.turn_ended_at or 0, each.run_id))
    return {each.owner.pid: each for each in listed}


class Drain(Feature):
    parts = (
        _HIGH_DRAIN_SWITCH,
        Condition(_HIGH_DRAIN, _is_draining_fast, _drain_in_words, ("charge",)),
        Alert(
            "warn_high_drain",
            "warn of unusual drain",
            {_HIGH_DRAIN: "Y", DRAINING: "Y", LOW: "N", CRITICAL: "N"},
            _high_drain_notice,
            switch=_HIGH_DRAIN_SWITCH,
            episode=DISCHARGE,
            urgency=emptiness,
        ),
        _RUNAWAY_SWITCH,
        Alert(
            "warn_runaway",
            "warn of a runaway",
            notice=_runaway_notice,
            switch=_RUNAWAY_SWITCH,
            occasion=_FOUND,
            stands=lambda s, details: any(str(r.owner.pid) in details for r in s.of(DrainState).runaways),
        ),
        Handler(_SHOW_ALL.name, _show_all),
    )

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.state = self._latest = DrainState()
        self._monitor = ProcessMonitor()
        self._agents: dict[int, ListedAgent] = {}
        self._sweeps_at: list[float] = []  # These were asked for, and are still to come.
        self._asked_at = self._awaited_until = -math.inf
        self._sweep_is_due = self._wants_shares = self._was_high = False

    def sensors(self) -> Iterable[Sensor]:
        return [Sensor(_SENSOR, self._read)] if self.context.is_tray else []

    def menu_opened(self) -> None:
        self._wants_shares = True

    def update(self, tick: Tick) -> None:
        if not self.context.is_tray:
            return
        snapshot, now = tick.snapshot, tick.snapshot.moment.awake
        for event in tick.events.get(_SENSOR, ()):
            self._take_in(cast(DrainState, event.value), event.at)
        if (agents := _listed_agents(snapshot.of(AgentsState))) != self._agents:
            self._agents = agents
            self.context.wake([_SENSOR])
        # Shares are measured when the menu opens, and when the drain becomes high.
        is_high = snapshot.of(BatteryState).forecast.unusually_high
        self._wants_shares |= is_high and not self._was_high
        if self._wants_shares and now - self._asked_at >= _REPEAT_SECONDS:
            self._asked_at, self._awaited_until = now, now + _LONGEST_WAIT_SECONDS
            self._sweeps_at = [now + seconds for seconds in _SWEEPS_AFTER_SECONDS]
        if self._sweeps_at and self._sweeps_at[0] <= now:
            self._sweeps_at, self._sweep_is_due = [at for at in self._sweeps_at if at > now], True
            self.context.wake([_SENSOR])
        self._wants_shares, self._was_high = False, is_high
        self.state = self._latest._replace(is_measuring=True) if now < self._awaited_until else self._latest

    def seconds_until_due(self, now: Moment) -> float | None:
        return self._sweeps_at[0] - now.awake if self._sweeps_at else None

    def rows(self, snapshot: Snapshot) -> Iterator[MenuRow]:
        """Always begin with the same two rows, as an open menu can change its text but not its shape."""
        if not self.context.is_tray:
            return
        state = snapshot.of(DrainState)
        waiting = "Measuring…" if state.is_measuring else "Measure now…"
        heading = _HEADING_WITHOUT_BATTERY if charge(snapshot) is None else _HEADING
        answer = _short_answer(state.shares) if state.shares else waiting
        yield MenuRow(Item("shares", heading, _SHOW_ALL), under=BATTERY)
        yield MenuRow(Item("busiest", answer, _SHOW_ALL), under=BATTERY)
        for owner in (runaway.owner for runaway in state.runaways):
            item = Item(f"runaway {owner.pid}", f"{owner.name} is still busy after its turn…", _SHOW_ALL)
            yield MenuRow(item, under=BATTERY, slot="runaway")

    def json(self, snapshot: Snapshot) -> Json:
        state = snapshot.of(DrainState)
        runaways = [each.as_json() for each in state.runaways]
        return {"runaways": runaways, "agent_processes": [each._asdict() for each in state.owners]}

    def _read(self, now: Moment) -> Iterator[Event]:
        """Let the monitor look. This runs on the sensors' thread."""
        if asked := self._sweep_is_due:  # The worker may set it at any moment, so it is cleared only if seen.
            self._sweep_is_due = False
        snapshot = self.context.latest()
        load, on_battery = snapshot.beliefs["load"].number, bool(draining(snapshot))
        busy = on_battery and (load is None or load * CORES >= _QUIET_CORES)
        state = self._monitor.look(now, self._agents, on_battery=on_battery, busy=busy, asked=asked)
        yield Event(_SENSOR, "system", state, now)

    def _take_in(self, state: DrainState, at: Moment) -> None:
        """Adopt what the sensor has found, add it to the day's totals, and announce each new runaway."""
        if state.on_battery:
            self.context.storage.write_later(partial(add_to_day, local_day(at.wall), state.on_battery))
        told = {each.owner.pid for each in self._latest.runaways}
        for each in state.runaways:
            if each.is_news and each.owner.pid not in told:
                details = (str(each.owner.pid),)
                self.context.notice(NotableEvent(_FOUND, each.in_words(), details, (_HOW_FOUND,)))
        if state.shares and state.shares is not self._latest.shares:
            self._awaited_until = -math.inf
        self._latest = state


FEATURE = Drain
