"""Agents' runs in words."""

from collections.abc import Iterator, Sequence

from ...engine.menu import NAME_LENGTH, Item, joined
from ...engine.snapshot import Snapshot
from ...text import count_of, one_line
from ...times import span_in_words
from .runs import Run, RunState
from .state import AgentsState

_BRIEF_NAME_LENGTH = 24
_DOING = {
    RunState.WAITING: "is waiting for you",
    RunState.INTERRUPTED: "was interrupted",
    RunState.WORKING: "is working",
    RunState.IDLE: "is idle",
}


def headline(snapshot: Snapshot) -> str:
    """The most urgent run, and how many others are busy. Empty if none is."""
    busy = [run for run in snapshot.of(AgentsState).runs if run.state is not RunState.IDLE]
    return joined(_line(busy[0], snapshot.now), f"{len(busy) - 1} more" if busy[1:] else None) if busy else ""


def details(snapshot: Snapshot) -> Iterator[Item]:
    for n, run in enumerate(snapshot.of(AgentsState).runs):
        context = None if run.context_used is None else f"context {run.context_used:.0%} used"
        limit = None if run.rate_limit_used is None else f"rate limit {run.rate_limit_used:.0%} used"
        yield Item(f"run {n}", joined(_line(run, snapshot.now), context, limit))


def brief(runs: Sequence[Run]) -> str | None:
    """The most urgent run comes first; others in the same state are counted with it."""
    if not runs or runs[0].state is RunState.IDLE:
        return None
    states = ["stuck" if run.stuck else run.state for run in runs]
    if (alike := states.count(states[0])) > 1:
        return f"{count_of(alike, 'agent')} {states[0]}"
    title, project = (one_line(name, _BRIEF_NAME_LENGTH) for name in (runs[0].title, runs[0].project))
    return f"{title} {states[0]}" + (f" in {project}" if project else "")


def _line(run: Run, now: float) -> str:
    place = f" in {one_line(run.project, NAME_LENGTH)}" if run.project else ""
    title, span = one_line(run.title, NAME_LENGTH), span_in_words(now - run.since)
    if run.stuck and not run.needs_approval:
        return f"{title} seems stuck{place}: {one_line(run.stuck, 80)}"
    return f"{title} {_DOING[run.state]}{place} ({span})"
