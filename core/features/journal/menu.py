"""The rows about pulses and the coherence reading."""

from collections.abc import Iterator, Sequence
from functools import partial

from ...engine.menu import (
    LOG_PULSE,
    NAME_LENGTH,
    NOTE_LENGTH,
    Action,
    Item,
    MenuRow,
    joined,
    separator,
)
from ...engine.snapshot import Snapshot
from ...formats.text import count_of, one_line
from ...formats.times import HOUR, ago_in_words, local_clock
from ...git.work import OwnCommit
from ..checkout.state import CheckoutState
from ..submenus import JOURNAL, WORKSPACE
from .entries import Pulse
from .journal import RECENT_PULSES
from .pulse_words import note_or_commit
from .reading import NEVER_HOURS, RHYTHM_DAYS, Reading
from .settings import weights_of
from .state import JournalState, WorkspaceView


def rows(snapshot: Snapshot) -> Iterator[MenuRow]:
    state = snapshot.of(JournalState)
    view = state.active
    answer = joined(_line(view), view.last_pulse_in_words(snapshot.now)) if view else ""
    yield MenuRow(Item(WORKSPACE, answer or "Project not read yet"), tooltip=answer)
    if view and view.reading:
        why = partial(_why, view.reading, view.scan.file_count)
        yield MenuRow(Item("reading", "Why this reading"), why, WORKSPACE)
    for each in state.views:
        path = str(each.workspace.path)
        choice = Item(path, _line(each), Action("use_workspace", path), checked=each.active, radio=True)
        yield MenuRow(choice, under=WORKSPACE, slot="project")
    yield MenuRow(Item("pulse", "Log pulse", LOG_PULSE))
    yield MenuRow(Item("note", "Log pulse with note…", Action("pulse_with_note")))
    yield MenuRow(Item(JOURNAL, "Journal"), _recent)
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
        yield MenuRow(item, partial(_lost, view), JOURNAL, remark if view is views[0] else "", slot="lost")


def _line(view: WorkspaceView) -> str:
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


def _recent(snapshot: Snapshot) -> Iterator[Item]:
    view = snapshot.of(JournalState).active
    pulses = view.recent_pulses if view else ()
    commits = snapshot.of(CheckoutState).at(view and view.workspace.path).commits
    for n, pulse in enumerate(reversed(pulses)):
        yield Item(f"pulse {n}", _pulse_label(pulse, snapshot.now, commits))
    if not pulses:
        yield Item("about", "A pulse is a line in your journal: what you were doing, and when")


def _lost(view: WorkspaceView, snapshot: Snapshot) -> Iterator[Item]:
    # A click settles the pulses that the row speaks of, and no others.
    which = f"{','.join(copy.name for copy in view.lost)} {view.workspace.path}"
    for copy in reversed(view.lost[-RECENT_PULSES:]):
        yield Item(copy.name, _pulse_label(copy.pulse, snapshot.now))
    yield separator("actions")
    yield Item("restore", "Restore", Action("restore_pulses", which))
    yield Item("leave", "Leave out", Action("leave_pulses_out", which))


def _why(reading: Reading, file_count: int, snapshot: Snapshot) -> Iterator[Item]:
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
