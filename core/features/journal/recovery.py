"""Takes back the pulse that was logged last, and puts back those that were undone or lost."""

import os
import shlex
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from itertools import pairwise

from msgspec.structs import replace

from ...errors import InputError, TidelampError
from ...formats.text import count_of
from ...formats.times import iso_utc
from ..workspaces.workspace import Workspace
from . import pulse_queue as queue
from .entries import JournalReader, Pulse, UnparsedPulse, find_line, format_entry, parse_pulse
from .pulse_queue import PulseCopy, QueuedPulse, load_copies, save_copies, waiting_for
from .pulses import write_queued
from .records import read_last_sample, write_sample
from .writer import OpenJournal, locked_journal, open_for_append, remove_line


def undo_last_pulse(workspace: Workspace, now: float) -> Pulse:
    """Take the last pulse back, put `last_coherence.json` back as it was before, and return the pulse."""
    with workspace.lock():
        write_queued(workspace)
        if waiting := waiting_for(workspace):
            return _undo_waiting(waiting[-1], now)
        workspace.require_reach()
        if not os.path.lexists(workspace.journal):
            raise _nothing_to_undo(workspace)
        with locked_journal(workspace, os.O_RDWR) as journal:
            return _undo_written(journal, now)


def redo_pulse(workspace: Workspace, now: float) -> tuple[Pulse, bool]:
    """Reverse the latest undo. Return the pulse, and whether it is kept until the journal can be written."""
    is_back = False
    with workspace.lock():
        copies = load_copies(workspace)
        undone = next((copy for copy in reversed(copies) if copy.undone), None)
        if undone is None:
            raise InputError(f"{workspace.name} has no undo to reverse; see `tidelamp log --lost`")
        others = [copy for copy in copies if copy is not undone]
        with suppress(OSError, TidelampError):  # git or an editor may have brought the line back
            is_back = workspace.has_files_in_reach() and _count_lines(workspace, undone.pulse) > undone.twins
        if undone.queued and not is_back:
            pulse = queue.decode_pulse(workspace.folders, undone.name, undone.queued)
            pulse._replace(workspace=workspace, append=None).keep()
            save_copies(workspace, others)
            write_queued(workspace)
        else:
            workspace.require_reach()
            if not is_back:
                with open_for_append(workspace) as journal:
                    journal.append_lines([undone.line])
            save_copies(workspace, [*others, PulseCopy(undone.name, now, undone.line)])
        return undone.pulse, any(each.name == undone.name for each in waiting_for(workspace))


def _nothing_to_undo(workspace: Workspace) -> InputError:
    return InputError(f"{workspace.in_words} has no pulse to undo; log one with `tidelamp pulse`")


def _undo_waiting(pulse: QueuedPulse, now: float) -> Pulse:
    """Take a pulse out of the queue, and keep a copy from which it can be redone."""
    line = f"## {iso_utc(pulse.time)} — {pulse.note}"
    undone = PulseCopy(pulse.name, now, line, undone=True, queued=pulse.encode())
    with suppress(OSError):  # a full data folder costs the redo, not the undo
        save_copies(pulse.workspace, [*load_copies(pulse.workspace), undone])
    pulse.forget()
    return pulse.as_pulse()


def _undo_written(journal: OpenJournal, now: float) -> Pulse:
    """Take the last pulse out of the journal, and keep a copy from which it can be redone."""
    workspace = journal.workspace
    copies = load_copies(workspace)
    records = {record.name: record for record in queue.all_written(workspace.folders)}
    pulse, name = _logged_last(journal, copies, records)
    record, line = records.get(name), find_line(journal.file, pulse)
    if line is None:
        remedy = "delete its line by hand"
        raise TidelampError(f"cannot single out the last pulse in {workspace.journal}; {remedy}")
    is_unedited = record and record.reading and format_entry(record.reading, record.note) == line.text
    queued = record.encode() if record and is_unedited else None
    twins = _count_lines(workspace, pulse) - 1
    name = name or queue.new_name(workspace.folders)
    undone = PulseCopy(name, now, line.text, undone=True, queued=queued, twins=twins)
    with suppress(OSError):  # this is saved first, so that a kill cannot make the pulse look lost
        save_copies(workspace, [*(copy for copy in copies if copy.name != name), undone])
    try:
        remove_line(journal, line, record.append if record else None)
    except (OSError, TidelampError):
        with suppress(OSError):
            save_copies(workspace, copies)
        raise
    if read_last_sample(workspace).sampled_at == pulse.time:  # else a later sample has replaced the pulse's
        if record and record.earlier_sample is not None:
            write_sample(workspace, record.earlier_sample)
        else:
            workspace.last_sample.unlink(missing_ok=True)
    if record:
        record.forget()
    return pulse


def _logged_last(
    journal: OpenJournal, copies: list[PulseCopy], records: dict[str, QueuedPulse]
) -> tuple[Pulse, str]:
    """Return the pulse that was logged last, and its copy's name if it has one.

    That is the last in the file, unless the user has reordered the file.
    """
    path, logged = journal.workspace.journal, [copy for copy in copies if not copy.undone]
    if not (ending := deque(JournalReader(path).entries(), maxlen=1)):
        raise _nothing_to_undo(journal.workspace)
    last, present = parse_pulse(*ending.pop()), find_copies(logged, JournalReader(path).entries())
    own = next((copy.name for copy in reversed(logged) if copy.name in present), None)
    if own is None:
        is_newest_first = all(a.time > b.time for a, b in pairwise(JournalReader(path).pulses()))
        return (next(JournalReader(path).pulses()) if is_newest_first else last), ""
    append = records[own].append if own in records else None
    # Another writer's last line was logged after ours if ours is still where it was written, or if its
    # time is later.
    came_later = (append and journal.holds(*append)) or last.time >= present[own].time
    return (last, "") if came_later and last not in present.values() else (present[own], own)


def _count_lines(workspace: Workspace, pulse: Pulse) -> int:
    entries = JournalReader(workspace.journal).entries()
    return sum(time == pulse.time and parse_pulse(time, rest) == pulse for time, rest in entries)


def find_copies(copies: Sequence[PulseCopy], entries: Iterable[UnparsedPulse]) -> dict[str, Pulse]:
    """Return the pulse that a journal's entries have for each copy, by the copy's name.

    They are matched by time, so the user may edit a note. Several pulses can share a second: then each
    line stands for one copy, equal notes are paired first, and a line with another reading is no edit.
    """
    wanted = {copy.name: copy.pulse for copy in copies}
    times = {pulse.time for pulse in wanted.values()}
    unclaimed = defaultdict[float, Counter[Pulse]](Counter)
    for time, rest in entries if times else ():
        if time in times:
            unclaimed[time][parse_pulse(time, rest)] += 1
    found: dict[str, Pulse] = {}
    for may_be_edited in (False, True):
        for name, pulse in wanted.items():
            for line in +unclaimed[pulse.time]:  # the plus leaves out those that are all claimed
                is_edit = may_be_edited and line.strength in (None, pulse.strength)
                if name not in found and (line.note == pulse.note or is_edit):
                    unclaimed[pulse.time][line] -= 1
                    found[name] = line
    return found


def lost_pulses(workspace: Workspace, now: float, just_read: Iterable[UnparsedPulse] = ()) -> list[PulseCopy]:
    """Return the copies that the journal lacks, in the order of logging.

    The journal is read only if the entries that the caller has `just_read` from it lack a copy. One that
    cannot be read raises an error, because that is no loss.
    """
    workspace.require_reach()
    logged = [copy for copy in load_copies(workspace) if not copy.undone]
    if logged and len(find_copies(logged, just_read)) == len(logged):
        return []
    present = workspace.read_files(lambda: find_copies(logged, JournalReader(workspace.journal).entries()))
    if present is None:
        raise TidelampError(workspace.why_unavailable())
    missing = [copy for copy in logged if copy.name not in present]
    recent = [copy for copy in missing if copy.is_recent(now)]
    # Missing old lines were deleted on purpose, unless the whole file was emptied or deleted.
    was_wiped = missing == logged[: len(missing)] and (recent or not workspace.journal.exists())
    return missing if was_wiped else recent


def loss_problem(workspace: Workspace, now: float) -> str | None:
    """Return the warning about lost pulses for `log` and `doctor`, or None if none is known to be lost."""
    with suppress(OSError, TidelampError):
        if count := sum(not copy.left_out for copy in lost_pulses(workspace, now)):
            verb, them = ("is", "it") if count == 1 else ("are", "them")
            restore = f"tidelamp pulse --restore --workspace {shlex.quote(str(workspace.path))}"
            return (
                f"{count_of(count, 'pulse')} {verb} no longer in {workspace.journal}; "
                f"`tidelamp log --lost` lists {them}, and `{restore}` puts {them} back"
            )
    return None


def restore_pulses(workspace: Workspace, now: float, names: Collection[str] = ()) -> list[PulseCopy]:
    """Append the lost pulses to the journal, or only those that are named, and return them."""
    workspace.require_reach()
    with workspace.lock():
        lost = [copy for copy in lost_pulses(workspace, now) if not names or copy.name in names]
        if lost:
            with open_for_append(workspace) as journal:
                journal.append_lines([copy.line for copy in lost])
    if left_out := {copy.name for copy in lost if copy.left_out}:
        set_left_out(workspace, left_out, left_out=False)
    return lost


def set_left_out(workspace: Workspace, names: Collection[str], *, left_out: bool) -> None:
    """Stop reporting these losses, or report them again. Either way they can be listed and restored."""
    with workspace.lock():
        copies = load_copies(workspace)
        save_copies(workspace, [replace(c, left_out=left_out) if c.name in names else c for c in copies])
