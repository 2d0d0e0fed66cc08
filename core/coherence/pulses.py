"""Logging a pulse, taking it back and listing them. An acknowledged pulse is never lost, doubled or torn."""

import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from operator import attrgetter
from typing import NamedTuple

from ..activity import Activity, Kind
from ..errors import InputError, TidelampError, describe
from ..folders import Folders
from ..locks import FileLock
from ..store.settings import Settings
from ..store.settings_file import load_settings
from ..times import DAY, local_day
from .entries import Pulse, clean_note
from .journal import MAX_MEGABYTES, JournalReader, future_problem
from .journal_edits import remove_entry, take_back_append
from .landing import land, land_waiting
from .last_sample import read_last_sample
from .plain_files import check_size, replace_plain
from .pulse_queue import PulseQueue, QueuedPulse, new_name
from .reading import Reading, is_future
from .saved_scans import load_scan, quick_scan
from .scan import Scan
from .views import read_records, unavailable_problem, waiting_problem
from .workspaces import Workspace

_UNNOTICED_SCAN_SECONDS = 0.03
_LOCK_SECONDS = 30


class Logged(NamedTuple):
    pulse: Pulse
    waiting: bool  # kept in the data folder until the journal can be written
    warnings: tuple[str, ...]
    reading: Reading | None = None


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
    with suppress(OSError):
        check_size(workspace.journal, workspace.journal.lstat().st_size, MAX_MEGABYTES)
    scan = scan or _scan_at_hand(folders, workspace, now)
    pulse = QueuedPulse(workspace, now // 1, note, scan.energy_at(now), name=new_name())
    queue = PulseQueue(folders)
    with ExitStack() as held:
        try:
            with suppress(OSError):  # a data folder that takes no lock file must not stop the journal
                held.enter_context(FileLock(queue.lock_file, _LOCK_SECONDS))
        except TidelampError as error:
            logged = _keep(queue, pulse, error, ())
        else:
            logged = _log(queue, pulse, settings)
    _record_activity(folders, Activity(now, Kind.PULSE, "pulse", project=workspace.name))
    return logged._replace(warnings=logged.warnings + scan.problems(workspace))


def _scan_at_hand(folders: Folders, workspace: Workspace, now: float) -> Scan:
    if workspace.is_available():
        return quick_scan(folders, workspace, now, patience=_UNNOTICED_SCAN_SECONDS)
    return load_scan(folders, workspace) or Scan(now)


def _log(queue: PulseQueue, pulse: QueuedPulse, settings: Settings) -> Logged:
    workspace = pulse.workspace
    land_waiting(queue, settings.coherence)
    records = read_records(workspace, pulse.time)
    waiting = [each.as_pulse() for each in queue.waiting(workspace)]
    pulse = pulse._replace(reading=records.reading(pulse.time, waiting, pulse.energy_24h, settings.coherence))
    problems = records.problems(workspace, pulse.time) if pulse.reading else ()
    try:
        warnings = land(queue, pulse, settings.coherence, is_new=True)
    except (OSError, TidelampError) as error:
        return _keep(queue, pulse, error, problems)
    return Logged(pulse.as_pulse(), False, (*problems, *warnings), pulse.reading)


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


def _record_activity(folders: Folders, activity: Activity) -> None:
    from ..agents.spool import record

    record(folders, activity)


def land_waiting_pulses(folders: Folders) -> int:
    """Land the kept pulses whose journals can be written again, and return how many. It never raises."""
    queue = PulseQueue(folders)
    if not queue.waiting():
        return 0
    try:
        with FileLock(queue.lock_file, timeout_seconds=1):
            return land_waiting(queue, load_settings(folders.settings_file).settings.coherence)
    except (OSError, TidelampError):
        return 0


def undo_last_pulse(folders: Folders, workspace: Workspace, now: float) -> Pulse:
    """Take the newest pulse back, and `last_coherence.json` to what it was before. Return that pulse."""
    queue = PulseQueue(folders)
    with FileLock(queue.lock_file, _LOCK_SECONDS):
        land_waiting(queue, load_settings(folders.settings_file).settings.coherence, workspace)
        records, waiting = read_records(workspace, now), queue.waiting(workspace)
        newest = records.journal.recent[-1] if records.journal.recent else None
        if waiting and (newest is None or waiting[-1].time >= newest.time):
            queue.forget(waiting[-1])
            return waiting[-1].as_pulse()
        if not records.journal_is_readable:
            raise TidelampError(records.why_unreadable(workspace))
        if newest is None:
            raise InputError(f"{workspace.name} has no pulse to undo; log one with `tidelamp pulse`")
        _take_back(queue, workspace, newest)
        return newest


def _take_back(queue: PulseQueue, workspace: Workspace, pulse: Pulse) -> None:
    record = next((each for each in reversed(queue.landed(workspace)) if each.time == pulse.time), None)
    if not (record and record.append and take_back_append(workspace, record.append)):
        remove_entry(workspace, pulse)
    if read_last_sample(workspace).sampled_at == pulse.time:  # else a later sample has replaced the pulse's
        if record and record.earlier_sample is not None:
            replace_plain(workspace.last_sample, record.earlier_sample, private=workspace.private)
        else:
            workspace.last_sample.unlink()
    if record:
        queue.forget(record)


def find_pulses(
    folders: Folders, workspace: Workspace, now: float, wanted: Callable[[Pulse], bool]
) -> tuple[list[Pulse], list[str]]:
    """The `wanted` pulses, oldest first and with those that wait to land, and any problems."""
    land_waiting_pulses(folders)
    queue, reader = PulseQueue(folders), JournalReader(workspace.journal)
    waiting = [each.as_pulse() for each in queue.waiting(workspace)]
    problems = [f"cannot read the kept pulse in {path}" for path in queue.unreadable]
    try:
        if not workspace.has_files_in_reach():
            raise TidelampError(f"{unavailable_problem(workspace)}; bring it back to see its pulses")
        pulses = list(filter(wanted, reader.pulses()))
    except (OSError, TidelampError) as error:
        if not waiting:
            raise
        pulses = []
        problems.append(f"cannot read the journal: {describe(error)}")
    pulses += filter(wanted, waiting)
    pulses.sort(key=attrgetter("time"))
    if waiting:
        problems.append(waiting_problem(workspace, len(waiting)))
    if future := [pulse.time for pulse in pulses if is_future(pulse.time, now)]:
        problems.append(future_problem(workspace, len(future), future[0]))
    return pulses, [*problems, *reader.problems()]


def pulses_of_day_as_text(folders: Folders, workspace: Workspace, now: float) -> str:
    """The pulses of the local day of `now`, one a line, for pasting into a stand-up note."""
    today = local_day(now)
    pulses, _ = find_pulses(
        folders,
        workspace,
        now,
        lambda pulse: abs(now - pulse.time) < 2 * DAY and local_day(pulse.time) == today,
    )
    return "".join(
        f"{time.strftime('%H:%M', time.localtime(pulse.time))}  {pulse.note or pulse.label or 'pulse'}\n"
        for pulse in pulses
    )
