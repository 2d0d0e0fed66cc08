"""Coding agents: their runs, what they want of the user, and their limits."""

from collections.abc import Iterator
from typing import Any, cast

from ...activity import line_names
from ...activity.kinds import FOUND, Activity
from ...beliefs.moment import Moment
from ...engine.checks import Check
from ...engine.clicks import Click, Handler
from ...engine.feature import Context, Feature, Json, Tick, parts_in
from ...engine.icon_state import IconState
from ...engine.menu import Action, Item, MenuRow
from ...engine.snapshot import Snapshot
from ...formats.times import MINUTE
from ...store.database import Store
from ...store.settings import Setting
from ..submenus import AGENTS
from . import view
from .alerts.attention import Attention
from .alerts.for_limits import LimitEdges
from .catalogue import TARGETS
from .needs import needs_of
from .runs import RunState
from .spool_entries import AgentEvent
from .state import AgentsState
from .tracker import ACTIVITY, Tracker

ALL_PROJECTS = Setting(
    "mcp.all_projects",
    False,
    "An agent's tools may read and write the notes of every project, not only its own.",
)


def _connect(click: Click) -> None:
    from .connecting import connect_or_remove

    connect_or_remove(click)


def _connect_rows(_: Snapshot) -> list[Item]:
    return [Item(target, f"{title}…", Action("connect", target)) for target, title in TARGETS.items()]


class Agents(Feature):
    parts = (
        ACTIVITY,
        ALL_PROJECTS,
        Handler("connect", _connect),
        *parts_in(__package__, "alerts.for_needs", "alerts.for_limits", "go"),
    )

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.state = AgentsState()
        self._tracker = Tracker(context)
        self._attention = Attention(context)
        self._limit_edges = LimitEdges()

    def update(self, tick: Tick) -> None:
        snapshot, tracker, attention = tick.snapshot, self._tracker, self._attention
        for event in tick.events.get(FOUND, ()):
            tracker.found += cast("list[Activity]", event.value)
        for need in attention.looked_at(snapshot.of(AgentsState).needs, snapshot):
            tracker.found.append(AgentEvent(need.since, *need.run.key, "", line_names.VISITED))
        tracker.catch_up(snapshot)

        runs = tracker.runs.at(snapshot.now, tracker.doubted(), attention.unseen())
        whereabouts = {run.id: tracker.whereabouts(run) for run in runs}
        needs = tuple(needs_of(runs, tracker.runs.sessions))
        limits = tracker.limits.at(snapshot.now)
        hidden = tracker.runs.sessions.keys() - {run.key for run in runs}
        needs = attention.weigh(needs, whereabouts, snapshot, hidden)
        for edge in self._limit_edges.notice(limits, snapshot.now):
            self.context.notice(edge)
        self.state = AgentsState(runs, tracker.work, whereabouts, limits, needs)

    def seconds_until_due(self, now: Moment) -> float | None:
        times = (self._attention.due_at, self._limit_edges.due_at)
        return min((max(0.05, at - now.wall) for at in times if at and at < now.wall + MINUTE), default=None)

    def save(self, store: Store) -> Json:
        return {"approvals": self._attention.saved(), "limits_warned": self._limit_edges.saved()}

    def restore(self, store: Store, saved: Any) -> None:
        self._attention.restore(saved["approvals"])
        self._limit_edges.restore(saved["limits_warned"])

    def load(self, store: Store, now: float) -> None:
        self._tracker.load(store, now)

    def icon(self, snapshot: Snapshot, icon: IconState) -> IconState:
        runs = snapshot.of(AgentsState).runs
        working = any(run.state is RunState.WORKING for run in runs)
        return icon._replace(attention=icon.attention or any(run.needs_user for run in runs), working=working)

    def rows(self, snapshot: Snapshot) -> Iterator[MenuRow]:
        busy = view.headline(snapshot)
        label = busy or "No agent at work"
        yield MenuRow(Item(AGENTS, label), view.details, tooltip=busy)
        yield MenuRow(Item("connect", "Connect an agent"), _connect_rows, under=AGENTS)

    def brief(self, snapshot: Snapshot) -> str | None:
        return view.brief(snapshot.of(AgentsState).runs)

    def json(self, snapshot: Snapshot) -> Json:
        return view.as_json(snapshot)

    def checks(self, status: Json) -> Iterator[Check]:
        from .connecting import checks

        return checks(self.context.folders)


FEATURE = Agents
