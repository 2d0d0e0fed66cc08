"""What stands for a pulse in a list: its note, or else the commit that came just before it."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from ...errors import TidelampError
from ...git.work import NEAR_SECONDS, Checkout, OwnCommit, commit_before
from ..workspaces.workspace import Workspace
from .entries import Pulse


def note_or_commit(pulse: Pulse, commits: Sequence[OwnCommit]) -> str:
    commit = None if pulse.note else commit_before(commits, pulse.time)
    return f"after “{commit.subject}”" if commit else pulse.note


def describer(workspace: Workspace) -> Callable[[Pulse], str]:
    """For pulses that come oldest first. Git is asked once, when the first without a note does."""
    commits: list[OwnCommit] | None = None

    def describe(pulse: Pulse) -> str:
        nonlocal commits
        if commits is None and not pulse.note:
            commits = _own_commits(workspace, pulse.time - NEAR_SECONDS)
        return note_or_commit(pulse, commits or ())

    return describe


def _own_commits(workspace: Workspace, since: float) -> list[OwnCommit]:
    with suppress(TidelampError, OSError):
        if (
            not workspace.is_default
            and workspace.is_available()
            and (checkout := Checkout.at(workspace.path))
        ):
            return checkout.own_commits(since)
    return []
