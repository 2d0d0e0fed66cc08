"""Logged pulses that are no longer in their journal: finding them, and putting them back if asked."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path

from ...errors import TidelampError
from ...formats.text import count_of
from ...git.files import find_git_folder
from ...system.folders import Folders
from ...system.stalls import unless_stalled
from ..workspaces.workspace import Workspace
from .branches import committed_journals
from .copies import PulseCopy, load_copies, save_copies
from .journal import JournalReader
from .journal_edits import append_lines, open_for_append
from .matching import match_copies
from .pulse_queue import LOCK_SECONDS, PulseQueue
from .shared_marks import mark_of, read_marks


def lost_pulses(folders: Folders, workspace: Workspace, now: float) -> list[PulseCopy]:
    return lost_among(load_copies(PulseQueue(folders), workspace), workspace, now)


def lost_among(copies: list[PulseCopy], workspace: Workspace, now: float) -> list[PulseCopy]:
    """In the order of logging. A journal that cannot be read just now raises, for that is no loss."""
    workspace.require_reach()
    return unless_stalled(workspace.journal, lambda: _missing(copies, workspace, now))


def _missing(copies: list[PulseCopy], workspace: Workspace, now: float) -> list[PulseCopy]:
    logged = [copy for copy in copies if not copy.undone]
    if not logged:
        return []
    marks = set(read_marks(workspace, "logged"))
    missing = _absent(logged, workspace.journal, marks)
    # Old lines that go by themselves were tidied away. If all up to a recent one went, the file was wiped.
    recent = [copy for copy in missing if copy.is_recent(now)]
    was_wiped = missing == logged[: len(missing)] and (recent or not workspace.journal.exists())
    missing = missing if was_wiped else recent
    missing = _not_undone_elsewhere(workspace, missing, copies)
    missing = _not_reformatted(workspace, missing)
    if missing and not workspace.private and find_git_folder(str(workspace.path)):
        return _on_no_other_branch(workspace, missing, logged, marks)
    return missing


def _absent(copies: list[PulseCopy], journal: Path, marks: set[bytes]) -> list[PulseCopy]:
    present = match_copies(copies, JournalReader(journal).entries(), marks)
    return [copy for copy in copies if copy.name not in present]


def _not_undone_elsewhere(
    workspace: Workspace, missing: list[PulseCopy], copies: list[PulseCopy]
) -> list[PulseCopy]:
    undone = Counter(read_marks(workspace, "undone"))
    undone.subtract(mark_of(copy.pulse) for copy in copies if copy.undone)
    remaining: list[PulseCopy] = []
    for copy in missing:
        undone[mark := mark_of(copy.pulse)] -= 1
        if undone[mark] < 0:
            remaining.append(copy)
    return remaining


def _not_reformatted(workspace: Workspace, missing: list[PulseCopy]) -> list[PulseCopy]:
    """A pulse that the user made a list item or a table's row is still there."""
    if not missing:
        return []
    by_stamp: dict[str, list[PulseCopy]] = {}
    for copy in missing:
        by_stamp.setdefault(copy.line.split()[1], []).append(copy)
    found = {
        copy.name
        for stamp, rest in JournalReader(workspace.journal).times_in_other_text()
        for copy in by_stamp.get(stamp, ())
        if copy.pulse.note in rest
    }
    return [copy for copy in missing if copy.name not in found]


def _on_no_other_branch(
    workspace: Workspace, missing: list[PulseCopy], logged: list[PulseCopy], marks: set[bytes]
) -> list[PulseCopy]:
    lost, undecided = set(missing), set(missing)
    for journal, is_checked_out in committed_journals(workspace):
        committed = undecided.difference(_absent(logged, journal, marks))
        undecided -= committed
        if not is_checked_out:
            lost -= committed
        if not undecided:
            break
    return [copy for copy in missing if copy in lost]


def loss_problem(folders: Folders, workspace: Workspace, now: float) -> str | None:
    """What `log` and `doctor` say. Why a journal cannot be read is for others to tell."""
    import shlex

    try:
        count = sum(not copy.left_out for copy in lost_pulses(folders, workspace, now))
    except (OSError, TidelampError):
        return None
    if not count:
        return None
    verb, them = ("is", "it") if count == 1 else ("are", "them")
    restore = f"tidelamp pulse --restore --workspace {shlex.quote(str(workspace.path))}"
    return (
        f"{count_of(count, 'pulse')} {verb} no longer in {workspace.journal}; "
        f"`tidelamp log --lost` lists {them}, and `{restore}` puts {them} back"
    )


def restore_pulses(
    folders: Folders, workspace: Workspace, now: float, names: Collection[str] | None = None
) -> list[PulseCopy]:
    """Append the lost pulses, or those of them that are named, and return them."""
    workspace.require_reach()
    queue = PulseQueue(folders)
    with queue.locked(workspace, LOCK_SECONDS):
        lost = [copy for copy in lost_pulses(folders, workspace, now) if names is None or copy.name in names]
        if lost:
            with open_for_append(workspace, LOCK_SECONDS) as journal:
                append_lines(workspace, journal, [copy.line for copy in lost])
            if left_out := {copy.name for copy in lost if copy.left_out}:
                _set_left_out(queue, workspace, left_out, left_out=False)
    return lost


def leave_out(folders: Folders, workspace: Workspace, names: Collection[str]) -> None:
    """Stop reporting these losses. They can still be listed and restored."""
    queue = PulseQueue(folders)
    with queue.locked(workspace, LOCK_SECONDS):
        _set_left_out(queue, workspace, names, left_out=True)


def _set_left_out(queue: PulseQueue, workspace: Workspace, names: Collection[str], *, left_out: bool) -> None:
    copies = load_copies(queue, workspace)
    save_copies(queue, workspace, [c._replace(left_out=left_out) if c.name in names else c for c in copies])
