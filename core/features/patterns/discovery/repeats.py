"""Groups windows of one shape, and ranks the groups by the lines that one helper would save."""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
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
    def __init__(self, windows: list[Window]) -> None:
        self.windows = windows
        self._needs: tuple[list[str], list[str]] | None = None

    @property
    def lines(self) -> int:
        return min(window.lines for window in self.windows)

    @property
    def lines_saved(self) -> int:
        """A hole's text, such as a long message, moves to the call and takes its lines along."""
        holes = self.holes()
        moved = [sum(window.fillings[gap].count("\n") for gap in holes) for window in self.windows]
        return _saving(len(self.windows), self.lines) - sum(moved) + min(moved)

    @property
    def worth(self) -> float:
        """Examples and benchmarks repeat themselves on purpose, so that each can be read alone."""
        main = [window for window in self.windows if not is_showpiece(window.run.file.path)]
        saved, in_main = self.lines_saved, Repeat(main).lines_saved if len(main) > 1 else 0
        return min(saved, max(in_main, 0) + _SHOWPIECE_SHARE * (saved - max(in_main, 0)))

    @property
    def in_order(self) -> list[Window]:
        return sorted(self.windows, key=lambda window: (window.run.file.path, window.first.line))

    @property
    def sample(self) -> Window:
        return self.in_order[0]

    def holes(self) -> list[int]:
        """The first gap of each hole."""
        return [gaps[0] for gaps in self.holes_with_gaps()]

    def holes_with_gaps(self) -> list[list[int]]:
        """Gaps that always change together are one hole."""
        columns = zip(*(window.canonical() for window in self.windows), strict=True)
        gaps: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for gap, column in enumerate(columns):
            if len(set(column)) > 1:
                gaps[column].append(gap)
        return list(gaps.values())

    def inputs_and_outputs(self) -> tuple[list[str], list[str]]:
        """What any of the places needs, by the names that it has at the first."""
        if not self._needs:
            inputs, outputs, sample = list[str](), list[str](), self.sample
            for window in self.in_order[:_FOLLOWED_PLACES]:
                if nodes := window.nodes():
                    interface = interface_of(nodes, window.run.file.language)
                    names = dict(zip(window.fillings, sample.fillings, strict=True))
                    spelled = {*window.tokens, *re.findall(r"\w+", " ".join(self._shared_text(window)))}
                    inputs += [
                        names.get(name, name) for name in interface.inputs if name in names or name in spelled
                    ]
                    outputs += [names.get(name, name) for name in interface.outputs]
            self._needs = (
                sorted(dict.fromkeys(inputs), key=lambda name: name not in ("self", "this")),
                list(dict.fromkeys(outputs)),
            )
        return self._needs

    def _shared_text(self, window: Window) -> list[str]:
        """A string that differs from place to place is worked out at the call, with the variables in it."""
        differing = {gap for gaps in self.holes_with_gaps() for gap in gaps}
        return [text for gap, text in enumerate(window.fillings) if gap not in differing]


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
    inputs, outputs = repeat.inputs_and_outputs()
    return len(inputs) + len(repeat.holes()) <= MAX_PARAMETERS and len(outputs) <= MAX_OUTPUTS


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
    return list(map(Repeat, _with_few_holes(_apart(usable))))


def _apart(windows: list[Window]) -> list[Window]:
    """Without those that overlap the one before, as in a block that repeats itself."""
    kept: list[Window] = []
    for window in sorted(windows, key=lambda each: (each.run.file.path, each.first.line)):
        if not kept or window.run is not kept[-1].run or window.start >= kept[-1].end:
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
