"""What stands for a pulse in a list: its note, or else the commit that came just before it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache

from ...errors import TidelampError
from ...git.work import NEAR_SECONDS, Checkout, OwnCommit, commit_before
from ..workspaces.workspace import Workspace
from .entries import Pulse


def note_or_commit(pulse: Pulse, commits: Sequence[OwnCommit]) -> str:
    commit = None if pulse.note else commit_before(commits, pulse.time)
    return f"after “{commit.subject}”" if commit else pulse.note


def describer(workspace: Workspace) -> Callable[[Pulse], str]:
    """For pulses that come oldest first. Git is asked once, when the first without a note does."""
    earliest: list[float] = []

    @cache
    def commits() -> list[OwnCommit]:
        with suppress(TidelampError, OSError):
            if (
                not workspace.is_default
                and workspace.is_available()
                and (checkout := Checkout.at(workspace.path))
            ):
                return checkout.own_commits(earliest[0] - NEAR_SECONDS)
        return []

    def describe(pulse: Pulse) -> str:
        if pulse.note:
            return pulse.note
        earliest[:] = earliest or [pulse.time]
        return note_or_commit(pulse, commits())

    return describe
