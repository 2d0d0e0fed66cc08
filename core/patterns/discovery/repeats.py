"""Groups windows of one shape, and ranks the groups by the lines that one helper would save."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple

from .shapes import Shapes
from .windows import Window

MIN_LINES = 4
MIN_SAVED = 3  # lines, for a part of a function to be worth a new name
MAX_HOLES = 3
MAX_PARAMETERS = 6
MAX_OUTPUTS = 3
MAX_STATEMENTS = 24  # side by side; what they nest is not counted
_OPEN_GROUPS = 8  # that a window is tried against, which keeps the cost linear


class Repeat(NamedTuple):
    windows: list[Window]

    @property
    def lines(self) -> int:
        return min(window.lines for window in self.windows)

    @property
    def most_saved(self) -> int:
        """Each place shrinks to a call; the helper keeps one copy and adds a line of its own."""
        return len(self.windows) * (self.lines - 1) - self.lines - 1

    @property
    def lines_saved(self) -> int:
        """A hole's text, such as a long message, moves to the call and takes its lines along."""
        holes = self.holes()
        moved = [sum(window.fillings[gap].count("\n") for gap in holes) for window in self.windows]
        return self.most_saved - sum(moved) + min(moved)

    def holes(self) -> list[int]:
        """The first gap of each hole. Gaps that always change together are one hole."""
        columns = zip(*(window.canonical() for window in self.windows), strict=True)
        firsts: dict[tuple[str, ...], int] = {}
        for gap, column in enumerate(columns):
            if len(set(column)) > 1:
                firsts.setdefault(column, gap)
        return list(firsts.values())


def find_repeats(files: Iterable[Shapes]) -> Iterator[Repeat]:
    """The best first. No line is counted twice."""
    order = count()
    # Each enters with the most it could save, and goes back in line if that turns out to be less.
    queue = [(-repeat.most_saved, next(order), repeat) for repeat in _candidates(files)]
    heapq.heapify(queue)
    taken: dict[str, set[int]] = defaultdict(set)
    while queue and queue[0][0] < 0:
        promised, _, candidate = heapq.heappop(queue)
        free = (
            each for each in candidate.windows if taken[each.run.file.path].isdisjoint(_line_numbers(each))
        )
        repeat = Repeat([window for window in free if not window.jumps_out()])
        if len(repeat.windows) < 2:
            continue
        if (saved := repeat.lines_saved) < -promised:
            heapq.heappush(queue, (-saved, next(order), repeat))
        elif _suits_a_helper(repeat):
            for window in repeat.windows:
                taken[window.run.file.path].update(_line_numbers(window))
            yield repeat


def _line_numbers(window: Window) -> range:
    return range(window.first.line, window.last.last_line + 1)


def _suits_a_helper(repeat: Repeat) -> bool:
    sample = repeat.windows[0]
    if repeat.lines_saved < MIN_SAVED and not all(window.is_whole_function for window in repeat.windows):
        return False
    return (
        len(sample.inputs()) + len(repeat.holes()) <= MAX_PARAMETERS and len(sample.outputs()) <= MAX_OUTPUTS
    )


def _candidates(files: Iterable[Shapes]) -> Iterator[Repeat]:
    """Windows grow by one statement at a time, for as long as another window has the same shape."""
    empty = (Window(run, at, at) for file in files for run in file.runs for at in range(len(run.statements)))
    pending = _grown(empty)
    while pending:
        alike = pending.pop()
        long_enough = [window for window in alike if window.lines >= MIN_LINES]
        if len(long_enough) > 1:
            if alike[0].is_table():
                if alike[0].end - alike[0].start >= MIN_LINES:
                    continue
            elif groups := _with_few_holes(_apart(long_enough)):
                yield from map(Repeat, groups)
            else:
                continue
        if alike[0].end - alike[0].start < MAX_STATEMENTS:
            pending += _grown(alike)


def _grown(windows: Iterable[Window]) -> list[list[Window]]:
    by_shape: dict[bytes, list[Window]] = defaultdict(list)
    for run, start, end in windows:
        if end < len(run.statements):
            by_shape[run.statements[end].shape].append(Window(run, start, end + 1))
    return [alike for alike in by_shape.values() if len(alike) > 1]


def _apart(windows: list[Window]) -> list[Window]:
    """Without those that overlap the one before, as in a block that repeats itself."""
    kept = windows[:1]
    for window in windows[1:]:
        if window.run is not kept[-1].run or window.start >= kept[-1].end:
            kept.append(window)
    return kept


class _Group:
    def __init__(self, window: Window, fillings: tuple[str, ...]) -> None:
        self.windows = [window]
        self._fillings = fillings
        self._hole_at = [0] * len(fillings)  # for each gap, its hole's number, or 0 if all agree

    def admit(self, window: Window, fillings: tuple[str, ...]) -> bool:
        holes: dict[tuple[int, str, str], int] = {}
        hole_at = [
            holes.setdefault((hole, ours, theirs), len(holes) + 1) if hole or ours != theirs else 0
            for hole, ours, theirs in zip(self._hole_at, self._fillings, fillings, strict=True)
        ]
        # A variable on one side only, or two that swap roles, is different logic and no hole.
        if len(holes) > MAX_HOLES or any(
            ours != theirs and "#" in (ours[0], theirs[0]) for _, ours, theirs in holes
        ):
            return False
        self._hole_at = hole_at
        self.windows.append(window)
        return True


def _with_few_holes(windows: list[Window]) -> list[list[Window]]:
    groups: list[_Group] = []
    # Sorted, so that the most similar are neighbours.
    for fillings, window in sorted(
        ((window.canonical(), window) for window in windows), key=lambda pair: pair[0]
    ):
        if not any(group.admit(window, fillings) for group in reversed(groups[-_OPEN_GROUPS:])):
            groups.append(_Group(window, fillings))
    return [group.windows for group in groups if len(group.windows) > 1]
