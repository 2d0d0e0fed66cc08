"""Logs a pulse. Once it is acknowledged, it is never lost, doubled or torn, wherever a crash falls.

A pulse is saved in the queue with the bytes that are planned for the journal. Those bytes are appended,
and then the pulse leaves the queue. One that cannot be written stays there until `write_queued` succeeds.
"""

from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, NamedTuple

from ...activity.kinds import Activity, Kind
from ...activity.spool import record
from ...errors import InputError, TidelampError, describe
from ...store.settings import Settings
from ...system.folders import Folders
from ..catalogue import current_settings
from ..workspaces.git_sharing import hide_data_folder, hide_journal
from ..workspaces.plain_files import check_size
from ..workspaces.registry import Workspaces
from ..workspaces.scan import Scan, load_scan, quick_scan
from ..workspaces.workspace import LOCK_SECONDS, Workspace
from .entries import MAX_MEGABYTES, Pulse, clean_note, format_entry
from .pulse_queue import QueuedPulse, all_waiting, new_name, waiting_for
from .reading import Reading
from .records import read_last_sample, read_records, save_sample, take_reading
from .writer import open_for_append

if TYPE_CHECKING:  # logging a pulse should not load the engine
    from ...engine.feature import Desktop

_JOURNAL_SECONDS = 5  # a new pulse waits this long for the journal's lock, and is then kept in the queue
_IN_PASSING_SECONDS = 0.3  # a command with another job waits this long


class Logged(NamedTuple):
    """Says what became of a new pulse."""

    pulse: Pulse
    waiting: bool  # kept in the data folder until the journal can be written
    warnings: tuple[str, ...]
    reading: Reading | None = None  # just before the pulse, as its line records
    reading_now: Reading | None = None  # with the pulse counted, as the menu shows

    def reading_now_in_words(self) -> str:
        return f"now {self.reading_now.word}" if self.reading_now else ""


def log_pulse(
    workspace: Workspace, note: str | None, settings: Settings, now: float, scan: Scan | None = None
) -> Logged:
    """Log a pulse, or keep it for later. This raises only if the pulse could be stored nowhere."""
    note = clean_note(note)
    if workspace.has_files_in_reach():
        with suppress(OSError):
            check_size(workspace.journal, workspace.journal.lstat().st_size, MAX_MEGABYTES)
    if scan is None and workspace.is_available():
        scan = quick_scan(workspace, now)
    scan = scan or load_scan(workspace) or Scan(now)
    folders, workspaces = workspace.folders, Workspaces(workspace.folders)
    workspaces.remember(workspace, for_pulse=True)
    hide_journal(workspace)
    hide_data_folder(folders.data)
    pulse = QueuedPulse(workspace, now // 1, note, scan.energy_at(now), name=new_name(folders))
    with ExitStack() as held:
        try:
            workspace.require_reach()  # else its lock may be with a process that hangs on the same mount
            with suppress(OSError):  # a data folder that takes no lock file must not stop the journal
                held.enter_context(workspace.lock(LOCK_SECONDS))
        except TidelampError as error:
            logged = _keep(pulse, error, ())
        else:
            workspace = workspaces.as_it_is_now(workspace)  # its journal may have moved while this waited
            logged = _log(pulse._replace(workspace=workspace, name=new_name(folders)), settings)
    flush_queue(folders, besides=workspace)
    record(folders, Activity(now, Kind.PULSE, "pulse", project=workspace.name))
    return logged._replace(warnings=logged.warnings + scan.problems(workspace))


def ask_for_note(desktop: "Desktop", workspace: Workspace) -> tuple[Workspace, str] | None:
    """Ask for a pulse's note, and for its project if the user wants another. Return None if they cancel."""
    known = {each.label: each for each in Workspaces(workspace.folders).all()}
    while True:
        others = [name for name, each in known.items() if each.path != workspace.path]
        place = "" if workspace.is_default else f" in {workspace.name}"
        button = "Another project…" if others else ""
        if (answer := desktop.ask_text_or("Log pulse", f"What are you doing{place}?", button)) is None:
            return None
        note, wants_other = answer
        if wants_other:
            chosen = desktop.ask_choice("Log pulse", "Which project is it for?", [*others, workspace.label])
            workspace = known.get(chosen or "", workspace)
            if not (note and chosen):
                continue
        try:
            return workspace, clean_note(note)
        except InputError as error:
            desktop.show_text("The pulse was not logged", f"{error}\n\n{note}")  # so the note is not lost
            return None


def flush_queue(folders: Folders, besides: Workspace | None = None) -> None:
    """Write the kept pulses of every project whose journal can be written again. This never raises."""
    for workspace in dict.fromkeys(pulse.workspace for pulse in all_waiting(folders)):
        if (besides is None or workspace.path != besides.path) and workspace.has_files_in_reach():
            if not workspace.is_added:
                Workspaces(folders).remember(workspace, for_pulse=True)
            with suppress(OSError, TidelampError), workspace.lock(_IN_PASSING_SECONDS):
                write_queued(workspace, _IN_PASSING_SECONDS)


def write_queued(workspace: Workspace, seconds: float = LOCK_SECONDS) -> None:
    """Write one project's kept pulses in order, until one fails. The caller holds the project's lock."""
    with suppress(OSError, TidelampError):
        # One that a crash interrupted goes first, while the journal's end is still as it left it.
        for pulse in sorted(waiting_for(workspace), key=lambda pulse: pulse.append is None):
            _write(pulse, current_settings(workspace.folders).settings, seconds, is_new=False)


def _log(pulse: QueuedPulse, settings: Settings) -> Logged:
    """Take the reading for a new pulse, and write the pulse after any that were kept."""
    workspace = pulse.workspace
    write_queued(workspace, _JOURNAL_SECONDS)
    records = read_records(workspace, pulse.time)
    waiting = [each.as_pulse() for each in waiting_for(workspace)]
    pulse = pulse._replace(reading=records.reading(pulse.time, waiting, pulse.energy_24h, settings))
    problems = records.problems if pulse.reading else ()
    try:
        warnings = _write(pulse, settings, _JOURNAL_SECONDS, is_new=True)
    except (OSError, TidelampError) as error:
        return _keep(pulse, error, problems)
    after = records.reading(pulse.time, [*waiting, pulse.as_pulse()], pulse.energy_24h, settings)
    return Logged(pulse.as_pulse(), False, (*problems, *warnings), pulse.reading, after)


def _write(pulse: QueuedPulse, settings: Settings, seconds: float, is_new: bool) -> list[str]:
    """Put one pulse into its journal, waiting `seconds` for the journal's lock. Return any warnings."""
    workspace = pulse.workspace
    workspace.require_reach()
    with open_for_append(workspace, seconds) as journal:
        # A pulse that was kept while its journal was unreadable gets its reading now, for its own time.
        reading = pulse.reading or take_reading(workspace, pulse.time, (), pulse.energy_24h, settings)[0]
        earlier, append = read_last_sample(workspace), pulse.append
        if not (append and journal.finish(append)):
            append = journal.plan([format_entry(reading, pulse.note)])
            planned = pulse._replace(reading=reading, append=append, earlier_sample=earlier.content)
            try:
                if planned != pulse:
                    planned.save()
            except OSError:
                if not is_new:  # only a pulse with an older file in the queue could be doubled
                    raise
            journal.write(append)
        journal.confirm(append)
    is_outdated = not is_new and (earlier.sampled_at or 0) > pulse.time
    warnings = [] if is_outdated else save_sample(workspace, reading, settings)
    pulse.mark_written()
    return warnings


def _keep(pulse: QueuedPulse, cause: Exception, problems: tuple[str, ...]) -> Logged:
    """Leave a pulse in the queue. If even that fails, raise an error that repeats its note."""
    try:
        pulse.keep()
    except OSError as error:
        note = f"; its note was: {pulse.note}" if pulse.note else ""
        message = f"the pulse was not logged ({describe(error)}); make room and log it again{note}"
        raise TidelampError(message) from None
    kept = f"the pulse is kept, and lands when the journal can be written ({describe(cause)})"
    return Logged(pulse.as_pulse(), True, (kept, *problems), pulse.reading)
