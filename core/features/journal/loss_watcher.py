"""Telling the menu of each loss once, at the cost of two `stat` calls a workspace while nothing changes."""

from collections.abc import Iterable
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
from .losses import lost_pulses
from .matching import match_copies
from .pulse_queue import PulseQueue
from .views import WorkspaceView


class Loss(NamedTuple):
    workspace: Workspace
    copies: tuple[PulseCopy, ...]


class _NoLoss(NamedTuple):
    """The copies that were all accounted for, and where the journal then ended."""

    names: frozenset[str]
    bookmark: Bookmark | None

    def still_holds(self, journal: Path, copies: list[PulseCopy]) -> bool:
        """Lines that were only added lose no pulse, so just the new copies are looked for, among those."""
        new = [copy for copy in copies if copy.name not in self.names]
        with suppress(RewrittenError):
            if self.bookmark:
                return len(match_copies(new, JournalReader(journal, self.bookmark).entries(), ())) == len(new)
        return False


class _Look(NamedTuple):
    fingerprints: object = None
    shown: tuple[PulseCopy, ...] = ()
    git_head: Path | None = None  # watched too while a loss shows, for git moves it after the journal


class LossWatcher:
    """A loss shows until it is settled or this watcher ends. If it `remembers`, no later one shows it."""

    def __init__(self, folders: Folders, *, remembers: bool) -> None:
        self._folders = folders
        self._queue = PulseQueue(folders)
        self._remembers = remembers
        self._looks: dict[Workspace, _Look] = {}
        self._sound: dict[Workspace, _NoLoss] = {}

    def poll(self, views: Iterable[WorkspaceView], now: float) -> tuple[Loss, ...]:
        in_reach = [view.workspace for view in views if view.available or view.workspace.private]
        losses = (Loss(workspace, self._shown(workspace, now)) for workspace in in_reach)
        return tuple(loss for loss in losses if loss.copies)

    def _shown(self, workspace: Workspace, now: float) -> tuple[PulseCopy, ...]:
        if not answers(workspace.journal):  # the view may be older than the stall
            return ()
        look = self._looks.get(workspace, _Look())
        files = (workspace.journal, copies_file(self._queue, workspace), look.git_head)
        fingerprints = [file and fingerprint(file) for file in files]
        if fingerprints != look.fingerprints:
            shown, git_folder = look.shown, None
            with suppress(OSError, TidelampError):
                shown = self._to_mention(workspace, shown, now)
                if shown and not workspace.private:
                    git_folder = find_git_folder(str(workspace.path))
            look = _Look(fingerprints, shown, Path(head_path(git_folder)) if git_folder else None)
            self._looks[workspace] = look
        return tuple(copy for copy in look.shown if copy.is_recent(now))

    def _lost(self, workspace: Workspace, now: float) -> list[PulseCopy]:
        copies = [copy for copy in load_copies(self._queue, workspace) if not copy.undone]
        journal, before = workspace.journal, self._sound.pop(workspace, _NoLoss(frozenset(), None))
        end, is_sound = unless_stalled(
            journal, lambda: (end_of(journal), before.still_holds(journal, copies))
        )
        lost = [] if is_sound else [c for c in lost_pulses(self._folders, workspace, now) if not c.left_out]
        if not lost:
            self._sound[workspace] = _NoLoss(frozenset(copy.name for copy in copies), end)
        return lost

    def _to_mention(
        self, workspace: Workspace, shown: tuple[PulseCopy, ...], now: float
    ) -> tuple[PulseCopy, ...]:
        lost = self._lost(workspace, now)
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
