"""Keeps agents' runs up to date from the spool and the traces, and shows them in the menu and the status."""

from collections import Counter, deque
from collections.abc import Iterator
from typing import Any, cast

import msgspec

from ...activity.kinds import FOUND, STORED, Activity, WorkDone
from ...activity.spool import has_waiting
from ...agents.events import EventKind
from ...agents.reports import AgentEvent, SessionKey, Trace
from ...beliefs.event import Event
from ...beliefs.moment import Moment
from ...beliefs.quantity import decaying_field
from ...engine.feature import Check, Context, Feature, Handler, Json, Tick
from ...engine.snapshot import Snapshot
from ...engine.view import Action, IconState, Item, MenuRow, joined
from ...formats.text import count_of, one_line
from ...formats.times import DAY, MINUTE, ago_in_words, local_day, span_in_words
from ...store.database import Store
from ...store.settings import Setting
from ..cycle.feature import CycleState
from ..submenus import AGENTS
from ..workspaces.registry import Workspaces
from . import alerts, go, runs
from .connect import targets
from .intake import SpoolEntry, activities_after, drain, take_in, with_projects
from .limits import NEAR, Limits, Warned, limit_news, load_limits
from .runs import REMARKS, AgentsState, HostsState, Reason, Run, RunState
from .sessions import Session, Sessions, load_sessions
from .terminals import reach
from .terminals.processes import TerminalLocation
from .traces import Watcher, is_same_process, missed_entries, stops_at

ALL_PROJECTS = Setting("mcp.all_projects", False, "Agents' tools may read and write every project's notes.")
ACTIVITY = decaying_field("agent_activity", "Agent activity", 5 * MINUTE)._replace(period_seconds=None)
_RECALLED_ACTIVITIES = 500
_MOST_TOP_ROWS = 5


class Agents(Feature):
    parts = (ACTIVITY, ALL_PROJECTS, Handler("connect", targets.connect_or_remove), *go.PARTS, *alerts.PARTS)
    state = AgentsState()

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.sessions: Sessions = {}
        self._limits: Limits = {}
        self._work: dict[str, WorkDone] = {}
        self._last_row = 0  # The id of the last activity that was published.
        self._found: deque[SpoolEntry] = deque(maxlen=1000)  # Found by this process, and not stored yet.
        self._watcher = Watcher((lambda: context.wake(())) if context.is_tray else None)
        self._traces: dict[SessionKey, Trace] = {}
        self._remarks = context.bus.subscribe(16, topics=(REMARKS,))
        self._attention = alerts.Attention(context)
        self._warned: list[Warned] = []

    def update(self, tick: Tick) -> None:
        snapshot, now = tick.snapshot, tick.snapshot.now
        for event in tick.events.get(FOUND, ()):
            self._found += cast("list[Activity]", event.value)
        for need in self._attention.looked_at(snapshot):
            self._found.append(AgentEvent(need.since, *need.run.key, EventKind.VISITED))
        for _ in range(2):  # The first round may bring a session whose trace has yet to be read.
            # Traces are read before the spool, so that every hook that came before them is taken in first.
            self._traces = self._watcher.traces(self.sessions)
            is_new = self._found or has_waiting(self.context.folders) or self._missed(self.sessions, now)
            if not (is_new or self._has_expired(now)):
                break
            self.context.storage.use(lambda store: self._store_news(store, snapshot))

        own = runs.runs_at(self.sessions, now, self._traces, self._attention.unseen(snapshot))
        terminals = {run.id: self._terminal_of(run) for run in own}
        limits = tuple(each for _, each in sorted(self._limits.items()) if now < each.ends)
        remote = snapshot.of(HostsState).runs
        listed = runs.listed_runs((*own, *remote), self.sessions)
        needs = tuple(runs.needs_of(listed, self.sessions))
        news, _ = self._remarks.take()
        remarks = cast("dict[str, Item]", news[-1].value) if news else snapshot.of(AgentsState).remarks
        state = AgentsState(own, self._work, terminals, limits, needs, listed, remarks)
        unknown = {run.key for run in remote if run.state is RunState.UNKNOWN}
        hidden = unknown | (self.sessions.keys() - {run.key for run in own})
        self.state = self._attention.decide(state, snapshot, hidden)
        for event in limit_news(self._warned, limits, now):
            self.context.notice(event)

    def seconds_until_due(self, now: Moment) -> float | None:
        stops = (stops_at(session, trace) for session, trace in self._traced(self.sessions))
        times = (self._attention.due_at, *(at for at in stops if at and at > now.wall))
        return min((max(0.05, at - now.wall) for at in times if at and at < now.wall + MINUTE), default=None)

    def save(self, store: Store) -> Json:
        # The key "approvals" dates from when those were the only needs.
        return {"approvals": list(self._attention.told.values()), "limits_warned": self._warned}

    def restore(self, store: Store, saved: Any) -> None:
        for told in msgspec.convert(saved["approvals"], list[alerts.Told]):
            self._attention.told.setdefault(told[:3], told)
        self._warned = msgspec.convert(saved["limits_warned"], list[Warned])

    def load(self, store: Store, now: float) -> None:
        newest: int = store.query("SELECT MAX(id) FROM activity")[0][0] or 0
        after = self._last_row if self._last_row <= newest else 0  # Otherwise the store was begun afresh.
        rows = activities_after(store, after, _RECALLED_ACTIVITIES)
        self._last_row = max((number for number, _ in rows), default=after)
        self._publish([activity for _, activity in rows])
        self.sessions, self._limits = load_sessions(store), load_limits(store)
        week = "SELECT day, generative, consumptive FROM work_days WHERE day >= ?"
        self._work = {day: WorkDone(*work) for day, *work in store.query(week, [local_day(now - 7 * DAY)])}

    def icon(self, snapshot: Snapshot, icon: IconState) -> IconState:
        listed = snapshot.of(AgentsState).listed
        return icon._replace(
            attention=icon.attention or any(run.needs_user for run in listed),
            waiting=sum(run.is_blocked for run in listed),
            finished=any(run.needs_user and not run.is_blocked for run in listed),
            working=any(run.state is RunState.WORKING for run in listed),
        )

    def rows(self, snapshot: Snapshot) -> Iterator[MenuRow]:
        """Yield the most urgent runs, each of which leads to its terminal, and the Agents submenu."""
        state = snapshot.of(AgentsState)
        busy = [run for run in state.listed if run.state is not RunState.IDLE]
        for run in busy[:_MOST_TOP_ROWS]:
            yield MenuRow(_run_row(run, snapshot)._replace(as_text=""), slot="run")
        fullest = max(state.limits, key=lambda limit: limit.used, default=None)
        limit = f"{fullest.title}'s {fullest.use_in_words}" if fullest and fullest.used >= NEAR else None
        more = f"{len(busy) - _MOST_TOP_ROWS} more" if busy[_MOST_TOP_ROWS:] else None
        # The tooltip has the most urgent run, and a count of the others in each state.
        tooltip = [joined(run.label, *_doing(run, snapshot.now)) for run in busy[:1]]
        for word, count in Counter(map(_word, busy[1:])).items():
            tooltip.append(f"{count} more {word}" if word == _word(busy[0]) else f"{count} {word}")
        yield MenuRow(Item(AGENTS, joined("Agents", more, limit)), _submenu, tooltip=joined(*tooltip, limit))

    def brief(self, snapshot: Snapshot) -> str | None:
        """Return the words for the most urgent run, or a count if others are in its state."""
        listed = snapshot.of(AgentsState).listed
        if not listed or listed[0].state is RunState.IDLE:
            return None
        first, words = listed[0], [_word(run) for run in listed]
        if (alike := words.count(words[0])) > 1:
            return f"{count_of(alike, 'agent')} {words[0]}"
        title, project, host = (one_line(each or "", 24) for each in (first.title, first.project, first.host))
        return f"{title} {words[0]}" + (f" in {project}" if project else "") + (f" on {host}" if host else "")

    def json(self, snapshot: Snapshot) -> Json:
        state = snapshot.of(AgentsState)
        limits = [limit.as_json(snapshot.now) for limit in state.limits]
        return {"agents": [run.as_json() for run in state.listed], "limits": limits}

    def checks(self, status: Json) -> Iterator[Check]:
        yield from targets.checks(self.context.folders)
        yield from reach.checks()

    def _has_expired(self, now: float) -> bool:
        return any(session.has_expired(now) for session in self.sessions.values())

    def _store_news(self, store: Store, snapshot: Snapshot) -> None:
        """Move the spool into the store, and after it what this process has found."""
        now, folders = snapshot.now, self.context.folders
        cycle_hex = snapshot.of(CycleState).awareness.cycle.hex
        drain(folders, store, now, cycle_hex)
        with store.transaction():  # Another process may have found the same in the traces.
            entries = [*self._found, *self._missed(load_sessions(store), now)]
            if entries or self._has_expired(now):
                take_in(store, with_projects(Workspaces(folders), store, entries), now, cycle_hex)
        self._found.clear()
        self.load(store, now)

    def _missed(self, sessions: Sessions, now: float) -> list[SpoolEntry]:
        return [entry for each in self._traced(sessions) for entry in missed_entries(*each, now)]

    def _traced(self, sessions: Sessions) -> list[tuple[Session, Trace]]:
        return [(sessions[key], trace) for key, trace in self._traces.items() if key in sessions]

    def _terminal_of(self, run: Run) -> TerminalLocation:
        """Return what leads to a run's terminal. For a daemon's job, that is the process that shows it."""
        own = self.sessions[run.key], self._traces.get(run.key, Trace())
        viewers = (each for each in self._traced(self.sessions) if each[1].shown_job == own[1].job)
        session, trace = next(viewers, own) if own[1].job else own
        started = trace.started if session.pid and is_same_process(session, trace) else None
        return TerminalLocation(run.agent, session.pid, started, "" if run.died else session.folder)

    def _publish(self, activities: list[Activity]) -> None:
        """Put newly stored activities on the bus, and raise the belief in agents' activity."""
        now, publish = self.context.latest().moment, self.context.bus.publish
        if activities:
            publish(Event(STORED, "the store", activities, now))
        if last := next((each for each in reversed(activities) if each.agent), None):
            # It is dated when it happened, so that the belief and its confidence both fade from then.
            age = now.wall - last.time
            then = now._replace(wall=last.time, steady=now.steady - max(0, age))
            publish(Event(ACTIVITY.name, "agents' hooks", ACTIVITY.level_after(min(0, age)), then))


def _submenu(snapshot: Snapshot) -> Iterator[Item]:
    """Yield every run, Dismiss, the limits, and the agents to connect."""
    state = snapshot.of(AgentsState)
    for run in state.listed:
        context = None if run.context_used is None else f"context {run.context_used:.0%} used"
        row = _run_row(run, snapshot)
        why = one_line(run.stuck or "", 80) if run.seems_stuck else None
        label = joined(row.label, why, one_line(run.title), context)
        yield row._replace(label=label, as_text=label)
        if remark := state.remarks.get(run.id):
            yield remark._replace(key=f"remark {run.id}", label=f"{remark.label} in {run.label}…")
    if choices := [Item(run.id, run.label, Action("dismiss", run.id), as_text="") for run in state.listed]:
        yield Item("dismiss", "Dismiss", children=tuple(choices), as_text="")
    for each in state.limits:
        yield Item(f"limit {each.title} {each.minutes}", f"{each.title}: {each.in_words(snapshot.now)}")
    yield from targets.menu_rows()


def _run_row(run: Run, snapshot: Snapshot) -> Item:
    """Return a row such as "● billing · approve Bash · 2 min"."""
    is_finished = run.reason is Reason.FINISHED and not run.seems_stuck
    mark = "●" if run.is_blocked else "✓" if is_finished else "✗" if run.needs_user else "◌"
    remark = snapshot.of(AgentsState).remarks.get(run.id)
    doing = [_word(run), remark.label] if remark and not run.is_blocked else _doing(run, snapshot.now)
    return Item(f"run {run.id}", joined(f"{mark} {run.label}", *doing), Action("go", run.id))


def _doing(run: Run, now: float) -> list[str]:
    """Return what a run wants or does, and since when, as the parts of a label."""
    seconds = now - run.since
    span, ago, is_recent = span_in_words(seconds), ago_in_words(seconds), seconds < MINUTE
    wish = run.wish(run.reason) if run.reason else run.state
    if run.is_blocked:
        return [f"approve {runs.tool_in_words(run.tool)}" if run.tool else wish, ago if is_recent else span]
    if run.seems_stuck:
        return ["seems stuck"]
    if run.reason or run.state is RunState.INTERRUPTED:
        return [f"{wish} {ago}"]
    is_timed = run.state in (RunState.WORKING, RunState.IDLE) and not is_recent
    return [f"{run.state} for {span}" if is_timed else run.state]


def _word(run: Run) -> str:
    """Return the one word by which runs are counted, such as "waiting"."""
    if run.seems_stuck:
        return "stuck"
    return runs.WANTS[run.reason] if run.reason and not run.is_blocked else run.state


FEATURE = Agents
