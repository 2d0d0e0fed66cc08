"""Moves a journal between a project's folder and the data folder."""

import os
from collections import Counter
from contextlib import suppress

from ...errors import TidelampError
from ..workspaces.git_sharing import exclude, is_tracked, remove_rules
from ..workspaces.registry import Workspaces
from ..workspaces.workspace import Keeping, Workspace
from .entries import JournalReader
from .pulse_queue import load_copies, save_copies
from .pulses import write_queued
from .records import read_last_sample, write_sample
from .writer import Append, locked_journal, open_for_append


def move_journal(workspace: Workspace, keeping: Keeping) -> Workspace | None:
    """Keep the project's journal that way from now on. Return where a journal came from, if one did.

    Its lines are copied, then the new place is recorded, and only then is the old file deleted. So a crash
    loses nothing, and running it again doubles nothing.
    """
    workspaces = Workspaces(workspace.folders)
    with workspace.lock():
        before = workspaces.as_it_is_now(workspace)
        write_queued(before)
        target = before.kept(keeping)
        source = before.kept(Keeping.FOLDER if target.private else Keeping.PRIVATE)
        has_journal = source.has_journal()
        # Release 0.2.0 left the earlier journal in the folder of a project that was made private.
        is_left_over = target.private and has_journal and not is_tracked(source.journal)
        is_moving = source.private == before.private or is_left_over
        if is_moving:
            _copy_journal(source, target)
            _copy_records(source, target)
        workspaces.set_keeping(target, keeping)
        if keeping is Keeping.FOLDER:
            exclude(target)
        elif is_moving or keeping is Keeping.SHARED:
            remove_rules(target)
        if is_moving:
            _delete(source)
    return source if is_moving and has_journal else None


def _copy_journal(source: Workspace, target: Workspace) -> None:
    """Copy it byte for byte, or add to a journal that is already there the lines which that one lacks."""
    if not source.has_journal():
        return
    with locked_journal(source, os.O_RDONLY) as old, open_for_append(target) as new:
        if not new.size():
            new.write(Append(0, old.read_at(0, old.size())))
            return
        there, lacking = Counter(JournalReader(target.journal).lines()), list[str]()
        for line in JournalReader(source.journal).lines():
            there[line] -= 1
            if there[line] < 0:
                lacking.append(line)
        if lacking:
            new.append_lines(lacking)


def _copy_records(source: Workspace, target: Workspace) -> None:
    """Carry over the last sample, and the copies from which Undo and Restore work."""
    old, new = read_last_sample(source), read_last_sample(target)
    if old.content and old.sampled_at and old.sampled_at > (new.sampled_at or 0):
        with suppress(OSError, TidelampError):  # the next pulse makes a new one
            write_sample(target, old.content)
    copies = {copy.name: copy for each in (target, source) for copy in load_copies(each)}
    if copies:
        save_copies(target, list(copies.values()))


def _delete(source: Workspace) -> None:
    """Delete the old files, and their folders if nothing else is in them."""
    source.copies_file.unlink(missing_ok=True)
    own = ((source.journal, source.has_journal()), (source.last_sample, read_last_sample(source).sampled_at))
    for file, is_there in own:
        if is_there:
            file.unlink()
            with suppress(OSError):
                file.parent.rmdir()
    if source.private:
        with suppress(OSError):
            source.journal.parents[1].rmdir()
