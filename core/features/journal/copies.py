"""A copy of each pulse that this home folder logged or undid in one journal, for 30 days or more.

Their order in the file is the order of events, whatever the clock said.
"""

import json
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ...formats.json_input import parse_json
from ...formats.times import DAY, WRONG_CLOCK_LEAP
from ...system.files import write_atomically
from ...system.folders import make_private_folder
from ..workspaces.workspace import Keeping, Workspace
from .entries import Pulse, format_entry, parse_line
from .pulse_queue import LANDED_RECORDS, PulseQueue

KEPT_SECONDS = 30 * DAY


class PulseCopy(NamedTuple):
    name: str
    made_at: float
    line: str
    undone: bool = False
    left_out: bool = False  # the user knows that it is lost, and wants to hear no more
    queued: str | None = None  # an undone pulse's file from the queue, for logging it again
    twins: int = 0  # the lines just like an undone pulse's that the undo left in the journal

    @property
    def pulse(self) -> Pulse:
        return parse_line(self.line)

    def is_recent(self, now: float) -> bool:
        return not KEPT_SECONDS < now - self.made_at < WRONG_CLOCK_LEAP


def copies_file(queue: PulseQueue, workspace: Workspace) -> Path:
    return queue.copies_folder / f"{workspace.key}{'-private' if workspace.private else ''}.jsonl"


def load_copies(queue: PulseQueue, workspace: Workspace) -> list[PulseCopy]:
    """With the landed pulses that have none yet: after a crash, a full disk, or an earlier release."""
    copies: list[PulseCopy] = []
    with suppress(FileNotFoundError, NotADirectoryError), copies_file(queue, workspace).open("rb") as file:
        for row in file:
            with suppress(ValueError, LookupError, TypeError):  # a damaged row costs no other
                copies.append(_decode(row))
    for landed in queue.landed(workspace, except_names={copy.name for copy in copies}):
        # A repository gets a journal in the data folder only if it has none, so any earlier pulse is lost.
        is_its_own = landed.workspace.private == workspace.private or workspace.keeping is Keeping.DATA_FOLDER
        if landed.reading and is_its_own:
            copies.append(PulseCopy(landed.name, landed.time, format_entry(landed.reading, landed.note)))
    return copies


def _decode(row: bytes) -> PulseCopy:
    saved = parse_json(row)
    copy = PulseCopy(
        str(saved["name"]),
        float(saved["made_at"]),
        str(saved["line"]),
        bool(saved["undone"]),
        bool(saved["left_out"]),
        saved["queued"] and str(saved["queued"]),
        int(saved["twins"]),
    )
    parse_line(copy.line)
    return copy


def save_copies(queue: PulseQueue, workspace: Workspace, copies: list[PulseCopy]) -> None:
    """Hold the workspace's lock from loading them until this."""
    make_private_folder(queue.copies_folder)
    rows = (json.dumps(copy._asdict()) + "\n" for copy in copies[_expired_count(copies) :])
    write_atomically(copies_file(queue, workspace), "".join(rows).encode())


def _expired_count(copies: list[PulseCopy]) -> int:
    """Age is the sum of the steps from each copy to the next, none of which counts for more than a day."""
    age = 0.0
    for newer_count, (later, copy) in enumerate(pairwise(reversed(copies)), start=1):
        if 0 < (step := later.made_at - copy.made_at) < WRONG_CLOCK_LEAP:
            age += min(step, DAY)
        is_old = age > KEPT_SECONDS and abs(copies[-1].made_at - copy.made_at) > KEPT_SECONDS
        if is_old and newer_count >= LANDED_RECORDS:
            return len(copies) - newer_count
    return 0
