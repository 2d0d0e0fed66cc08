"""Builds the menu's rows about pulses and the coherence reading, and handles clicks on them."""

import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from ...engine.feature import Click, Desktop, Handler
from ...engine.snapshot import Snapshot
from ...engine.view import LOG_PULSE, NAME_LENGTH, NOTE_LENGTH, Action, Item, MenuRow, joined, separator
from ...errors import InputError
from ...formats.text import count_of, one_line
from ...formats.times import HOUR, ago_in_words, local_clock
from ...git.work import OwnCommit
from ..checkout.feature import CheckoutState
from ..submenus import JOURNAL, WORKSPACE
from ..workspaces.registry import Workspaces
from ..workspaces.watcher import WorkspacesState
from ..workspaces.workspace import Workspace
from .copies import leave_out, restore_pulses
from .entries import Pulse, clean_note
from .listing import note_or_commit, pulses_of_day_as_text
from .pulses import log_pulse
from .reader import RECENT_PULSES
from .reading import NEVER_HOURS, RHYTHM_DAYS, Reading, weights_of
from .undo import undo_last_pulse
from .watcher import JournalState, WorkspaceView


def rows(snapshot: Snapshot) -> Iterator[MenuRow]:
    """Yield the project's row, the two that log a pulse, and the Journal submenu."""
    state = snapshot.of(JournalState)
    view = state.active
    answer = joined(_project_label(view), view.last_pulse_in_words(snapshot.now)) if view else ""
    yield MenuRow(Item(WORKSPACE, answer or "Project not read yet"), tooltip=answer)
    if view and view.reading:
        why = partial(_reading_items, view.reading, view.scan.file_count)
        yield MenuRow(Item("reading", "Why this reading"), why, WORKSPACE)
    for each in state.views:
        path = str(each.workspace.path)
        use = Action("use_workspace", path)
        choice = Item(path, _project_label(each), use, checked=each.active, radio=True)
        yield MenuRow(choice, under=WORKSPACE, slot="project")
    yield MenuRow(Item("pulse", "Log pulse", LOG_PULSE))
    yield MenuRow(Item("note", "Log pulse with note…", Action("pulse_with_note")))
    yield MenuRow(Item(JOURNAL, "Journal"), _recent_items)
    yield from _loss_rows([each for each in state.views if each.lost])
    if view and view.recent_pulses:
        path = str(view.workspace.path)
        yield MenuRow(Item("undo", "Undo last", Action("undo_pulse", path)), under=JOURNAL)
        yield MenuRow(Item("copy", "Copy today", Action("copy_today", path)), under=JOURNAL)
        yield MenuRow(Item("open", "Open log", Action("open_log", path)), under=JOURNAL)


def _loss_rows(views: Sequence[WorkspaceView]) -> Iterator[MenuRow]:
    remark = f"{count_of(sum(len(view.lost) for view in views), 'pulse')} missing"
    for view in views:
        name = one_line(view.workspace.name, NAME_LENGTH)
        label = f"{count_of(len(view.lost), 'pulse')} no longer in the journal of {name}"
        item = Item(f"lost {view.workspace.key}", label)
        yield MenuRow(item, partial(_lost_items, view), JOURNAL, remark, slot="lost")
        remark = ""  # the Journal row shows the total once


def _project_label(view: WorkspaceView) -> str:
    name = one_line(view.workspace.name, NAME_LENGTH)
    if view.stalled:
        return joined(name, "unknown, its folder does not answer")
    if not view.workspace.is_added:
        return name
    if view.reading is None:
        return joined(name, "reading unknown" if view.available else "unknown, its folder is missing")
    return joined(name, view.reading.in_words() + (" (partial)" if view.scan.partial else ""))


def _pulse_label(pulse: Pulse, now: float, commits: Sequence[OwnCommit] = ()) -> str:
    words = one_line(note_or_commit(pulse, commits), NOTE_LENGTH)
    return joined(local_clock(pulse.time, now), words or pulse.reading_in_words())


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
    yield Item("restore", "Restore", Action("restore_pulses", which))
    yield Item("leave", "Leave out", Action("leave_pulses_out", which))


def _reading_items(reading: Reading, file_count: int, snapshot: Snapshot) -> Iterator[Item]:
    weights, hours = weights_of(snapshot.settings), reading.hours_since_last_pulse
    last = "no pulse yet" if hours >= NEVER_HOURS else f"last pulse or sample {ago_in_words(hours * HOUR)}"
    changed = f"share of {count_of(file_count, 'file')} changed in a day; editing raises it"
    components = (
        ("Recency", reading.recency, weights.recency, f"{last}; a pulse restores it"),
        ("Energy", reading.energy_24h, weights.energy_24h, changed if file_count else "no files to watch"),
        ("Rhythm", reading.rhythm, weights.rhythm, f"pulses in {RHYTHM_DAYS} days; each one raises it"),
        ("Time of day", reading.chrono_utc, weights.chrono_utc, "highest at noon UTC, lowest at midnight"),
    )
    yield Item("about", "How alive the project is now, from 0 to 1:")
    for name, value, weight, why in components:
        yield Item(name, joined(f"{name} {value:.2f} × {weight:g}", why))


def ask_for_note(desktop: Desktop, listed: Workspaces, workspace: Workspace) -> tuple[Workspace, str] | None:
    """Ask for a pulse's note, and for its project if the user wants another. Return None if they cancel."""
    known = {each.name: each for each in listed.all()}
    while True:
        others = [name for name, each in known.items() if each.path != workspace.path]
        place = "" if workspace.is_default and not others else f" in {workspace.name}"
        button = "Another project…" if others else ""
        if (answer := desktop.ask_text_or("Log pulse", f"What are you doing{place}?", button)) is None:
            return None
        note, wants_other = answer
        if wants_other:
            chosen = desktop.ask_choice("Log pulse", "Which project is it for?", [*others, workspace.name])
            workspace = known.get(chosen or "", workspace)
            if not (note and chosen):
                continue
        try:
            return workspace, clean_note(note)
        except InputError as error:
            desktop.show_text("The pulse was not logged", f"{error}\n\n{note}")  # so the note is not lost
            return None


def _pulse(click: Click) -> str:
    return _log(click, Workspaces(click.folders).active(), click.argument)


def _pulse_with_note(click: Click) -> str | None:
    workspaces = Workspaces(click.folders)
    answer = ask_for_note(click.desktop, workspaces, workspaces.active())
    return _log(click, *answer) if answer else None


def _log(click: Click, workspace: Workspace, note: str) -> str:
    now, scan = time.time(), click.snapshot.of(WorkspacesState).scan_of(workspace)
    logged = log_pulse(click.folders, workspace, note, click.settings, now, scan)
    clock = local_clock(now, now)
    if logged.waiting:
        return f"Pulse of {clock} kept until the journal can be written"
    return joined(f"Pulse logged at {clock}", logged.reading_now_in_words(), *logged.warnings[:1])


def _undo(click: Click) -> str:
    now = time.time()
    undone = undo_last_pulse(click.folders, _workspace(click, click.argument), now)
    return f"Took back the pulse of {local_clock(undone.time, now)}"


def _restore(click: Click) -> str:
    names, _, path = click.argument.partition(" ")
    restored = restore_pulses(click.folders, _workspace(click, path), time.time(), names.split(","))
    return f"Restored {count_of(len(restored), 'pulse')}"


def _leave_out(click: Click) -> None:
    names, _, path = click.argument.partition(" ")
    leave_out(click.folders, _workspace(click, path), names.split(","))


def _copy_today(click: Click) -> str:
    text = pulses_of_day_as_text(click.folders, _workspace(click, click.argument), time.time())
    if not text:
        return "No pulses today, so nothing was copied"
    click.desktop.copy_text(text)
    return f"Copied {count_of(len(text.splitlines()), 'pulse')}"


def _workspace(click: Click, path: str) -> Workspace:
    return Workspaces(click.folders).at(Path(path))


HANDLERS = (
    Handler(LOG_PULSE.name, _pulse, repeatable=True, must_finish=True),
    Handler("pulse_with_note", _pulse_with_note, must_finish=True),
    Handler("undo_pulse", _undo, must_finish=True),
    Handler("restore_pulses", _restore, must_finish=True),
    Handler("leave_pulses_out", _leave_out),
    Handler("copy_today", _copy_today),
    Handler("open_log", lambda click: click.desktop.open_path(_workspace(click, click.argument).journal)),
)
