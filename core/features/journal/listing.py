"""Listing a workspace's pulses, with those that still wait to land."""

import time
from collections.abc import Callable, Iterator
from itertools import chain, islice

from ...errors import TidelampError, describe
from ...formats.times import DAY, local_day
from ...system.folders import Folders
from ..workspaces.git_sharing import hide_journal
from ..workspaces.workspace import Workspace
from .entries import Pulse
from .journal import JournalReader, future_problem
from .landing import land_waiting_pulses
from .pulse_queue import PulseQueue, waiting_problem
from .pulse_words import describer
from .reading import is_future
from .sorting import oldest_first


def find_pulses(
    folders: Folders, workspace: Workspace, now: float, wanted: Callable[[Pulse], bool]
) -> tuple[Iterator[Pulse], list[str]]:
    """The `wanted` pulses, oldest first and with those that wait to land, and any problems."""
    land_waiting_pulses(folders)
    hide_journal(workspace)
    queue, reader = PulseQueue(folders), JournalReader(workspace.journal)
    waiting = [each.as_pulse() for each in queue.waiting(workspace)]
    problems = [f"cannot read the kept pulse in {path}" for path in queue.unreadable]

    def in_journal() -> Iterator[Pulse]:
        try:
            workspace.require_reach()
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
