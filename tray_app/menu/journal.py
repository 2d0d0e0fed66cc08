"""The rows about pulses, workspaces and the coherence reading."""

from ...core.body.snapshot import Snapshot
from ...core.engine.menu import NAME_LENGTH, NOTE_LENGTH, Action, Item, joined, separator
from ...core.features.journal.entries import Pulse
from ...core.features.journal.journal import RECENT_PULSES
from ...core.features.journal.loss_watcher import Loss
from ...core.features.journal.reading import NEVER_HOURS, RHYTHM_DAYS
from ...core.text import count_of, one_line
from ...core.times import HOUR, ago_in_words, local_clock
from .headline import workspace_line


def recent_pulse_rows(snapshot: Snapshot) -> list[Item]:
    view = snapshot.workspace
    if view is None or not view.recent_pulses:
        return []
    path = str(view.workspace.path)
    labels = (_pulse_label(pulse, snapshot.now) for pulse in reversed(view.recent_pulses))
    return [
        *(Item(f"pulse {n}", label) for n, label in enumerate(labels)),
        separator("actions"),
        Item("undo", "Undo last", Action("undo_pulse", path)),
        Item("copy", "Copy today", Action("copy_today", path)),
        Item("open", "Open log", Action("open_log", path)),
    ]


def _pulse_label(pulse: Pulse, now: float) -> str:
    return joined(local_clock(pulse.time, now), one_line(pulse.note, NOTE_LENGTH) or pulse.reading_in_words())


def loss_rows(losses: tuple[Loss, ...], now: float) -> list[Item]:
    rows: list[Item] = []
    for workspace, copies in losses:
        # A click settles the pulses that the row speaks of, and no others.
        which = f"{','.join(copy.name for copy in copies)} {workspace.path}"
        children = (
            *(Item(copy.name, _pulse_label(copy.pulse, now)) for copy in reversed(copies[-RECENT_PULSES:])),
            separator("actions"),
            Item("restore", "Restore", Action("restore_pulses", which)),
            Item("leave", "Leave out", Action("leave_pulses_out", which)),
        )
        name = one_line(workspace.name, NAME_LENGTH)
        label = f"{count_of(len(copies), 'pulse')} no longer in the journal of {name}"
        rows.append(Item(f"lost {workspace.key}", label, children=children))
    return rows


def workspace_rows(snapshot: Snapshot) -> list[Item]:
    paths = [(str(view.workspace.path), view) for view in snapshot.workspaces]
    removable = tuple(
        Item(path, one_line(view.workspace.name, NAME_LENGTH), Action("remove_workspace", path))
        for path, view in paths
        if not view.workspace.is_default
    )
    return [
        *(
            Item(path, workspace_line(view), Action("use_workspace", path), checked=view.active, radio=True)
            for path, view in paths
        ),
        separator("actions"),
        Item("add", "Add workspace…", Action("add_workspace")),
        *([Item("remove", "Remove (its journal stays)", children=removable)] if removable else []),
    ]


def reading_rows(snapshot: Snapshot) -> list[Item]:
    view = snapshot.workspace
    if view is None or view.reading is None:
        return []
    reading, weights = view.reading, snapshot.settings.coherence.weights
    hours = reading.hours_since_last_pulse
    last = "no pulse yet" if hours >= NEVER_HOURS else f"last pulse or sample {ago_in_words(hours * HOUR)}"
    changed = f"share of {count_of(view.file_count, 'file')} changed in a day; editing raises it"
    components = (
        ("Recency", reading.recency, weights.recency, f"{last}; a pulse restores it"),
        (
            "Energy",
            reading.energy_24h,
            weights.energy_24h,
            changed if view.file_count else "no files to watch",
        ),
        ("Rhythm", reading.rhythm, weights.rhythm, f"pulses in {RHYTHM_DAYS} days; each one raises it"),
        ("Time of day", reading.chrono_utc, weights.chrono_utc, "highest at noon UTC, lowest at midnight"),
    )
    return [
        Item("about", "How alive the workspace is now, from 0 to 1:"),
        *(
            Item(name, joined(f"{name} {value:.2f} × {weight:g}", why))
            for name, value, weight, why in components
        ),
    ]
