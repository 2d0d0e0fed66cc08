"""Getting a queued pulse into its journal exactly once, wherever a crash falls. Hold the queue's lock."""

from contextlib import suppress

from ..errors import TidelampError
from ..store.settings import CoherenceSettings
from .entries import format_entry
from .journal_edits import finish_append, open_for_append, plan_append, write_append
from .last_sample import read_last_sample, save_sample
from .pulse_queue import PulseQueue, QueuedPulse
from .reading import Reading
from .views import read_records, unavailable_problem
from .workspaces import Workspace


def land(queue: PulseQueue, pulse: QueuedPulse, settings: CoherenceSettings, *, is_new: bool) -> list[str]:
    """Return warnings once it is in the journal. If this raises, the journal is as it was."""
    workspace = pulse.workspace
    if not workspace.has_files_in_reach():
        raise TidelampError(unavailable_problem(workspace))
    with open_for_append(workspace) as journal:
        reading = pulse.reading or _belated_reading(pulse, settings)
        earlier = read_last_sample(workspace)
        if not (pulse.append and finish_append(workspace, journal, pulse.append)):
            append = plan_append(journal, format_entry(reading, pulse.note))
            planned = pulse._replace(reading=reading, append=append, earlier_sample=earlier.content)
            try:
                if planned != pulse:
                    queue.save(planned)
            except OSError:
                if not is_new:  # a new pulse has no copy in the queue that could land a second time
                    raise
            write_append(workspace, journal, append)
    is_outdated = not is_new and (earlier.sampled_at or 0) > pulse.time
    warnings = [] if is_outdated else save_sample(workspace, reading, settings)
    queue.mark_landed(pulse)
    return warnings


def land_waiting(queue: PulseQueue, settings: CoherenceSettings, workspace: Workspace | None = None) -> int:
    """Land what can land, in order, and return how many did."""
    blocked: set[Workspace] = set()
    landed = 0
    # One that a crash interrupted goes first, while the journal's end is still as it left it.
    for pulse in sorted(queue.waiting(workspace), key=lambda pulse: pulse.append is None):
        if pulse.workspace not in blocked:
            blocked.add(pulse.workspace)
            with suppress(OSError, TidelampError):
                land(queue, pulse, settings, is_new=False)
                blocked.remove(pulse.workspace)
                landed += 1
    return landed


def _belated_reading(pulse: QueuedPulse, settings: CoherenceSettings) -> Reading:
    """The reading at the pulse's own time, now that the journal can be read."""
    records = read_records(pulse.workspace, pulse.time)
    reading = records.reading(pulse.time, (), pulse.energy_24h, settings)
    if reading is None:
        raise TidelampError(records.why_unreadable(pulse.workspace))
    return reading
