"""Whether two units are alike enough, in enough that matters, for one to be told to use the other.

The numbers were chosen on other projects than those that `docs/repeats.md` reports on.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from .alignment import Alignment, Pair, is_name, similarity, spanned, weight
from .steps import LITERAL, VALUE, VARIABLE, CodeStep, Unit


class _Bar(NamedTuple):
    """One way to count as a repeat. The less there is, the more alike it must be."""

    steps: int
    substance: int
    similarity: float


_FUNCTION_BARS = (_Bar(1, 16, 0.97), _Bar(3, 17, 0.8), _Bar(4, 12, 0.8), _Bar(4, 15, 0.66))
# Methods of one class, and new functions of one file, were written side by side: a difference is meant.
_SIBLING_BARS = (_Bar(1, 16, 0.99), _Bar(3, 45, 0.8))
# Two classes' methods of one name, such as constructors, are alike because their interface asks for it.
_NAMESAKE_BARS = (_Bar(4, 30, 0.99), _Bar(4, 45, 0.8))
_RUN_BARS = (_Bar(6, 22, 0.97), _Bar(4, 30, 0.95), _Bar(4, 50, 0.85))
_PASTED_BARS = (
    *_RUN_BARS,
    _Bar(3, 22, 0.97),
    _Bar(3, 32, 0.9),
)  # for a run that is the whole of another function
_ALL_OF_IT = 0.85  # of a function's weight
_RUN_SHAPES = 3  # kinds of step in a run; fewer make a table
# Below this similarity the differences must be a few whole steps, not scattered over all of them.
_LOOSE, _LOOSE_STEPS, _LOOSE_PAIRS = 0.8, 3, 0.88
_MOST_SWAPPED = 0.25  # names replaced by others, for each one that is shared
# In substance. Small functions that each call or say something else are siblings, not copies.
_NAME_SWAP_COST, _VALUE_SWAP_COST, _FEW_STEPS = 8, 5, 3
_MOST_IN_A_STEP, _MOST_IN_DATA = 24, 3
_ROWS_BEFORE_A_TABLE, _TABLE_ROWS = 2, 4
_CONSTANTS = frozenset({VARIABLE, LITERAL, "none", "null", "undefined", "true", "false", "[]", "{}"})
_DATA = frozenset({"=", "return"})


class Likeness(NamedTuple):
    pairs: list[Pair]
    similarity: float
    is_all_of_ours: bool
    is_all_of_theirs: bool  # so that calling it would do


def could_repeat(steps: Sequence[CodeStep]) -> bool:
    return _substance([step.words.split(" ") for step in steps]) >= min(
        bar.substance for bar in _FUNCTION_BARS
    )


def compare(ours: Unit, theirs: Unit, *, are_siblings: bool = False) -> Likeness | None:
    alignment = Alignment(ours.steps, theirs.steps)
    if ours.is_function and theirs.is_function and (pairs := alignment.whole()):
        alike = similarity(pairs, ours.steps, theirs.steps)
        is_close = alike >= _LOOSE or _differs_in_few_steps(pairs, ours, theirs)
        if is_close and _clears(_FUNCTION_BARS, alike, pairs, ours, theirs):
            higher = _NAMESAKE_BARS if _are_namesakes(ours, theirs) else _SIBLING_BARS if are_siblings else ()
            is_repeat = not higher or _clears(higher, alike, pairs, ours, theirs)
            return Likeness(pairs, alike, True, True) if is_repeat else None
    if pairs := alignment.run():
        our_run, their_run = spanned(pairs, ours.steps, theirs.steps)
        alike = similarity(pairs, our_run, their_run)
        is_all = theirs.is_function and weight(their_run) >= _ALL_OF_IT * weight(theirs.steps)
        shapes = {_shape(ours.steps[pair.ours].words.split(" ")) for pair in pairs}
        bars = _PASTED_BARS if is_all else _RUN_BARS
        if len(shapes) >= _RUN_SHAPES and _clears(bars, alike, pairs, ours, theirs):
            return Likeness(pairs, alike, False, is_all)
    return None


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
    if _is_table(shared):
        return False
    return _substance(shared) - _NAME_SWAP_COST * names - _VALUE_SWAP_COST * values >= min(needed)


def _is_table(steps: Sequence[Sequence[str]]) -> bool:
    """A few kinds of step, over and over."""
    return len(steps) >= _TABLE_ROWS * len(set(map(_shape, steps)))


def _substance(steps: Sequence[Sequence[str]]) -> int:
    """The words that would have to be written again, names counting twice.

    A step that differs from earlier ones only in its data is a table's row, and adds nothing. Handing on
    a value adds little, so constructors that fill fields and calls that forward arguments stay small.
    """
    total, seen = 0, Counter[frozenset[str]]()
    for words in steps:
        seen[shape := _shape(words)] += 1
        if seen[shape] <= _ROWS_BEFORE_A_TABLE:
            size = sum(1 + is_name(word) for word in set(words) if word[0] != VALUE)
            total += min(size, _MOST_IN_A_STEP if shape - _DATA else _MOST_IN_DATA)
    return total


def _shape(words: Sequence[str]) -> frozenset[str]:
    """Its syntax, and what it calls."""
    return frozenset(
        word
        for word, following in pairwise([*words, ""])
        if word[0] != VALUE and word not in _CONSTANTS and (following == "(" or not is_name(word))
    )
