"""Pairs the steps of two units in order, allowing for steps that were added, dropped or changed."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

from .steps import NAME, VALUE, CodeStep

_LEAST_LIKENESS = 0.55  # of two steps, for one to count as the other changed
_MOST_REPETITIONS = 4  # of a word in a step; more are the rows of a table
_DIFFERENCE_COST = 1.5  # in a run, of a word that only one side has; a shared word earns 1 on each side
_GAP_COST = 0.8  # in a run, of a word in a step that only one side has
_MOST_IN_A_GAP = 10  # words, so that one long step does not cut a run in two


class Pair(NamedTuple):
    ours: int  # the steps' positions
    theirs: int
    shared: int  # the size of their bags' intersection


_Cell = tuple[float, tuple[Pair, ...]]


@lru_cache(maxsize=10_000)
def bag(words: str) -> frozenset[str]:
    """The step's words as a set whose size is its weight. A name counts twice."""
    found: set[str] = set()
    for word in words.split(" "):
        for repetition in range(_MOST_REPETITIONS):
            if (entry := word + " " * repetition) not in found:
                found.update((entry, "*" + entry) if is_name(word) else (entry,))
                break
    return frozenset(found)


def is_name(word: str) -> bool:
    return word[0] == NAME and word != "..."


def names_in(steps: Iterable[CodeStep]) -> set[str]:
    return {word for step in steps for word in step.words.split(" ") if is_name(word)}


def weight(steps: Iterable[CodeStep]) -> int:
    return sum(len(bag(step.words)) for step in steps)


def clues(steps: Sequence[CodeStep]) -> set[int]:
    """What a copy would be looked up by: each step without its values, and each two names in a row."""
    outlines = [[word for word in step.words.split(" ") if word[0] != VALUE] for step in steps]
    found = set(map("\n".join, pairwise(map(" ".join, outlines))))
    for words in outlines:
        names = list(filter(is_name, words))
        if names or len(words) > 3:
            found.add(" ".join(words))
        found.update(map("".join, pairwise(names)))
    return {crc32(clue.encode()) for clue in found}


class Alignment:
    def __init__(self, ours: Sequence[CodeStep], theirs: Sequence[CodeStep]) -> None:
        self._ours = [bag(step.words) for step in ours]
        self._theirs = [bag(step.words) for step in theirs]
        self._shared = [
            {
                j: shared
                for j, their in enumerate(self._theirs)
                if 2 * (shared := len(our & their)) >= _LEAST_LIKENESS * (len(our) + len(their))
            }
            for our in self._ours
        ]

    def whole(self) -> list[Pair]:
        """The pairing that shares the most, from end to end."""
        return self._best(difference_cost=0.01, gap_cost=0)

    def run(self) -> list[Pair]:
        """The best stretch in which little stands unpaired."""
        return self._best(_DIFFERENCE_COST, _GAP_COST)

    def _best(self, difference_cost: float, gap_cost: float) -> list[Pair]:
        """Smith and Waterman's local alignment. A cell is its score and the pairs that led there."""
        nothing: _Cell = (0.0, ())
        above, best = [nothing] * len(self._theirs), nothing
        their_gaps = [gap_cost * min(len(their), _MOST_IN_A_GAP) for their in self._theirs]
        for i, (our, shared_with) in enumerate(zip(self._ours, self._shared, strict=True)):
            row: list[_Cell] = []
            our_gap, cell, corner = gap_cost * min(len(our), _MOST_IN_A_GAP), nothing, nothing
            for j, (up, their_gap) in enumerate(zip(above, their_gaps, strict=True)):
                from_left, from_above = cell[0] - their_gap, up[0] - our_gap
                cell = (from_left, cell[1]) if from_left > from_above else (from_above, up[1])
                if cell[0] <= 0:
                    cell = nothing
                if shared := shared_with.get(j):
                    different = len(our) + len(self._theirs[j]) - 2 * shared
                    if (score := corner[0] + 2 * shared - difference_cost * different) > cell[0]:
                        cell = (score, (*corner[1], Pair(i, j, shared)))
                        best = cell if score > best[0] else best
                row.append(cell)
                corner = up
            above = row
        return list(best[1])


def similarity(pairs: Iterable[Pair], ours: Iterable[CodeStep], theirs: Iterable[CodeStep]) -> float:
    return 2 * sum(pair.shared for pair in pairs) / (weight(ours) + weight(theirs))


def spanned(
    pairs: Sequence[Pair], ours: Sequence[CodeStep], theirs: Sequence[CodeStep]
) -> tuple[Sequence[CodeStep], ...]:
    """Each side's steps from the first pair to the last."""
    return ours[pairs[0].ours : pairs[-1].ours + 1], theirs[pairs[0].theirs : pairs[-1].theirs + 1]
