"""Keeps the runs up to date from the spool and the traces, and publishes what is new in the store."""

from collections import deque
from collections.abc import Mapping

from ...activity.kinds import STORED, Activity, WorkDone
from ...activity.spool import has_waiting
from ...beliefs.event import Event
from ...beliefs.quantity import decaying_field
from ...engine.feature import Context
from ...engine.snapshot import Snapshot
from ...formats.times import DAY, MINUTE, local_day
from ...store.database import Store
from ..cycle.state import CycleState
from ..workspaces.workspaces import Workspaces
from .intake import activities_after, drain, take_in
from .intake.placing import with_projects
from .limits import Limits, load_limits
from .runs import Run, Runs, has_expired, load_runs
from .sessions import SessionKey
from .spool_entries import SpoolEntry
from .terminals.whereabouts import TerminalLocation
from .traces.missed_events import missed_entries
from .traces.reading import Status, Trace
from .traces.watcher import Watcher

ACTIVITY = decaying_field("agent_activity", "Agent activity", 5 * MINUTE)._replace(
    period_seconds=None, when_missing="no agent has been heard from"
)
_RECALLED_ACTIVITIES = 500


class Tracker:
    def __init__(self, context: Context) -> None:
        self.runs, self.limits = Runs(), Limits()
        self.work: dict[str, WorkDone] = {}
        self.found: deque[SpoolEntry] = deque(maxlen=1000)  # by this process, and not stored yet
        self._context = context
        self._watcher = Watcher((lambda: context.wake(())) if context.is_tray else None)
        self._traces: Mapping[SessionKey, Trace] = {}
        self._last_row = 0

    def catch_up(self, snapshot: Snapshot) -> None:
        now, folders = snapshot.now, self._context.folders

        def has_old_runs() -> bool:
            return any(has_expired(each, now) for each in self.runs.sessions.values())

        def store_news(store: Store) -> None:
            cycle_hex = snapshot.of(CycleState).awareness.cycle.hex
            drain(folders, store, now, cycle_hex)
            with store.transaction():  # another process may have found the same in the traces
                if (entries := [*self.found, *self._missed(load_runs(store), now)]) or has_old_runs():
                    take_in(store, with_projects(Workspaces(folders), store, entries), now, cycle_hex)
            self.found.clear()
            self.load(store, now)

        for _ in range(2):  # the news may be of a run whose trace has yet to be asked for
            # Before the spool is drained, so that any hook that came before these traces is taken in first.
            self._traces = self._watcher.traces(self.runs.sessions.values())
            if not (self.found or has_waiting(folders) or self._missed(self.runs, now) or has_old_runs()):
                return
            self._context.storage.use(store_news)

    def doubted(self) -> set[SessionKey]:
        """Runs whose Esc could not be seen."""
        return {key for key, trace in self._traces.items() if trace.status is Status.UNREADABLE}

    def whereabouts(self, run: Run) -> TerminalLocation:
        trace, session = self._traces.get(run.key, Trace()), self.runs.sessions[run.key]
        started = trace.started if run.pid and trace.is_of_process(session) else None
        return TerminalLocation(run.agent, run.pid, started, session.folder)

    def load(self, store: Store, now: float) -> None:
        newest: int = store.query("SELECT MAX(id) FROM activity")[0][0] or 0
        after = self._last_row if self._last_row <= newest else 0  # else the store was begun afresh
        rows = activities_after(store, after, _RECALLED_ACTIVITIES)
        self._last_row = rows[-1][0] if rows else after
        self._publish([activity for _, activity in rows])
        self.runs, self.limits = load_runs(store), load_limits(store)
        week = "SELECT day, generative, consumptive FROM work_days WHERE day >= ?"
        self.work = {
            day: WorkDone(*counts) for day, *counts in store.query(week, (local_day(now - 7 * DAY),))
        }

    def _missed(self, runs: Runs, now: float) -> list[SpoolEntry]:
        traced = ((runs.sessions[key], trace) for key, trace in self._traces.items() if key in runs.sessions)
        return [entry for session, trace in traced for entry in missed_entries(session, trace, now)]

    def _publish(self, activities: list[Activity]) -> None:
        now, publish = self._context.latest().moment, self._context.bus.publish
        if activities:
            publish(Event(STORED, "the store", activities, now))
        if last := next((each for each in reversed(activities) if each.agent), None):
            # Dated when it happened, so that the belief and its confidence both fade from then.
            age = now.wall - last.time
            then = now._replace(wall=last.time, steady=now.steady - max(0, age))
            publish(Event(ACTIVITY.name, "agents' hooks", ACTIVITY.level_after(min(0, age)), then))
