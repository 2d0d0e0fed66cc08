"""Taking back the pulse that was logged last, and putting it back again."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

from ...errors import InputError, TidelampError
from ...formats.times import iso_utc
from ...system.folders import Folders
from ..workspaces.workspace import Workspace
from .copies import PulseCopy, load_copies, save_copies
from .entries import Pulse, format_entry, parse_pulse
from .journal import JournalReader, UnparsedPulse
from .journal_edits import JournalReplacedError, append_lines, holds_at_offset, open_for_append
from .journal_lock import is_still_named, locked_journal
from .landing import land_waiting
from .last_sample import read_last_sample, write_sample
from .line_removal import find_line, remove_line
from .matching import match_copies
from .pulse_queue import LOCK_SECONDS, PulseQueue, QueuedPulse, encode_queued
from .shared_marks import add_mark, mark_of, read_marks, remove_mark


def undo_last_pulse(folders: Folders, workspace: Workspace, now: float) -> Pulse:
    """Take it back, and `last_coherence.json` to what it was before. Return that pulse."""
    queue = PulseQueue(folders)
    with queue.locked(workspace, LOCK_SECONDS):
        land_waiting(queue, workspace, LOCK_SECONDS)
        if waiting := queue.waiting(workspace):
            return _undo_waiting(queue, waiting[-1], now)
        workspace.require_reach()
        if not os.path.lexists(workspace.journal):
            raise _nothing_to_undo(workspace)
        with locked_journal(workspace.journal, os.O_RDWR, LOCK_SECONDS) as journal:
            return _undo_landed(queue, workspace, journal, now)


def _nothing_to_undo(workspace: Workspace) -> InputError:
    return InputError(f"{workspace.name} has no pulse to undo; log one with `tidelamp pulse`")


def _undo_waiting(queue: PulseQueue, pulse: QueuedPulse, now: float) -> Pulse:
    line = f"## {iso_utc(pulse.time)} — {pulse.note}"
    undone = PulseCopy(pulse.name, now, line, undone=True, queued=encode_queued(pulse))
    with suppress(OSError):  # a full data folder costs the redo, not the undo
        save_copies(queue, pulse.workspace, [*load_copies(queue, pulse.workspace), undone])
    queue.forget(pulse)
    return pulse.as_pulse()


def _undo_landed(queue: PulseQueue, workspace: Workspace, journal: BinaryIO, now: float) -> Pulse:
    copies = load_copies(queue, workspace)
    records = {record.name: record for record in queue.landed(workspace)}
    pulse, name = _logged_last(workspace, journal, copies, records)
    record, line = records.get(name or ""), find_line(journal, pulse)
    if line is None:
        raise TidelampError(
            f"cannot single out the last pulse in {workspace.journal}; delete its line by hand"
        )
    is_unedited = record and record.reading and format_entry(record.reading, record.note) == line.text()
    queued = encode_queued(record) if record and is_unedited else None
    twins = _count_lines(workspace, pulse) - 1
    undone = PulseCopy(name or queue.new_name(), now, line.text(), undone=True, queued=queued, twins=twins)
    with suppress(OSError):  # noted first, so that a kill cannot make it look lost
        save_copies(queue, workspace, [*(copy for copy in copies if copy.name != name), undone])
    try:
        is_removed = remove_line(journal, line, record.append if record else None)
        if not (is_removed and is_still_named(journal, workspace.journal)):
            raise JournalReplacedError(workspace)
    except (OSError, TidelampError):
        with suppress(OSError):
            save_copies(queue, workspace, copies)
        raise
    add_mark(workspace, "undone", pulse)
    if read_last_sample(workspace).sampled_at == pulse.time:  # else a later sample has replaced the pulse's
        if record and record.earlier_sample is not None:
            write_sample(workspace, record.earlier_sample)
        else:
            workspace.last_sample.unlink(missing_ok=True)
    if record:
        queue.forget(record)
    return pulse


class _Ends:
    """The first and last of the entries that pass through."""

    def __init__(self) -> None:
        self.first: UnparsedPulse | None = None
        self.last: UnparsedPulse | None = None
        self.is_newest_first = True

    def watch(self, entries: Iterator[UnparsedPulse]) -> Iterator[UnparsedPulse]:
        for entry in entries:
            if self.last and entry[0] >= self.last[0]:
                self.is_newest_first = False
            self.first, self.last = self.first or entry, entry
            yield entry


def _logged_last(
    workspace: Workspace, journal: BinaryIO, copies: list[PulseCopy], records: dict[str, QueuedPulse]
) -> tuple[Pulse, str | None]:
    """The pulse, and its copy's name if it has one. It is the last in the file, unless that was reordered."""
    logged, marks, ends = (
        [copy for copy in copies if not copy.undone],
        read_marks(workspace, "logged"),
        _Ends(),
    )
    present = match_copies(logged, ends.watch(JournalReader(workspace.journal).entries()), set(marks))
    if not (ends.first and ends.last):
        raise _nothing_to_undo(workspace)
    last = parse_pulse(*ends.last)
    own = next((copy.name for copy in reversed(logged) if copy.name in present), None)
    if own is None:
        is_reversed = ends.is_newest_first and mark_of(last) not in marks
        return parse_pulse(*ends.first) if is_reversed else last, None
    if last in present.values():
        return present[own], own
    append = records[own].append if own in records else None
    has_not_moved = append and holds_at_offset(journal, append)
    if has_not_moved or last.time >= present[own].time or marks[-1:] == [mark_of(last)]:
        return last, None
    return present[own], own


def redo_pulse(folders: Folders, workspace: Workspace, now: float) -> tuple[Pulse, bool]:
    """Reverse the latest undo. Return the pulse, and whether it is kept until the journal can be written."""
    queue = PulseQueue(folders)
    in_reach = workspace.has_files_in_reach()
    with queue.locked(workspace, LOCK_SECONDS):
        copies = load_copies(queue, workspace)
        undone = next((copy for copy in reversed(copies) if copy.undone), None)
        if undone is None:
            raise InputError(f"{workspace.name} has no undo to reverse; see `tidelamp log --lost`")
        others = [copy for copy in copies if copy is not undone]
        is_back = in_reach and _is_back(workspace, undone)
        if undone.queued and not is_back:
            again = queue.decode(undone.name, undone.queued)._replace(workspace=workspace, append=None)
            queue.keep(again)
            save_copies(queue, workspace, others)
            land_waiting(queue, workspace, LOCK_SECONDS)
        else:
            workspace.require_reach()
            if not is_back:
                with open_for_append(workspace, LOCK_SECONDS) as journal:
                    append_lines(workspace, journal, [undone.line])
            save_copies(queue, workspace, [*others, PulseCopy(undone.name, now, undone.line)])
        if in_reach:
            remove_mark(workspace, "undone", undone.pulse)
        return undone.pulse, any(each.name == undone.name for each in queue.waiting(workspace))


def _is_back(workspace: Workspace, undone: PulseCopy) -> bool:
    """Git or an editor may have brought the line back."""
    with suppress(OSError, TidelampError):
        return _count_lines(workspace, undone.pulse) > undone.twins
    return False


def _count_lines(workspace: Workspace, pulse: Pulse) -> int:
    entries = JournalReader(workspace.journal).entries()
    return sum(entry[0] == pulse.time and parse_pulse(*entry) == pulse for entry in entries)
