"""Telling the menu of each loss once, at the cost of two `stat` calls a workspace while nothing changes."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...errors import TidelampError
from ...files import write_atomically
from ...folders import Folders, make_private_folder
from ...git.files import find_git_folder
from ...git.refs import head_path
from ...stalls import answers, unless_stalled
from ..workspaces.plain_files import fingerprint
from ..workspaces.workspace import Workspace
from .bookmark import Bookmark, RewrittenError, end_of
from .copies import PulseCopy, copies_file, load_copies
from .journal import JournalReader
from .losses import lost_among
from .matching import match_copies
from .pulse_queue import PulseQueue
from .views import WorkspaceView


class Loss(NamedTuple):
    workspace: Workspace
    copies: tuple[PulseCopy, ...]


class _Look:
    """What is remembered of one journal from poll to poll."""

    fingerprints: object = None
    shown: tuple[PulseCopy, ...] = ()
    git_head: Path | None = None  # watched too while a loss shows, for git moves it after the journal
    # While nothing is lost: the copies that were accounted for, and where the journal then ended.
    names: Collection[str] = ()
    end: Bookmark | None = None


class LossWatcher:
    """A loss shows until it is settled or this watcher ends. If it `remembers`, no later one shows it."""

    def __init__(self, folders: Folders, *, remembers: bool) -> None:
        self._queue = PulseQueue(folders)
        self._remembers = remembers
        self._looks = defaultdict[Workspace, _Look](_Look)

    def poll(self, views: Iterable[WorkspaceView], now: float) -> tuple[Loss, ...]:
        in_reach = [view.workspace for view in views if view.available or view.workspace.private]
        losses = (Loss(workspace, self._shown(workspace, now)) for workspace in in_reach)
        return tuple(loss for loss in losses if loss.copies)

    def _shown(self, workspace: Workspace, now: float) -> tuple[PulseCopy, ...]:
        if not answers(workspace.journal):  # the view may be older than the stall
            return ()
        look = self._looks[workspace]
        files = (workspace.journal, copies_file(self._queue, workspace), look.git_head)
        fingerprints = [file and fingerprint(file) for file in files]
        if fingerprints != look.fingerprints:
            look.fingerprints, look.git_head = fingerprints, None
            with suppress(OSError, TidelampError):
                look.shown = self._to_mention(workspace, self._lost(workspace, look, now), look.shown)
                if look.shown and not workspace.private and (folder := find_git_folder(str(workspace.path))):
                    look.git_head = Path(head_path(folder))
        return tuple(copy for copy in look.shown if copy.is_recent(now))

    def _lost(self, workspace: Workspace, look: _Look, now: float) -> list[PulseCopy]:
        journal, copies = workspace.journal, load_copies(self._queue, workspace)
        logged = {copy.name: copy for copy in copies if not copy.undone}
        new = [copy for name, copy in logged.items() if name not in look.names]
        end, is_sound = unless_stalled(
            journal, lambda: (end_of(journal), _were_added(new, journal, look.end))
        )
        look.end = None
        lost = [] if is_sound else [copy for copy in lost_among(copies, workspace, now) if not copy.left_out]
        if not lost:
            look.names, look.end = set(logged), end
        return lost

    def _to_mention(
        self, workspace: Workspace, lost: list[PulseCopy], shown: tuple[PulseCopy, ...]
    ) -> tuple[PulseCopy, ...]:
        file = copies_file(self._queue, workspace).with_suffix(".mentioned")
        mentioned: list[str] = []
        with suppress(OSError):
            mentioned = file.read_text("ascii", "replace").split()
        if self._remembers and (names := [copy.name for copy in lost]) != mentioned:
            with suppress(OSError):
                make_private_folder(file.parent)
                write_atomically(file, "\n".join(names).encode())
        past = set(mentioned).difference(copy.name for copy in shown)
        return tuple(copy for copy in lost if copy.name not in past)


def _were_added(new: list[PulseCopy], journal: Path, since: Bookmark | None) -> bool:
    """Lines that were only added lose no pulse, so just the new copies are looked for, among those."""
    with suppress(RewrittenError):
        if since:
            return len(match_copies(new, JournalReader(journal, since).entries(), ())) == len(new)
    return False
