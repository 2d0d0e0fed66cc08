"""Getting a queued pulse into its journal exactly once, wherever a crash falls.

Hold the workspace's lock for `land` and `land_waiting`.
"""

from contextlib import suppress

from ...errors import TidelampError
from ...store.settings import Settings
from ...system.folders import Folders
from ..catalogue import current_settings
from ..workspaces.workspace import Workspace
from ..workspaces.workspaces import Workspaces
from .copies import load_copies, save_copies
from .entries import format_entry
from .journal_edits import (
    JournalReplacedError,
    confirm_append,
    finish_append,
    open_for_append,
    plan_append,
    write_append,
)
from .last_sample import read_last_sample, save_sample
from .pulse_queue import PulseQueue, QueuedPulse
from .reading import Reading
from .records import read_records
from .shared_marks import add_mark

_TRIES = 3  # against programs that replace the journal just as it is written to
_IN_PASSING_SECONDS = 0.3


def land(
    queue: PulseQueue, pulse: QueuedPulse, settings: Settings, seconds: float, *, is_new: bool
) -> list[str]:
    """Return warnings once it is in the journal, whose lock is awaited for `seconds`."""
    workspace = pulse.workspace
    if not workspace.has_files_in_reach():
        raise TidelampError(workspace.why_unavailable())
    for _ in range(_TRIES):
        with suppress(JournalReplacedError), open_for_append(workspace, seconds) as journal:
            reading = pulse.reading or _belated_reading(pulse, settings)
            earlier = read_last_sample(workspace)
            append = pulse.append
            if not (append and finish_append(workspace, journal, append)):
                append = plan_append(journal, format_entry(reading, pulse.note))
                planned = pulse._replace(reading=reading, append=append, earlier_sample=earlier.content)
                try:
                    if planned != pulse:
                        queue.save(planned)
                except OSError:
                    if not is_new:  # a new pulse has no copy in the queue that could land a second time
                        raise
                pulse = planned
                write_append(workspace, journal, append)
            confirm_append(workspace, journal, append)
            add_mark(workspace, "logged", pulse.as_pulse())
            break
    else:
        raise JournalReplacedError(workspace)
    is_outdated = not is_new and (earlier.sampled_at or 0) > pulse.time
    warnings = [] if is_outdated else save_sample(workspace, reading, settings)
    queue.mark_landed(pulse)
    with suppress(OSError):  # until this works, the landed file serves as the copy
        save_copies(queue, workspace, load_copies(queue, workspace))
    queue.trim_landed()
    return warnings


def land_waiting(queue: PulseQueue, workspace: Workspace, seconds: float) -> None:
    """Land what can land, in order."""
    with suppress(OSError, TidelampError):
        # One that a crash interrupted goes first, while the journal's end is still as it left it.
        for pulse in sorted(queue.waiting(workspace), key=lambda pulse: pulse.append is None):
            settings = current_settings(queue.folders).settings
            land(queue, pulse, settings, seconds, is_new=False)


def land_waiting_pulses(folders: Folders, besides: Workspace | None = None) -> None:
    """Land the kept pulses whose journals can be written again. It never raises."""
    queue = PulseQueue(folders)
    for workspace in dict.fromkeys(pulse.workspace for pulse in queue.waiting()):
        if (besides is None or workspace.path != besides.path) and workspace.has_files_in_reach():
            if not workspace.is_added:
                Workspaces(folders).remember(workspace, for_pulse=True)
            with suppress(OSError, TidelampError), queue.locked(workspace, _IN_PASSING_SECONDS):
                land_waiting(queue, workspace, _IN_PASSING_SECONDS)


def _belated_reading(pulse: QueuedPulse, settings: Settings) -> Reading:
    """The reading at the pulse's own time, now that the journal can be read."""
    records = read_records(pulse.workspace, pulse.time)
    reading = records.reading(pulse.time, (), pulse.energy_24h, settings)
    if reading is None:
        raise TidelampError(records.why_unreadable(pulse.workspace))
    return reading
