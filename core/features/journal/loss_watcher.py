"""Telling the menu of each loss once, at the cost of two `stat` calls a workspace while nothing changes."""

from contextlib import suppress
from pathlib import Path

from ...errors import TidelampError
from ...git.files import find_git_folder
from ...git.refs import head_path
from ...system.files import write_atomically
from ...system.folders import Folders, make_private_folder
from ...system.stalls import mount_responds, unless_stalled
from ..workspaces.plain_files import fingerprint
from ..workspaces.workspace import Workspace
from .bookmark import Bookmark, RewrittenError, end_of
from .copies import PulseCopy, copies_file, load_copies
from .journal import JournalReader
from .losses import lost_among
from .matching import match_copies
from .pulse_queue import PulseQueue


class LossWatcher:
    """A loss shows until it is settled or this watcher ends. If it `remembers`, no later one shows it."""

    def __init__(self, folders: Folders, workspace: Workspace, *, remembers: bool) -> None:
        self._queue = PulseQueue(folders)
        self._workspace = workspace
        self._copies_file = copies_file(self._queue, workspace)
        self._remembers = remembers
        self._fingerprints: object = None
        self._shown: tuple[PulseCopy, ...] = ()
        self._git_head: Path | None = None  # watched while a loss shows, for git moves it after the journal
        # While nothing is lost: the copies that were accounted for, and where the journal then ended.
        self._names: set[str] = set()
        self._end: Bookmark | None = None

    def poll(self, now: float) -> tuple[PulseCopy, ...]:
        workspace = self._workspace
        if not mount_responds(workspace.journal):  # the view may be older than the stall
            return ()
        files = (workspace.journal, self._copies_file, self._git_head)
        fingerprints = [file and fingerprint(file) for file in files]
        if fingerprints != self._fingerprints:
            self._fingerprints, self._git_head = fingerprints, None
            with suppress(OSError, TidelampError):
                self._shown = self._to_mention(self._lost(now))
                if self._shown and not workspace.private and (folder := find_git_folder(str(workspace.path))):
                    self._git_head = Path(head_path(folder))
        return self._shown if any(copy.is_recent(now) for copy in self._shown) else ()

    def _lost(self, now: float) -> list[PulseCopy]:
        workspace = self._workspace
        journal, copies = workspace.journal, load_copies(self._queue, workspace)
        logged = {copy.name: copy for copy in copies if not copy.undone}
        new = [copy for name, copy in logged.items() if name not in self._names]
        end, is_sound = unless_stalled(
            journal, lambda: (end_of(journal), _were_added(new, journal, self._end))
        )
        self._end = None
        lost = [] if is_sound else [copy for copy in lost_among(copies, workspace, now) if not copy.left_out]
        if not lost:
            self._names, self._end = set(logged), end
        return lost

    def _to_mention(self, lost: list[PulseCopy]) -> tuple[PulseCopy, ...]:
        file = self._copies_file.with_suffix(".mentioned")
        mentioned: list[str] = []
        with suppress(OSError):
            mentioned = file.read_text("ascii", "replace").split()
        if self._remembers and (names := [copy.name for copy in lost]) != mentioned:
            with suppress(OSError):
                make_private_folder(file.parent)
                write_atomically(file, "\n".join(names).encode())
        past = set(mentioned).difference(copy.name for copy in self._shown)
        return tuple(copy for copy in lost if copy.name not in past)


def _were_added(new: list[PulseCopy], journal: Path, since: Bookmark | None) -> bool:
    """Lines that were only added lose no pulse, so just the new copies are looked for, among those."""
    with suppress(RewrittenError):
        if since:
            return len(match_copies(new, JournalReader(journal, since).entries(), ())) == len(new)
    return False
