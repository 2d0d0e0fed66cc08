"""What is using the processor, and agents that go on using it after their turn."""

import math
import os
from collections.abc import Iterable, Iterator
from typing import Any, cast

from ...beliefs.event import Event
from ...beliefs.moment import Moment
from ...engine.clicks import Click, Handler
from ...engine.feature import Context, Feature, Json, Tick, parts_in
from ...engine.menu import Action, Item, MenuRow, joined
from ...engine.sampler import Sensor
from ...engine.snapshot import Snapshot
from ...store.database import Store
from ..agents.runs import Run, RunState
from ..agents.state import AgentsState
from ..battery.state import BatteryState, draining
from ..submenus import BATTERY
from . import report
from .alert_runaway import runaway_found
from .monitor import ProcessMonitor
from .ownership import Owner
from .shares import measure
from .state import DrainState
from .watch import ListedAgent, RunWatch
from .wording import NOTHING_BUSY, runaway_in_words, share_in_words, shares_table

_SENSOR = "processes"
_SHOW_ALL = "drain_details"
# A start, a first answer before the pointer is on the submenu, then a steadier one.
_SWEEPS_AFTER_SECONDS = (0, 0.6, 3)
_LONGEST_WAIT_SECONDS = 2.5
_REPEAT_SECONDS = 5
_QUIET_CORES = 0.5  # with less than this at work, there is no culprit to have ready


def _show_all(click: Click) -> None:
    state = click.snapshot.of(DrainState)
    parts = (shares_table(measure(state.owners, 1)), *map(runaway_in_words, state.runaways))
    click.desktop.show_text("Busiest programs", "\n\n".join(parts))


def _listed_agents(snapshot: Snapshot) -> dict[int, ListedAgent]:
    """By process, if that is known to be theirs. Of the runs in one, the latest at work stands for all."""

    def at_work(run: Run) -> bool:
        return run.turn_ended_at is None and run.state is not RunState.IDLE

    state = snapshot.of(AgentsState)
    return {
        run.pid: ListedAgent(
            Owner(run.pid, run.agent, run.title, run.project), run.id, run.turn_ended_at, at_work(run)
        )
        for run in sorted(state.runs, key=lambda run: (at_work(run), run.turn_ended_at or 0, run.id))
        if run.pid and state.whereabouts[run.id].started is not None
    }


class Drain(Feature):
    parts = (*parts_in(__package__, "alert_high_drain", "alert_runaway"), Handler(_SHOW_ALL, _show_all))

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.state = self._known = DrainState()
        self._monitor = ProcessMonitor()
        self._cores = os.cpu_count() or 1
        self._agents: dict[int, ListedAgent] = {}
        self._sweeps_at: list[float] = []  # those that were asked for, and are still to come
        self._asked_at = self._awaited_until = -math.inf
        self._sweep_is_due = self._wants_shares = self._was_high = False

    def sensors(self) -> Iterable[Sensor]:
        return [Sensor(_SENSOR, self._read)] if self.context.is_tray else []

    def menu_opened(self) -> None:
        self._wants_shares = True

    def update(self, tick: Tick) -> None:
        snapshot, now, wake = tick.snapshot, tick.snapshot.moment.awake, self.context.wake
        if not self.context.is_tray:
            return
        for event in tick.events.get(_SENSOR, ()):
            self._take(cast(DrainState, event.value))
        agents, is_high = _listed_agents(snapshot), snapshot.of(BatteryState).forecast.unusually_high
        if agents != self._agents:
            self._agents = agents
            wake([_SENSOR])
        if (self._wants_shares or is_high > self._was_high) and now - self._asked_at >= _REPEAT_SECONDS:
            self._asked_at, self._awaited_until = now, now + _LONGEST_WAIT_SECONDS
            self._sweeps_at = [now + seconds for seconds in _SWEEPS_AFTER_SECONDS]
        if self._sweeps_at and self._sweeps_at[0] <= now:
            self._sweeps_at, self._sweep_is_due = [at for at in self._sweeps_at if at > now], True
            wake([_SENSOR])
        self._wants_shares, self._was_high = False, is_high
        self.state = self._known._replace(is_measuring=now < self._awaited_until)

    def seconds_until_due(self, now: Moment) -> float | None:
        return self._sweeps_at[0] - now.awake if self._sweeps_at else None

    def save(self, store: Store) -> Json:
        watches = [watch.saved() for watch in self._monitor.watches.values()]
        return {"watched_runs": {"boot": self.context.latest().moment.boot, "watches": watches}}

    def restore(self, store: Store, saved: Any) -> None:
        now, saved = self.context.latest().moment, saved["watched_runs"]
        if saved["boot"] == now.boot:
            watches = (RunWatch.restored(each, now.awake) for each in saved["watches"])
            self._monitor.watches = {**{each.owner.pid: each for each in watches}, **self._monitor.watches}
            self._known = self.state = DrainState(owners=self._monitor.owners())

    def rows(self, snapshot: Snapshot) -> Iterator[MenuRow]:
        """Always the same two, because an open menu can change its text but not its shape."""
        if not self.context.is_tray:
            return
        state = snapshot.of(DrainState)
        if state.shares:
            busiest = joined(*map(share_in_words, state.shares.busiest(3))) or NOTHING_BUSY
            answer = Item("busiest", busiest)
        else:
            answer = Item(
                "busiest", "Measuring…" if state.is_measuring else "Measure now…", Action(_SHOW_ALL)
            )
        heading = Item("shares", "Shares of processor time (100% is one core)…", Action(_SHOW_ALL))
        yield MenuRow(heading, under=BATTERY)
        yield MenuRow(answer, under=BATTERY)
        for runaway in state.runaways:
            label = f"Still busy after its turn: {runaway.owner.name}…"
            item = Item(f"runaway {runaway.owner.pid}", label, Action(_SHOW_ALL))
            yield MenuRow(item, under=BATTERY, slot="runaway")

    def json(self, snapshot: Snapshot) -> Json:
        return report.as_json(snapshot.of(DrainState))

    def _read(self, now: Moment) -> Iterator[Event]:
        if asked := self._sweep_is_due:
            self._sweep_is_due = False
        snapshot = self.context.latest()
        load = snapshot.beliefs["load"].number
        is_quiet = load is not None and load * self._cores < _QUIET_CORES
        busy_on_battery = bool(draining(snapshot)) and not is_quiet
        state = self._monitor.look(now, self._agents, busy_on_battery=busy_on_battery, asked=asked)
        yield Event(_SENSOR, "system", state, now)

    def _take(self, state: DrainState) -> None:
        told = {(each.owner.pid, each.found_at) for each in self._known.runaways}
        for runaway in state.runaways:
            if runaway.found_at is not None and (runaway.owner.pid, runaway.found_at) not in told:
                self.context.notice(runaway_found(runaway))
        if state.shares is not self._known.shares and state.shares:
            self._awaited_until = -math.inf
        self._known = state


FEATURE = Drain
