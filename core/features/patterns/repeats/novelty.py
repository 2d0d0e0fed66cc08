"""Which steps of the changed files are new: neither there before, nor edited in place, nor moved."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

from .alignment import Alignment, Pair, clues, similarity, spanned
from .steps import CodeStep, Unit

_MOVED_LIKENESS = 0.6
_MOVED_STEPS = 3  # fewer that reappear elsewhere are chance
_ORIGINS = 4  # tried for each unit
_COMMON = 50  # units with one clue, beyond which it says little


class Draft:
    """A unit, and the positions of its steps that the other side of the change does not account for."""

    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.open = set(range(len(unit.steps)))

    def open_steps(self) -> list[CodeStep]:
        return [self.unit.steps[at] for at in sorted(self.open)]


def new_code(before: Iterable[Unit], after: Iterable[Unit]) -> list[Draft]:
    """An old step accounts for one new step only, so of code that was moved and copied, one is new."""
    old, new = list(map(Draft, before)), list(map(Draft, after))
    _settle_identical(old, new, lambda unit: (unit.path, unit.function))
    _settle_identical(old, new, lambda unit: unit.function)
    _settle_edited(old, new)
    _settle_identical(old, new, lambda _: None)
    _settle_moved([draft for draft in old if draft.open], [draft for draft in new if draft.open])
    return [draft for draft in new if draft.open]


def _settle_identical(old: Sequence[Draft], new: Sequence[Draft], key: Callable[[Unit], Hashable]) -> None:
    waiting: dict[Hashable, list[Draft]] = defaultdict(list)
    for draft in old:
        if draft.open:
            waiting[key(draft.unit), *(step.words for step in draft.open_steps())].append(draft)
    for draft in new:
        if draft.open and (same := waiting.get((key(draft.unit), *(s.words for s in draft.open_steps())))):
            same.pop().open.clear()
            draft.open.clear()


def _settle_edited(old: Sequence[Draft], new: Sequence[Draft]) -> None:
    """Functions that kept their file and name. Those without a name are left to count as moved."""
    waiting: dict[tuple[str, str], list[Draft]] = defaultdict(list)
    for draft in old:
        if draft.open and (draft.unit.function or not draft.unit.is_function):
            waiting[draft.unit.path, draft.unit.function].append(draft)
    for draft in new:
        if draft.open and (earlier := waiting.get((draft.unit.path, draft.unit.function))):
            origin = earlier.pop(0)
            _settle(origin, draft, Alignment(draft.open_steps(), origin.open_steps()).whole())


def _settle_moved(old: Sequence[Draft], new: Sequence[Draft]) -> None:
    holders: dict[int, list[int]] = defaultdict(list)
    for at, draft in enumerate(old):
        for clue in clues(draft.open_steps()):
            holders[clue].append(at)
    moves: list[tuple[int, int, int]] = []
    for at, draft in enumerate(new):
        votes = Counter(
            each for clue in clues(draft.open_steps()) for each in holders.get(clue, ())[:_COMMON]
        )
        moves += [(-count, at, origin) for origin, count in votes.most_common(_ORIGINS)]
    for _, at, origin in sorted(moves):
        while new[at].open and old[origin].open and (pairs := _moved(new[at], old[origin])):
            _settle(old[origin], new[at], pairs)


def _moved(draft: Draft, origin: Draft) -> list[Pair]:
    ours, theirs = draft.open_steps(), origin.open_steps()
    alignment = Alignment(ours, theirs)
    if similarity(pairs := alignment.whole(), ours, theirs) >= _MOVED_LIKENESS:
        return pairs
    pairs = alignment.run()
    if len(pairs) >= _MOVED_STEPS and similarity(pairs, *spanned(pairs, ours, theirs)) >= _MOVED_LIKENESS:
        return pairs
    return []


def _settle(origin: Draft, draft: Draft, pairs: Sequence[Pair]) -> None:
    ours, theirs = sorted(draft.open), sorted(origin.open)
    draft.open -= {ours[pair.ours] for pair in pairs}
    origin.open -= {theirs[pair.theirs] for pair in pairs}
