"""Groups windows of one shape, and ranks the groups by the lines that one helper would save."""

import heapq
import re
from bisect import insort
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import count
from operator import itemgetter
from typing import NamedTuple

from ..file_kinds import is_showpiece
from ..variables import interface_of
from .shapes import Block, Shapes
from .windows import Window

MIN_LINES = 4
MIN_SAVED = 3  # lines, for a part of a function to be worth a new name
MAX_HOLES = 3
MAX_PARAMETERS = 6
MAX_OUTPUTS = 3
MAX_STATEMENTS = 24  # side by side; what they nest is not counted
_FOLLOWED_PLACES = 12  # whose variables are followed for the helper's signature
_SHOWPIECE_SHARE = 0.01  # of the lines saved there that count for the rank
_OPEN_GROUPS = 8  # that a window is tried against, which keeps the cost linear


class Repeat:
    """Windows of one shape that differ in a few holes. Gaps that always change together are one hole."""

    def __init__(self, window: Window, *others: Window) -> None:
        self.windows = [window]  # in the order of the files
        self._fillings = window.canonical()
        self.hole_at = [0] * len(self._fillings)  # for each gap, its hole's number, or 0 if all agree
        for other in others:
            self.admit(other, other.canonical())

    def admit(self, window: Window, fillings: tuple[str, ...]) -> bool:
        holes: dict[tuple[int, str, str], int] = {}
        hole_at = [
            holes.setdefault((hole, ours, theirs), len(holes) + 1) if hole or ours != theirs else 0
            for hole, ours, theirs in zip(self.hole_at, self._fillings, fillings, strict=True)
        ]
        # A variable on one side only, or two that swap roles, is different logic and no hole.
        if len(holes) > MAX_HOLES or any(
            ours != theirs and "#" in (ours[0], theirs[0]) for _, ours, theirs in holes
        ):
            return False
        self.hole_at = hole_at
        insort(self.windows, window, key=_place)
        return True

    @property
    def holes(self) -> list[int]:
        """The first gap of each hole."""
        return [self.hole_at.index(hole + 1) for hole in range(max(self.hole_at, default=0))]

    @property
    def lines(self) -> int:
        return min(window.lines for window in self.windows)

    @property
    def lines_saved(self) -> int:
        """A hole's text, such as a long message, moves to the call and takes its lines along."""
        holes = self.holes
        moved = [sum(window.fillings[gap].count("\n") for gap in holes) for window in self.windows]
        return _saving(len(self.windows), self.lines) - sum(moved) + min(moved)

    @property
    def worth(self) -> float:
        """Examples and benchmarks repeat themselves on purpose, so that each can be read alone."""
        main = [window for window in self.windows if not is_showpiece(window.run.file.path)]
        saved, in_main = self.lines_saved, max(0, Repeat(*main).lines_saved) if main else 0
        return min(saved, in_main + _SHOWPIECE_SHARE * (saved - in_main))

    @cached_property
    def inputs_and_outputs(self) -> tuple[list[str], list[str]]:
        """What any of the places needs, by the names that it has at the first."""
        inputs, outputs = list[str](), list[str]()
        for window in self.windows[:_FOLLOWED_PLACES]:
            if nodes := window.nodes():
                interface = interface_of(nodes, window.run.file.language)
                names = dict(zip(window.fillings, self.windows[0].fillings, strict=True))
                # A string that differs from place to place is worked out at the call, with its variables.
                shared = (text for text, hole in zip(window.fillings, self.hole_at, strict=True) if not hole)
                spelled = {*names, *window.tokens, *re.findall(r"\w+", " ".join(shared))}
                inputs += [names.get(name, name) for name in interface.inputs if name in spelled]
                outputs += [names.get(name, name) for name in interface.outputs]
        inputs.sort(key=lambda name: name not in ("self", "this"))
        return list(dict.fromkeys(inputs)), list(dict.fromkeys(outputs))


class _Alike(NamedTuple):
    """Windows of one shape, whose names and literals have not been compared yet."""

    starts: list[tuple[Block, int]]
    length: int

    def windows(self) -> Iterator[Window]:
        return (Window(run, start, start + self.length) for run, start in self.starts)

    def most_saved(self) -> int:
        longest = max(window.lines for window in self.windows())
        return _saving(len(self.starts), longest) if longest >= MIN_LINES else 0


def _saving(places: int, lines: int) -> int:
    """Each place shrinks to a call; the helper keeps one copy and adds a line of its own."""
    return places * (lines - 1) - lines - 1


def find_repeats(files: Iterable[Shapes]) -> Iterator[Repeat]:
    """The best first. No line is counted twice.

    A shape waits in line with the most that it could save. Only at the front are its windows compared,
    which for most shapes never happens, because a better one has taken their lines.
    """
    order = count()
    queue: list[tuple[float, int, _Alike | Repeat]] = [
        (-saved, next(order), alike)
        for alike in _shapes_that_recur(files)
        if (saved := alike.most_saved()) > 0
    ]
    heapq.heapify(queue)
    taken: dict[str, set[int]] = defaultdict(set)
    while queue:
        *_, candidate = heapq.heappop(queue)
        windows = candidate.windows if isinstance(candidate, Repeat) else candidate.windows()
        free = [each for each in windows if taken[each.run.file.path].isdisjoint(_line_numbers(each))]
        if isinstance(candidate, _Alike) or len(free) < len(candidate.windows):
            for repeat in _repeats_among(free):
                if (saved := repeat.worth) > 0:
                    heapq.heappush(queue, (-saved, next(order), repeat))
        elif _suits_a_helper(candidate):
            for window in free:
                taken[window.run.file.path].update(_line_numbers(window))
            yield candidate


def _line_numbers(window: Window) -> range:
    return range(window.first.line, window.last.last_line + 1)


def _suits_a_helper(repeat: Repeat) -> bool:
    if repeat.lines_saved < MIN_SAVED and not all(window.is_whole_function for window in repeat.windows):
        return False
    inputs, outputs = repeat.inputs_and_outputs
    return len(inputs) + len(repeat.holes) <= MAX_PARAMETERS and len(outputs) <= MAX_OUTPUTS


def _shapes_that_recur(files: Iterable[Shapes]) -> Iterator[_Alike]:
    """Windows grow by one statement at a time, for as long as another window has the same shape."""
    pending = [
        _Alike([(run, at) for file in files for run in file.runs for at in range(len(run.statements))], 0)
    ]
    while pending:
        starts, length = pending.pop()
        by_shape: dict[bytes, list[tuple[Block, int]]] = defaultdict(list)
        for place in starts:
            run, start = place
            if start + length < len(run.statements):
                by_shape[run.statements[start + length].shape].append(place)
        for same in by_shape.values():
            if len(same) > 1:
                grown = _Alike(starts if len(same) == len(starts) else same, length + 1)
                yield grown
                if grown.length < MAX_STATEMENTS:
                    pending.append(grown)


def _repeats_among(windows: list[Window]) -> list[Repeat]:
    if len(windows) < 2 or windows[0].is_table():
        return []
    usable = [window for window in windows if window.lines >= MIN_LINES and not window.jumps_out()]
    repeats: list[Repeat] = []
    # Sorted, so that the most similar are neighbours.
    for fillings, window in sorted(((each.canonical(), each) for each in _apart(usable)), key=itemgetter(0)):
        if not any(repeat.admit(window, fillings) for repeat in reversed(repeats[-_OPEN_GROUPS:])):
            repeats.append(Repeat(window))
    return [repeat for repeat in repeats if len(repeat.windows) > 1]


def _apart(windows: list[Window]) -> list[Window]:
    """Without those that overlap the one before, as in a block that repeats itself."""
    kept: list[Window] = []
    for window in sorted(windows, key=_place):
        if not kept or window.run is not kept[-1].run or window.start >= kept[-1].end:
            kept.append(window)
    return kept


def _place(window: Window) -> tuple[str, int]:
    return window.run.file.path, window.first.line
