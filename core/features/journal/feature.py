"""Publishes each project's pulses and reading, shows them in the menu, and handles clicks on them."""

import time
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import cast

from ...beliefs.event import Event
from ...beliefs.moment import Moment
from ...engine.feature import Check, Click, Context, Feature, Handler, Json, Tick, Verdict
from ...engine.sampler import Sensor
from ...engine.snapshot import Snapshot
from ...engine.view import LOG_PULSE, NOTE_LENGTH, Action, IconState, Item, MenuRow, joined, separator
from ...formats.text import count_of, one_line
from ...formats.times import local_clock
from ...git.work import Commit
from ..battery.state import BatteryState
from ..checkout.feature import CheckoutState
from ..submenus import JOURNAL, WORKSPACE
from ..workspaces.registry import Workspaces
from ..workspaces.scan import prompt_scan
from ..workspaces.watcher import WORKSPACES, WorkspacesState
from ..workspaces.workspace import Workspace
from .entries import Pulse
from .listing import note_or_commit, pulses_of_day_as_text
from .pulses import ask_for_note, log_pulse
from .reading import SETTINGS
from .records import RECENT_PULSES
from .recovery import loss_problem, restore_pulses, set_left_out, undo_last_pulse
from .watcher import JournalState, JournalWatcher, WorkspaceView, reading_json

_SENSOR = "journal"
_CONFIRM_SECONDS = 3
_FRESH_PULSE_SECONDS = 10


def _loss_rows(views: Sequence[WorkspaceView]) -> Iterator[MenuRow]:
    """Yield a submenu for each of the projects, all of which have lost pulses."""
    remark = f"{count_of(sum(len(view.lost) for view in views), 'pulse')} missing"
    for view in views:
        item = Item(f"lost {view.workspace.key}", view.losses_in_words())
        yield MenuRow(item, partial(_lost_items, view), JOURNAL, remark, slot="lost")
        remark = ""  # the Journal row shows the total once


def _pulse_label(pulse: Pulse, now: float, commits: Sequence[Commit] = ()) -> str:
    words = one_line(note_or_commit(pulse, commits), NOTE_LENGTH)
    return joined(local_clock(pulse.time, now), words or "no note")


def _recent_items(snapshot: Snapshot) -> Iterator[Item]:
    view = snapshot.of(JournalState).active
    pulses = view.recent_pulses if view else ()
    commits = snapshot.of(CheckoutState).at(view and view.workspace.path).commits
    for n, pulse in enumerate(reversed(pulses)):
        yield Item(f"pulse {n}", _pulse_label(pulse, snapshot.now, commits))
    if not pulses:
        yield Item("about", "A pulse is a line in your journal: what you were doing, and when")


def _lost_items(view: WorkspaceView, snapshot: Snapshot) -> Iterator[Item]:
    # The action names its pulses, so that a click affects none that went missing after the menu was drawn.
    which = f"{','.join(copy.name for copy in view.lost)} {view.workspace.path}"
    for copy in reversed(view.lost[-RECENT_PULSES:]):
        yield Item(copy.name, _pulse_label(copy.pulse, snapshot.now))
    yield separator("actions")
    yield Item("restore", "Put them back", Action("restore_pulses", which))
    yield Item("leave", "Leave them out", Action("leave_pulses_out", which))


def _pulse(click: Click) -> str:
    return _log(click, Workspaces(click.folders).active(), click.argument)


def _pulse_with_note(click: Click) -> str | None:
    answer = ask_for_note(click.desktop, Workspaces(click.folders).active())
    return _log(click, *answer) if answer else None


def _log(click: Click, workspace: Workspace, note: str) -> str:
    """Log a pulse with the tray's own scan, and return the line that the menu shows about it."""
    now, scan = time.time(), click.snapshot.of(WorkspacesState).scan_of(workspace)
    logged = log_pulse(workspace, note, click.settings, now, scan)
    clock = local_clock(now, now)
    if logged.waiting:
        return f"Pulse of {clock} kept until the journal can be written"
    return joined(f"Pulse logged at {clock}", logged.reading_now_in_words(), *logged.warnings[:1])


def _undo(click: Click) -> str:
    now = time.time()
    undone = undo_last_pulse(_workspace(click, click.argument), now)
    return f"Took back the pulse of {local_clock(undone.time, now)}"


def _restore(click: Click) -> str:
    names, _, path = click.argument.partition(" ")
    restored = restore_pulses(_workspace(click, path), time.time(), names.split(","))
    return f"Restored {count_of(len(restored), 'pulse')}"


def _leave_out(click: Click) -> None:
    names, _, path = click.argument.partition(" ")
    set_left_out(_workspace(click, path), names.split(","), left_out=True)


def _copy_today(click: Click) -> str:
    text = pulses_of_day_as_text(_workspace(click, click.argument), time.time())
    if not text:
        return "No pulses today, so nothing was copied"
    click.desktop.copy_text(text)
    return f"Copied {count_of(len(text.splitlines()), 'pulse')}"


def _workspace(click: Click, path: str) -> Workspace:
    return Workspaces(click.folders).at(path)


_HANDLERS = (
    Handler(LOG_PULSE.name, _pulse, repeatable=True, must_finish=True),
    Handler("pulse_with_note", _pulse_with_note, must_finish=True),
    Handler("undo_pulse", _undo, must_finish=True),
    Handler("restore_pulses", _restore, must_finish=True),
    Handler("leave_pulses_out", _leave_out),
    Handler("copy_today", _copy_today),
    Handler("open_log", lambda click: click.desktop.open_path(_workspace(click, click.argument).journal)),
)


class Journal(Feature):
    parts = (*SETTINGS, *_HANDLERS)
    brief_gives_way = True
    warns_under = WORKSPACE
    state = JournalState()

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._inbox = context.bus.subscribe(1, topics=(WORKSPACES,))
        self._workspaces = WorkspacesState()
        self._journals = JournalWatcher(context.folders, finds_losses=not context.shown)
        self._confirming_until = 0.0

    def sensors(self) -> Iterable[Sensor]:
        return [Sensor(_SENSOR, self._read, follows_files=True)]

    def update(self, tick: Tick) -> None:
        now, views = tick.snapshot.moment, tick.snapshot.of(JournalState).views
        for event in tick.events.get(_SENSOR, ()):
            before, views = views, cast("tuple[WorkspaceView, ...]", event.value)
            if _has_new_pulse(before, views, now.wall):
                self._confirming_until = now.awake + _CONFIRM_SECONDS
            self.warnings = [problem for view in views for problem in view.problems]
        is_behind = WORKSPACES in tick.events and self._workspaces != tick.snapshot.of(WorkspacesState)
        if is_behind and self.context.is_tray:
            self.context.wake([_SENSOR])  # the list of projects changed after the journals were read
        self.state = JournalState(views, just_pulsed=now.awake < self._confirming_until)

    def seconds_until_due(self, now: Moment) -> float | None:
        return self._confirming_until - now.awake if now.awake < self._confirming_until else None

    def icon(self, snapshot: Snapshot, icon: IconState) -> IconState:
        state, battery = snapshot.of(JournalState), snapshot.of(BatteryState).reading
        if battery and not battery.present and state.active and state.active.reading:
            icon = icon._replace(percent=round(100 * state.active.reading.strength))
        return icon._replace(confirmed=state.just_pulsed)

    def rows(self, snapshot: Snapshot) -> Iterator[MenuRow]:
        """Yield the project's row, the two that log a pulse, and the Journal submenu."""
        state = snapshot.of(JournalState)
        view = state.active
        is_new = view and view.workspace.is_default and not view.recent_pulses
        answer = joined(view.label, view.last_pulse_in_words(snapshot.now)) if view else ""
        answer = "No project yet" if is_new and len(state.views) == 1 else answer
        yield MenuRow(Item(WORKSPACE, answer or "Reading your project"), tooltip=answer)
        if is_new:
            about = "A project is a git repository, or a folder that you add"
            yield MenuRow(Item("about", about), under=WORKSPACE)
        elif view and view.reading:
            why = partial(view.explain, view.reading)
            yield MenuRow(Item("reading", f"Why it is {view.reading.word}"), why, WORKSPACE)
        for each in state.views if len(state.views) > 1 else ():
            path = str(each.workspace.path)
            use = Action("use_workspace", path)
            choice = Item(path, each.label, use, checked=each.active, radio=True)
            yield MenuRow(choice, under=WORKSPACE, slot="project")
        yield MenuRow(Item("pulse", "Log pulse", LOG_PULSE))
        yield MenuRow(Item("note", "Log pulse with note…", Action("pulse_with_note")))
        yield MenuRow(Item(JOURNAL, "Journal"), _recent_items)
        yield from _loss_rows([each for each in state.views if each.lost])
        if view and view.recent_pulses:
            path = str(view.workspace.path)
            yield MenuRow(Item("undo", "Undo last pulse", Action("undo_pulse", path)), under=JOURNAL)
            yield MenuRow(Item("copy", "Copy today's pulses", Action("copy_today", path)), under=JOURNAL)
            yield MenuRow(Item("open", "Open journal file", Action("open_log", path)), under=JOURNAL)

    def brief(self, snapshot: Snapshot) -> str | None:
        view = snapshot.of(JournalState).active
        return view.reading.word if view and view.reading else None

    def json(self, snapshot: Snapshot) -> Json:
        return reading_json(snapshot.of(JournalState).active)

    def checks(self, status: Json) -> Iterator[Check]:
        if active := status["workspace"]:
            yield Check("Workspace", Verdict.OK if status["coherence"] else Verdict.NOTE, active["path"])
        for workspace in Workspaces(self.context.folders).all():
            if problem := loss_problem(workspace, time.time()):
                yield Check("Journal", Verdict.PROBLEM, problem)

    def _read(self, now: Moment) -> Iterator[Event]:
        """Read the journals. This runs on the sensors' thread, just after the projects were read."""
        for event in self._inbox.take()[0]:
            self._workspaces = cast(WorkspacesState, event.value)
        state = self._workspaces if self.context.shows("workspaces") else self._for_prompt(now.wall)
        views = self._journals.poll(state, now.wall, self.context.latest().settings)
        yield Event(_SENSOR, _SENSOR, views, now)

    def _for_prompt(self, now: float) -> WorkspacesState:
        """Return only the active project, whose word a prompt shows. With no scan it has none to show."""
        active = self._workspaces.active
        scan = prompt_scan(active.workspace, now) if active and active.available else None
        return WorkspacesState((active._replace(scan=scan),) if active and scan else ())


def _has_new_pulse(before: Sequence[WorkspaceView], after: Sequence[WorkspaceView], now: float) -> bool:
    """Tell whether a pulse has just appeared, be it from a click, a command or an agent.

    The pulses are counted, because two of the same second can be alike. On the first look none is new.
    """
    known = [pulse for view in before for pulse in view.recent_pulses]
    lists = (view.recent_pulses for view in after if before and view.recent_pulses)
    fresh = (pulses for pulses in lists if abs(now - pulses[-1].time) < _FRESH_PULSE_SECONDS)
    return any(pulses.count(pulses[-1]) > known.count(pulses[-1]) for pulses in fresh)


FEATURE = Journal
