"""Lists a project's pulses, and finds the words that stand for each one in a list."""

import sqlite3
import time
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from itertools import chain, islice
from operator import attrgetter

from ...errors import TidelampError, describe
from ...formats.times import DAY, local_day, start_of_day
from ...git.work import Checkout, Commit
from ..workspaces.git_sharing import hide_journal
from ..workspaces.workspace import Workspace
from .entries import JournalReader, Pulse
from .pulse_queue import unreadable_files, waiting_for, waiting_problem
from .pulses import flush_queue

NEAR_SECONDS = 7 * DAY  # an older commit says nothing about a pulse


def find_pulses(
    workspace: Workspace, now: float, since: float, wanted: Callable[[Pulse], bool] | None = None
) -> tuple[Iterator[Pulse], list[str]]:
    """Return the `wanted` pulses from `since` on, oldest first and with the kept ones, and any problems."""
    flush_queue(workspace.folders)
    hide_journal(workspace)
    reader = JournalReader(workspace.journal, now)
    waiting = [each.as_pulse() for each in waiting_for(workspace)]
    problems = [f"cannot read the kept pulse in {path}" for path in unreadable_files(workspace.folders)]

    def in_journal() -> Iterator[Pulse]:
        try:
            workspace.require_reach()
            yield from reader.pulses(since)
        except (OSError, TidelampError) as error:
            if not waiting:
                raise
            problems.append(f"cannot read the journal: {describe(error)}")

    if waiting:
        problems.append(waiting_problem(workspace, len(waiting)))
    pulses = _oldest_first(
        filter(wanted, chain(in_journal(), (each for each in waiting if each.time >= since)))
    )
    first = list(islice(pulses, 1))  # this reads the journal, so the problems are known
    return chain(first, pulses), [*problems, *reader.problems()]


def _oldest_first(pulses: Iterable[Pulse]) -> Iterator[Pulse]:
    """Sort pulses by time in a temporary database, which SQLite moves to a private file if it grows large."""
    try:
        with closing(sqlite3.connect("")) as scratch:
            scratch.execute("CREATE TABLE pulses (time, label, strength, note)")
            scratch.executemany("INSERT INTO pulses VALUES (?, ?, ?, ?)", pulses)
            scratch.execute("CREATE INDEX by_time ON pulses (time)")
            yield from map(Pulse._make, scratch.execute("SELECT * FROM pulses ORDER BY time, rowid"))
    except sqlite3.Error as error:
        raise TidelampError(f"cannot sort so many pulses ({error}); make room, or use --since") from None


def pulses_of_day_as_text(workspace: Workspace, now: float) -> str:
    """Return the pulses of the local day of `now`, one a line, for pasting into a stand-up note."""
    day = local_day(now)
    pulses, _ = find_pulses(workspace, now, start_of_day(now), lambda pulse: local_day(pulse.time) == day)
    words = describer(workspace)
    return "".join(
        f"{time.strftime('%H:%M', time.localtime(pulse.time))}  {words(pulse) or 'no note'}\n"
        for pulse in pulses
    )


def subject_before(pulse: Pulse, commits: Sequence[Commit]) -> str | None:
    """Return the subject of the commit just before a pulse that has no note. `commits` are oldest first."""
    index = 0 if pulse.note else bisect_right(commits, pulse.time, key=attrgetter("time"))
    is_near = index and pulse.time - commits[index - 1].time < NEAR_SECONDS
    return commits[index - 1].subject if is_near else None


def note_or_commit(pulse: Pulse, commits: Sequence[Commit]) -> str:
    """Return the pulse's note, or else words about the commit that came just before it."""
    subject = subject_before(pulse, commits)
    return pulse.note if subject is None else f"after “{subject}”"


def describer(workspace: Workspace) -> Callable[[Pulse], str]:
    """Return `note_or_commit` for a project's pulses, oldest first. It asks git once, and only if it must."""
    commits: list[Commit] | None = None

    def words(pulse: Pulse) -> str:
        nonlocal commits
        if commits is None and not pulse.note:
            commits = []
            with suppress(TidelampError, OSError):
                has_folder = not workspace.is_default and workspace.is_available()
                if has_folder and (git := Checkout.at(workspace.path)):
                    commits = git.own_commits(pulse.time - NEAR_SECONDS)
        return note_or_commit(pulse, commits or ())

    return words
