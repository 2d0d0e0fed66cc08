"""What the journal's rows do. All that logs a pulse is loaded at once, so that no upgrade can cost one."""

import time
from pathlib import Path

from ...engine.clicks import Click, Handler
from ...engine.menu import LOG_PULSE, joined
from ...formats.text import count_of
from ...formats.times import local_clock
from ..workspaces.state import WorkspacesState
from ..workspaces.workspace import Workspace
from ..workspaces.workspaces import Workspaces
from .asking import ask_for_note
from .losses import leave_out, restore_pulses
from .pulses import log_pulse


def _pulse(click: Click) -> str:
    return _log(click, Workspaces(click.folders).active(), click.argument)


def _pulse_with_note(click: Click) -> str | None:
    workspaces = Workspaces(click.folders)
    answer = ask_for_note(click.desktop, workspaces, workspaces.active())
    return _log(click, *answer) if answer else None


def _log(click: Click, workspace: Workspace, note: str) -> str:
    now, scan = time.time(), click.snapshot.of(WorkspacesState).scan_of(workspace)
    logged = log_pulse(click.folders, workspace, note, click.settings, now, scan)
    if logged.waiting:
        return f"Pulse of {local_clock(now, now)} kept until the journal can be written"
    return joined(
        f"Pulse logged at {local_clock(now, now)}", logged.reading_now_in_words(), *logged.warnings[:1]
    )


def _undo(click: Click) -> str:
    from .undo import undo_last_pulse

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
    from .listing import pulses_of_day_as_text

    text = pulses_of_day_as_text(click.folders, _workspace(click, click.argument), time.time())
    if not text:
        return "No pulses today, so nothing was copied"
    click.desktop.copy_text(text)
    return f"Copied {count_of(len(text.splitlines()), 'pulse')}"


def _workspace(click: Click, path: str) -> Workspace:
    return Workspaces(click.folders).at(Path(path))


PARTS = (
    Handler(LOG_PULSE.name, _pulse, repeatable=True, must_finish=True),
    Handler("pulse_with_note", _pulse_with_note, must_finish=True),
    Handler("undo_pulse", _undo, must_finish=True),
    Handler("restore_pulses", _restore, must_finish=True),
    Handler("leave_pulses_out", _leave_out),
    Handler("copy_today", _copy_today),
    Handler("open_log", lambda click: click.desktop.open_path(_workspace(click, click.argument).journal)),
)
