"""What stands for a pulse in a list: its note, or else the commit that came just before it."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from contextlib import suppress
from operator import attrgetter

from ...errors import TidelampError
from ...formats.times import DAY
from ...git.work import Checkout, OwnCommit
from ..workspaces.workspace import Workspace
from .entries import Pulse

NEAR_SECONDS = 7 * DAY  # an older commit says nothing about a pulse


def subject_before(pulse: Pulse, commits: Sequence[OwnCommit]) -> str | None:
    """For a pulse without a note: that of the nearest of `commits`, which are oldest first."""
    index = 0 if pulse.note else bisect_right(commits, pulse.time, key=attrgetter("time"))
    return (
        commits[index - 1].subject if index and pulse.time - commits[index - 1].time < NEAR_SECONDS else None
    )


def note_or_commit(pulse: Pulse, commits: Sequence[OwnCommit]) -> str:
    subject = subject_before(pulse, commits)
    return pulse.note if subject is None else f"after “{subject}”"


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
