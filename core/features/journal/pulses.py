"""Logging a pulse. Once acknowledged, it is never lost, doubled or torn."""

from contextlib import ExitStack, suppress
from typing import NamedTuple

from ...activity.kinds import Activity, Kind
from ...activity.spool import record
from ...errors import TidelampError, describe
from ...store.settings import Settings
from ...system.folders import Folders
from ..workspaces.git_sharing import hide_journal
from ..workspaces.plain_files import check_size
from ..workspaces.saved_scans import load_scan, quick_scan
from ..workspaces.scan import Scan
from ..workspaces.workspace import Workspace
from ..workspaces.workspaces import Workspaces
from .entries import Pulse, clean_note
from .journal import MAX_MEGABYTES
from .landing import land, land_waiting, land_waiting_pulses
from .pulse_queue import LOCK_SECONDS, PulseQueue, QueuedPulse
from .reading import Reading
from .records import read_records

_UNNOTICED_SCAN_SECONDS = 0.03
_JOURNAL_SECONDS = 5  # then the pulse is kept


class Logged(NamedTuple):
    pulse: Pulse
    waiting: bool  # kept in the data folder until the journal can be written
    warnings: tuple[str, ...]
    reading: Reading | None = None  # just before the pulse, as its line records
    reading_now: Reading | None = None  # with the pulse counted, as the menu shows

    def reading_now_in_words(self) -> str:
        return f"now {self.reading_now.in_words()}" if self.reading_now else ""


def log_pulse(
    folders: Folders,
    workspace: Workspace,
    note: str | None,
    settings: Settings,
    now: float,
    scan: Scan | None = None,
) -> Logged:
    """Log a pulse, or keep it for later. This raises only if the pulse is nowhere."""
    note = clean_note(note)
    in_reach = workspace.has_files_in_reach()
    if in_reach:
        with suppress(OSError):
            check_size(workspace.journal, workspace.journal.lstat().st_size, MAX_MEGABYTES)
    scan = scan or _scan_at_hand(folders, workspace, now)
    queue, workspaces = PulseQueue(folders), Workspaces(folders)
    workspaces.remember(workspace, for_pulse=True)
    hide_journal(workspace)
    pulse = QueuedPulse(workspace, now // 1, note, scan.energy_at(now), name=queue.new_name())
    with ExitStack() as held:
        try:
            if not in_reach:  # its lock may be with a process that hangs on the same mount
                raise TidelampError(workspace.why_unavailable())
            with suppress(OSError):  # a data folder that takes no lock file must not stop the journal
                held.enter_context(queue.locked(workspace, LOCK_SECONDS))
        except TidelampError as error:
            logged = _keep(queue, pulse, error, ())
        else:
            workspace = workspaces.as_it_is_now(workspace)  # its journal may have moved while this waited
            logged = _log(queue, pulse._replace(workspace=workspace, name=queue.new_name()), settings)
    land_waiting_pulses(folders, besides=workspace)
    record(folders, Activity(now, Kind.PULSE, "pulse", project=workspace.name))
    return logged._replace(warnings=logged.warnings + scan.problems(workspace))


def _scan_at_hand(folders: Folders, workspace: Workspace, now: float) -> Scan:
    if workspace.is_available():
        return quick_scan(folders, workspace, now, patience=_UNNOTICED_SCAN_SECONDS)
    return load_scan(folders, workspace) or Scan(now)


def _log(queue: PulseQueue, pulse: QueuedPulse, settings: Settings) -> Logged:
    workspace = pulse.workspace
    land_waiting(queue, workspace, _JOURNAL_SECONDS)
    records = read_records(workspace, pulse.time)
    waiting = [each.as_pulse() for each in queue.waiting(workspace)]
    pulse = pulse._replace(reading=records.reading(pulse.time, waiting, pulse.energy_24h, settings))
    problems = records.problems(workspace, pulse.time) if pulse.reading else ()
    try:
        warnings = land(queue, pulse, settings, _JOURNAL_SECONDS, is_new=True)
    except (OSError, TidelampError) as error:
        return _keep(queue, pulse, error, problems)
    after = records.reading(pulse.time, [*waiting, pulse.as_pulse()], pulse.energy_24h, settings)
    return Logged(pulse.as_pulse(), False, (*problems, *warnings), pulse.reading, after)


def _keep(queue: PulseQueue, pulse: QueuedPulse, cause: Exception, problems: tuple[str, ...]) -> Logged:
    try:
        queue.keep(pulse)
    except OSError as error:
        # A copy saved before the journal refused it is as good.
        if all(each.name != pulse.name for each in queue.waiting()):
            note = f"; its note was: {pulse.note}" if pulse.note else ""
            raise TidelampError(
                f"the pulse was not logged ({describe(error)}); make room and log it again{note}"
            ) from None
    kept = f"the pulse is kept, and lands when the journal can be written ({describe(cause)})"
    return Logged(pulse.as_pulse(), True, (kept, *problems), pulse.reading)
