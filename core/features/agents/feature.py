"""Coding agents' runs. It moves all activity into the store, and publishes what is new there."""

from collections import deque
from collections.abc import Iterator
from typing import Any, cast

from ...activity.kinds import FOUND, STORED, Activity, WorkDone
from ...activity.spool import has_waiting
from ...beliefs.event import Event
from ...beliefs.notable import NotableEvent
from ...beliefs.quantity import decaying_field
from ...engine.checks import Check
from ...engine.feature import Context, Feature, Json, Tick, parts_in
from ...engine.icon_state import IconState
from ...engine.menu import AGENTS, CONTROLS, HEADLINE, Item, MenuRow
from ...engine.snapshot import Snapshot
from ...store.database import Store
from ...times import DAY, MINUTE, iso_utc, local_day
from ..cycle.state import CycleState
from . import connecting, view
from .alerts import APPROVAL_ASKED
from .intake import activities_after, drain, latest_activities, take_in
from .runs import Run, Runs, RunState, load_runs
from .state import AgentsState

_ACTIVITY = decaying_field("agent_activity", "Agent activity", 5 * MINUTE)._replace(
    period_seconds=None, when_missing="no agent has been heard from"
)
_RECALLED_ACTIVITIES = 500
_NEEDS_USER = (RunState.WAITING, RunState.INTERRUPTED)


class Agents(Feature):
    parts = (_ACTIVITY, *parts_in(__package__, "alerts", "connecting"))

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.state = AgentsState()
        self._runs = Runs()
        self._work: dict[str, WorkDone] = {}
        self._found: deque[Activity] = deque(maxlen=1000)  # by this process, and not stored yet
        self._last_row = 0
        self._approvals: list[list[str | float]] = []  # those already noticed

    def update(self, tick: Tick) -> None:
        now = tick.snapshot.now

        def catch_up(store: Store) -> None:
            cycle_hex = tick.snapshot.of(CycleState).awareness.cycle.hex
            drain(self.context.folders, store, now, cycle_hex)
            if self._found:
                take_in(store, self._found, now, cycle_hex)
                self._found.clear()
            self.load(store, now)

        for event in tick.events.get(FOUND, ()):
            self._found += cast("list[Activity]", event.value)
        if self._found or has_waiting(self.context.folders):
            self.context.storage.use(catch_up)
        self.state = AgentsState(runs := self._runs.at(now), self._work)
        self._notice_approvals(runs)

    def save(self, store: Store) -> Json:
        return {"approvals": self._approvals}

    def restore(self, store: Store, saved: Any) -> None:
        self._approvals = [*map(list, saved["approvals"])]

    def load(self, store: Store, now: float) -> None:
        newest: int = store.query("SELECT MAX(id) FROM activity")[0][0] or 0
        after = self._last_row if self._last_row <= newest else 0  # else the store was begun afresh
        is_backlog = newest - after > _RECALLED_ACTIVITIES
        rows = (
            latest_activities(store, _RECALLED_ACTIVITIES) if is_backlog else activities_after(store, after)
        )
        self._last_row = rows[-1][0] if rows else after
        self._publish([activity for _, activity in rows])
        self._runs = load_runs(store)
        week = "SELECT day, generative, consumptive FROM work_days WHERE day >= ?"
        self._work = {
            day: WorkDone(*counts) for day, *counts in store.query(week, (local_day(now - 7 * DAY),))
        }

    def icon(self, snapshot: Snapshot, icon: IconState) -> IconState:
        runs = snapshot.of(AgentsState).runs
        needs_user = any(run.state in _NEEDS_USER or run.stuck for run in runs)
        working = any(run.state is RunState.WORKING for run in runs)
        return icon._replace(attention=icon.attention or needs_user, working=working)

    def rows(self, snapshot: Snapshot) -> Iterator[MenuRow]:
        busy = view.headline(snapshot)
        label = busy or "No agent at work"
        yield MenuRow(HEADLINE + 20, Item(AGENTS, label), view.details, tooltip=busy)
        yield MenuRow(CONTROLS + 40, Item("connect", "Connect an agent"), connecting.rows, under=AGENTS)

    def brief(self, snapshot: Snapshot) -> str | None:
        return view.brief(snapshot.of(AgentsState).runs)

    def json(self, snapshot: Snapshot) -> Json:
        return {
            "agents": [run._asdict() | {"since": iso_utc(run.since)} for run in snapshot.of(AgentsState).runs]
        }

    def checks(self, status: Json) -> Iterator[Check]:
        return connecting.checks(self.context.folders)

    def _publish(self, activities: list[Activity]) -> None:
        now, publish = self.context.latest().moment, self.context.bus.publish
        if activities:
            publish(Event(STORED, "the store", activities, now))
        if last := next((each for each in reversed(activities) if each.agent), None):
            # Dated when it happened, so that the belief and its confidence both fade from then.
            age = now.wall - last.time
            then = now._replace(wall=last.time, steady=now.steady - max(0, age))
            publish(Event(_ACTIVITY.name, "agents' hooks", _ACTIVITY.level_after(min(0, age)), then))

    def _notice_approvals(self, runs: tuple[Run, ...]) -> None:
        # A wrong clock hides a run for a while; its question is not new when it shows again.
        hidden = self._runs.sessions.keys() - {(run.agent, run.session) for run in runs}
        before, self._approvals = (
            self._approvals,
            [key for key in self._approvals if tuple(key[:2]) in hidden],
        )
        for run in runs:
            if run.needs_approval:
                self._approvals.append([run.agent, run.session, run.since])
                if self._approvals[-1] not in before:
                    text = f"{run.title}'s hook reported that it needs approval in {run.project}."
                    self.context.notice(NotableEvent(APPROVAL_ASKED, text, (run.title, run.project)))


FEATURE = Agents
