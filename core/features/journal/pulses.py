"""Logging pulses and listing them. An acknowledged pulse is never lost, doubled or torn."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from itertools import chain, islice
from typing import NamedTuple

from ...activity.kinds import Activity, Kind
from ...activity.spool import record
from ...errors import TidelampError, describe
from ...folders import Folders
from ...store.settings import Settings
from ...times import DAY, local_day
from ..workspaces.plain_files import check_size
from ..workspaces.saved_scans import load_scan, quick_scan
from ..workspaces.scan import Scan
from ..workspaces.workspace import Workspace
from .entries import Pulse, clean_note
from .journal import MAX_MEGABYTES, JournalReader, future_problem
from .landing import land, land_waiting, require_reach
from .pulse_queue import LOCK_SECONDS, PulseQueue, QueuedPulse
from .pulse_words import describer
from .reading import Reading, is_future
from .settings import coherence_of, load_coherence
from .sorting import oldest_first
from .views import read_records, unavailable_problem, waiting_problem

_UNNOTICED_SCAN_SECONDS = 0.03
_JOURNAL_SECONDS = 5  # then the pulse is kept
_IN_PASSING_SECONDS = 0.3


class Logged(NamedTuple):
    pulse: Pulse
    waiting: bool  # kept in the data folder until the journal can be written
    warnings: tuple[str, ...]
    reading: Reading | None = None  # just before the pulse, as its line records
    reading_now: Reading | None = None  # with the pulse counted, as the menu shows

    def reading_now_in_words(self) -> str:
        return f"now {self.reading_now.label} {self.reading_now.strength:.2f}" if self.reading_now else ""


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
    queue = PulseQueue(folders)
    pulse = QueuedPulse(workspace, now // 1, note, scan.energy_at(now), name=queue.new_name())
    with ExitStack() as held:
        try:
            if not in_reach:  # its lock may be with a process that hangs on the same mount
                raise TidelampError(unavailable_problem(workspace))
            with suppress(OSError):  # a data folder that takes no lock file must not stop the journal
                held.enter_context(queue.locked(workspace, LOCK_SECONDS))
        except TidelampError as error:
            logged = _keep(queue, pulse, error, ())
        else:
            logged = _log(queue, pulse._replace(name=queue.new_name()), settings)
    land_waiting_pulses(folders, besides=workspace)
    record(folders, Activity(now, Kind.PULSE, "pulse", project=workspace.name))
    return logged._replace(warnings=logged.warnings + scan.problems(workspace))


def _scan_at_hand(folders: Folders, workspace: Workspace, now: float) -> Scan:
    if workspace.is_available():
        return quick_scan(folders, workspace, now, patience=_UNNOTICED_SCAN_SECONDS)
    return load_scan(folders, workspace) or Scan(now)


def _log(queue: PulseQueue, pulse: QueuedPulse, settings: Settings) -> Logged:
    workspace = pulse.workspace
    land_waiting(queue, coherence_of(settings), workspace, _JOURNAL_SECONDS)
    records = read_records(workspace, pulse.time)
    waiting = [each.as_pulse() for each in queue.waiting(workspace)]
    pulse = pulse._replace(
        reading=records.reading(pulse.time, waiting, pulse.energy_24h, coherence_of(settings))
    )
    problems = records.problems(workspace, pulse.time) if pulse.reading else ()
    try:
        warnings = land(queue, pulse, coherence_of(settings), _JOURNAL_SECONDS, is_new=True)
    except (OSError, TidelampError) as error:
        return _keep(queue, pulse, error, problems)
    after = records.reading(
        pulse.time, [*waiting, pulse.as_pulse()], pulse.energy_24h, coherence_of(settings)
    )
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


def land_waiting_pulses(folders: Folders, besides: Workspace | None = None) -> int:
    """Land the kept pulses whose journals can be written again, and return how many. It never raises."""
    queue, landed = PulseQueue(folders), 0
    for workspace in dict.fromkeys(pulse.workspace for pulse in queue.waiting()):
        if (besides is None or workspace.path != besides.path) and workspace.has_files_in_reach():
            with suppress(OSError, TidelampError), queue.locked(workspace, _IN_PASSING_SECONDS):
                settings = load_coherence(folders)
                landed += land_waiting(queue, settings, workspace, _IN_PASSING_SECONDS)
    return landed


def find_pulses(
    folders: Folders, workspace: Workspace, now: float, wanted: Callable[[Pulse], bool]
) -> tuple[Iterator[Pulse], list[str]]:
    """The `wanted` pulses, oldest first and with those that wait to land, and any problems."""
    land_waiting_pulses(folders)
    queue, reader = PulseQueue(folders), JournalReader(workspace.journal)
    waiting = [each.as_pulse() for each in queue.waiting(workspace)]
    problems = [f"cannot read the kept pulse in {path}" for path in queue.unreadable]

    def in_journal() -> Iterator[Pulse]:
        try:
            require_reach(workspace)
            yield from reader.pulses()
        except (OSError, TidelampError) as error:
            if not waiting:
                raise
            problems.append(f"cannot read the journal: {describe(error)}")

    def found() -> Iterator[Pulse]:
        future_count, first_future = 0, float("inf")
        for pulse in filter(wanted, chain(in_journal(), waiting)):
            if is_future(pulse.time, now):
                future_count, first_future = future_count + 1, min(first_future, pulse.time)
            yield pulse
        if waiting:
            problems.append(waiting_problem(workspace, len(waiting)))
        if future_count:
            problems.append(future_problem(workspace, future_count, first_future))

    pulses = oldest_first(found())
    first = list(islice(pulses, 1))  # this reads the journal, so the problems are known
    return chain(first, pulses), [*problems, *reader.problems()]


def pulses_of_day_as_text(folders: Folders, workspace: Workspace, now: float) -> str:
    """The pulses of the local day of `now`, one a line, for pasting into a stand-up note."""
    today = local_day(now)
    pulses, _ = find_pulses(
        folders,
        workspace,
        now,
        lambda pulse: abs(now - pulse.time) < 2 * DAY and local_day(pulse.time) == today,
    )
    words = describer(workspace)
    return "".join(
        f"{time.strftime('%H:%M', time.localtime(pulse.time))}  {words(pulse) or pulse.label or 'pulse'}\n"
        for pulse in pulses
    )
