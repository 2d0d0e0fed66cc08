"""Whether two units are alike enough, in enough that matters, for one to be told to use the other.

The numbers were chosen on the projects that `tests/repeats/planted.py` lists under "design".
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from .alignment import Alignment, Pair, is_name, similarity, spanned, weight
from .steps import LITERAL, VALUE, VARIABLE, CodeStep, Unit, value_of


class _Bar(NamedTuple):
    """One way to count as a repeat. The less there is, the more alike it must be."""

    steps: int
    substance: int
    similarity: float


_FUNCTION_BARS = (_Bar(1, 16, 0.97), _Bar(3, 17, 0.8), _Bar(4, 12, 0.8), _Bar(4, 15, 0.66))
# Each works on a global of its own. Loosely alike and small, they share an idiom, such as filling a cache.
_IDIOM_BARS = (*_FUNCTION_BARS[:-1], _Bar(4, 22, 0.66))
# Plain functions that differ in nothing but their own variables' names: one can go.
_TWIN_BARS = (_Bar(1, 11, 1),)
# Methods of one class, and new functions of one file, were written side by side: a difference is meant.
_SIBLING_BARS = (_Bar(1, 16, 0.99), _Bar(3, 45, 0.8))
# Two classes' methods of one name, such as constructors, are alike because their interface asks for it.
_NAMESAKE_BARS = (_Bar(4, 30, 0.99), _Bar(4, 45, 0.8))
_RUN_BARS = (_Bar(6, 22, 0.97), _Bar(4, 30, 0.95), _Bar(4, 50, 0.85))
# For a run that is the whole of one of the two functions.
_PASTED_BARS = (*_RUN_BARS, _Bar(3, 22, 0.97), _Bar(3, 32, 0.9))
_STEPS_FOR_AN_EDIT = 5  # a run this long may have one step added, dropped or replaced for nothing
_LEAST_WITH_AN_EDIT = 0.7  # similarity; below it, that step is what the run is about
_ALL_OF_IT = 0.85  # of a function's weight
_RUN_SHAPES = 3  # kinds of step in a run; fewer make a table
# Below this similarity the differences must be a few whole steps, not scattered over all of them.
_LOOSE, _LOOSE_STEPS, _LOOSE_PAIRS = 0.8, 3, 0.88
_MOST_SWAPPED = 0.25  # names replaced by others, for each one that is shared
# In substance. Small functions that each call or say something else are siblings, not copies.
_NAME_SWAP_COST, _VALUE_SWAP_COST, _FEW_STEPS = 8, 5, 3
_MOST_IN_A_STEP, _MOST_IN_DATA = 24, 3
_MOST_LITERALS = 6  # in a step; more are a table's cells
_ROWS_BEFORE_A_TABLE, _TABLE_ROWS = 2, 4
_CONSTANTS = frozenset({VARIABLE, LITERAL, "none", "null", "undefined", "true", "false", "[]", "{}"})
_DATA = frozenset({"=", "return"})
_COMMONPLACE = frozenset(map(value_of, ("", " ", "0", "1", "2")))


class Likeness(NamedTuple):
    pairs: list[Pair]
    similarity: float
    is_all_of_ours: bool
    is_all_of_theirs: bool  # so that calling it would do


def could_repeat(steps: Sequence[CodeStep]) -> bool:
    return _substance([step.words.split(" ") for step in steps]) >= _TWIN_BARS[0].substance


def compare(ours: Unit, theirs: Unit, *, are_siblings: bool = False) -> Likeness | None:
    alignment = Alignment(ours.steps, theirs.steps)
    if ours.is_function and theirs.is_function and (pairs := alignment.whole()):
        alike = similarity(pairs, ours.steps, theirs.steps)
        if _are_twins(ours, theirs) and _clears(_TWIN_BARS, alike, pairs, ours, theirs):
            return Likeness(pairs, alike, True, True)
        is_close = alike >= _LOOSE or _differs_in_few_steps(pairs, ours, theirs)
        bars = _IDIOM_BARS if _use_other_globals(ours, theirs) else _FUNCTION_BARS
        if is_close and _clears(bars, alike, pairs, ours, theirs):
            higher = _NAMESAKE_BARS if _are_namesakes(ours, theirs) else _SIBLING_BARS if are_siblings else ()
            is_repeat = not higher or _clears(higher, alike, pairs, ours, theirs)
            return Likeness(pairs, alike, True, True) if is_repeat else None
    if pairs := alignment.run():
        our_run, their_run = spanned(pairs, ours.steps, theirs.steps)
        alike = similarity(pairs, our_run, their_run)
        is_all = _is_all_of(theirs, their_run)
        shapes = {_shape(ours.steps[pair.ours].words.split(" ")) for pair in pairs}
        bars = _PASTED_BARS if is_all or _is_all_of(ours, our_run) else _RUN_BARS
        judged = _but_for_an_edit(pairs, ours, theirs) if alike >= _LEAST_WITH_AN_EDIT else alike
        if len(shapes) >= _RUN_SHAPES and _clears(bars, judged, pairs, ours, theirs):
            return Likeness(pairs, alike, False, is_all)
    return None


def swaps_something(likeness: Likeness, ours: Unit, theirs: Unit) -> bool:
    """Whether, in what they share, each has a name, a value or a global that the other lacks."""

    def has_its_own(unit: Unit, paired: list[int], other: Unit) -> bool:
        own = {word for at in paired for word in unit.steps[at].words.split(" ")}
        own.update(unit.outside.split() if likeness.is_all_of_ours else ())
        own.difference_update(other.outside.split(), *(step.words.split(" ") for step in other.steps))
        return any(is_name(word) or word[0] == VALUE for word in own)

    return has_its_own(ours, [pair.ours for pair in likeness.pairs], theirs) and has_its_own(
        theirs, [pair.theirs for pair in likeness.pairs], ours
    )


def _is_all_of(unit: Unit, run: Sequence[CodeStep]) -> bool:
    return unit.is_function and weight(run) >= _ALL_OF_IT * weight(unit.steps)


def _but_for_an_edit(pairs: Sequence[Pair], ours: Unit, theirs: Unit) -> float:
    """A run's similarity without each side's longest unpaired step."""
    sides: list[list[CodeStep]] = []
    for unit, paired in ((ours, [pair.ours for pair in pairs]), (theirs, [pair.theirs for pair in pairs])):
        steps = list(unit.steps[paired[0] : paired[-1] + 1])
        unpaired = [step for at, step in enumerate(steps, paired[0]) if at not in paired]
        if unpaired and len(pairs) >= _STEPS_FOR_AN_EDIT:
            steps.remove(max(unpaired, key=lambda step: weight([step])))
        sides.append(steps)
    return similarity(pairs, *sides)


def _use_other_globals(ours: Unit, theirs: Unit) -> bool:
    our_names, their_names = set(ours.outside.split()), set(theirs.outside.split())
    return bool(our_names and their_names) and our_names.isdisjoint(their_names)


def _are_twins(ours: Unit, theirs: Unit) -> bool:
    return ours.outside == theirs.outside and all(
        unit.function and "." not in unit.function for unit in (ours, theirs)
    )


def _are_namesakes(ours: Unit, theirs: Unit) -> bool:
    (our_scope, _, our_name), (their_scope, _, their_name) = (
        unit.function.rpartition(".") for unit in (ours, theirs)
    )
    return bool(our_scope and their_scope) and our_name == their_name


def _differs_in_few_steps(pairs: Sequence[Pair], ours: Unit, theirs: Unit) -> bool:
    steps = len(ours.steps) + len(theirs.steps)
    paired = (ours.steps[pair.ours] for pair in pairs), (theirs.steps[pair.theirs] for pair in pairs)
    return (
        steps - 2 * len(pairs) <= max(_LOOSE_STEPS, steps / 4) and similarity(pairs, *paired) >= _LOOSE_PAIRS
    )


def _clears(bars: Sequence[_Bar], alike: float, pairs: Sequence[Pair], ours: Unit, theirs: Unit) -> bool:
    steps = sum(1 if pair.shared > 1 else 0.5 for pair in pairs)  # a lone `try` or `else` is half a step
    needed = [bar.substance for bar in bars if alike >= bar.similarity and steps >= bar.steps]
    if not needed:
        return False
    our_words = [ours.steps[pair.ours].words.split(" ") for pair in pairs]
    their_words = [theirs.steps[pair.theirs].words.split(" ") for pair in pairs]
    our_set, their_set = ({word for words in side for word in words} for side in (our_words, their_words))
    if ("await" in our_set) != ("await" in their_set):  # neither twin can call the other
        return False
    own = our_set - their_set, their_set - our_set
    names = min(sum(map(is_name, words)) for words in own)
    if names > _MOST_SWAPPED * sum(map(is_name, our_set & their_set)):
        return False
    values = min(sum(word[0] == VALUE for word in words) for words in own) if len(pairs) <= _FEW_STEPS else 0
    shared = [
        [word for word in our if word in their]
        for our, their in zip(our_words, map(set, their_words), strict=True)
    ]
    return _substance(_beside_a_table(shared)) - _NAME_SWAP_COST * names - _VALUE_SWAP_COST * values >= min(
        needed
    )


def _beside_a_table(steps: Sequence[Sequence[str]]) -> Sequence[Sequence[str]]:
    """Where a few kinds of step come over and over, only the others count."""
    counts = Counter(map(_shape, steps))
    if len(steps) < _TABLE_ROWS * len(counts):
        return steps
    return [words for words in steps if counts[_shape(words)] <= _ROWS_BEFORE_A_TABLE]


def _substance(steps: Sequence[Sequence[str]]) -> int:
    """The words that would have to be written again, names counting twice, and its own strings and numbers.

    A step that differs from earlier ones only in its data is a table's row, and adds nothing. Handing on
    a value adds little, so constructors that fill fields and calls that forward arguments stay small.
    """
    total, seen = 0, Counter[frozenset[str]]()
    for words in steps:
        seen[shape := _shape(words)] += 1
        if seen[shape] <= _ROWS_BEFORE_A_TABLE:
            size = sum(1 + is_name(word) for word in set(words) if word[0] != VALUE)
            literals = {word for mark, word in pairwise(words) if mark == LITERAL and word[0] == VALUE}
            size += len(literals - _COMMONPLACE) if len(literals) <= _MOST_LITERALS else 0
            total += min(size, _MOST_IN_A_STEP if shape - _DATA else _MOST_IN_DATA)
    return total


def _shape(words: Sequence[str]) -> frozenset[str]:
    """Its syntax, and what it calls."""
    return frozenset(
        word
        for word, following in pairwise([*words, ""])
        if word[0] != VALUE and word not in _CONSTANTS and (following == "(" or not is_name(word))
    )
