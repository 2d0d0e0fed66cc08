"""For each piece of new code, the existing code that it repeats."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import PurePosixPath
from typing import NamedTuple

from .alignment import names_in, spanned
from .index import Index
from .judging import Likeness, compare, could_repeat, swaps_something
from .novelty import Draft
from .selection import can_share
from .steps import NAME, CodeStep, Unit

_Key = tuple[str, str, int, CodeStep]

_CANDIDATES = 8
_NEW_SHARE = 0.6  # of what two units share, for the repeat itself to be new


class Place(NamedTuple):
    path: str
    line: int
    end_line: int
    function: str | None
    whole: bool  # the whole function, not a run of its statements


class NewRepeat(NamedTuple):
    copy: Place
    of: Place
    similarity: float
    does_the_same: bool  # as far as can be seen; else a call would change what the copy does

    @property
    def advice(self) -> str:
        """Such as "`make_slug` repeats `util.slugify`; call that"."""
        copy, of = self.copy, self.of
        ours = f"`{copy.function}`" if copy.function else "this code"
        if copy.function and not copy.whole:
            ours = f"part of {ours}"
        file = PurePosixPath(of.path)
        module = file.parent.name if file.stem in ("__init__", "index") and file.parent.name else file.stem
        theirs = f"`{module}.{of.function}`" if of.function else f"code in {file.name}"
        # Another class's method, or another function's inner one, is out of the copy's reach.
        scope = (of.function or "").rpartition(".")[0]
        is_in_reach = not scope or (of.path == copy.path and (copy.function or "").startswith(f"{scope}."))
        if of.function and of.whole and is_in_reach and self.does_the_same:
            return f"{ours} repeats {theirs}; call that"
        return (
            f"{ours} repeats {'part of ' if of.function and not of.whole else ''}{theirs}; share one helper"
        )


def find_repeats(index: Index, drafts: Sequence[Draft], is_wanted: Callable[[str], bool]) -> list[NewRepeat]:
    """Of two new copies, the later in `drafts` repeats the earlier."""
    unseen = {_key(draft.unit): draft.open for draft in drafts if is_wanted(draft.unit.path)}
    brand_new = {_key(draft.unit) for draft in drafts if len(draft.open) == len(draft.unit.steps)}
    repeats: list[NewRepeat] = []
    for draft in drafts:
        if _key(draft.unit) in unseen:
            if not draft.unit.is_accepted and could_repeat(draft.open_steps()):
                repeats += _repeats_in(index, draft, unseen, brand_new)
            del unseen[_key(draft.unit)]
    outermost: list[NewRepeat] = []
    for repeat in sorted(repeats, key=lambda each: (*each.copy[:2], -each.copy.end_line)):
        last = outermost[-1].copy if outermost else None
        if not last or last.path != repeat.copy.path or last.end_line < repeat.copy.end_line:
            outermost.append(repeat)
    return outermost


def _key(unit: Unit) -> _Key:
    return unit.path, unit.function, unit.line, unit.steps[0]


def _repeats_in(
    index: Index, draft: Draft, unseen: Mapping[_Key, set[int]], brand_new: set[_Key]
) -> Iterator[NewRepeat]:
    unit = draft.unit
    others = (
        _without(other, unseen.get(_key(other), set()))
        for other in index.resembling(draft.open_steps())
        if can_share(unit.path, other.path) and not _is_nested(unit, other)
    )
    # Its new steps alone are tried too: the best run of the whole unit may be an old repeat.
    fresh = _without(unit, set(range(len(unit.steps))) - draft.open)
    new_steps = set(fresh.steps)
    found: list[tuple[Likeness, Unit, Unit]] = []
    for other in islice((each for each in others if each.steps), _CANDIDATES):
        are_siblings = other.path == unit.path and (_key(other) in brand_new or _share_a_class(unit, other))
        for ours in (fresh,) if fresh is unit or _key(other)[:3] == _key(unit)[:3] else (unit, fresh):
            likeness = compare(ours, other, are_siblings=are_siblings)
            if likeness and _is_new(likeness, ours, new_steps) and not _are_counterparts(index, unit, other):
                found.append((likeness, ours, other))
                break
    taken: set[CodeStep] = set()
    for likeness, ours, other in sorted(found, key=lambda each: _rank(each[0], each[2])):
        our_run, their_run = spanned(likeness.pairs, ours.steps, other.steps)
        if taken.isdisjoint(our_run):
            taken.update(unit.steps if likeness.is_all_of_ours else our_run)
            yield NewRepeat(
                _place(unit, our_run, likeness.is_all_of_ours),
                _place(other, their_run, likeness.is_all_of_theirs),
                round(likeness.similarity, 2),
                _words(our_run) == _words(other.steps)  # between one class's methods, a difference is meant
                if other.path == unit.path and _share_a_class(unit, other)
                else not swaps_something(likeness, ours, other),
            )


def _words(steps: Sequence[CodeStep]) -> list[str]:
    return [step.words for step in steps]


def _share_a_class(unit: Unit, other: Unit) -> bool:
    scope = unit.function.rpartition(".")[0]
    return bool(scope) and scope == other.function.rpartition(".")[0]


def _are_counterparts(index: Index, unit: Unit, other: Unit) -> bool:
    """Such as a client's and a server's `save`: one name, and each calls its own file's different helper."""
    if not unit.function or unit.function != other.function or unit.path == other.path:
        return False
    called = names_in(unit.steps) & names_in(other.steps)
    ours, theirs = (
        {
            helper.function: _words(helper.steps)
            for helper in index.units_in(path)
            if NAME + helper.function in called and helper.function != unit.function
        }
        for path in (unit.path, other.path)
    )
    return any(ours[name] != theirs[name] for name in ours.keys() & theirs.keys())


def _is_nested(unit: Unit, other: Unit) -> bool:
    """An inner function's steps are also those of the function around it."""
    if unit.path != other.path or _key(unit) == _key(other) or not (unit.is_function and other.is_function):
        return False
    is_inside = unit.line <= other.end_line and other.line <= unit.end_line
    return is_inside and not set(unit.steps).isdisjoint(other.steps)


def _without(unit: Unit, positions: set[int]) -> Unit:
    if not positions:
        return unit
    steps = tuple(step for at, step in enumerate(unit.steps) if at not in positions)
    return unit._replace(steps=steps, is_function=False)


def _is_new(likeness: Likeness, ours: Unit, new_steps: set[CodeStep]) -> bool:
    new = sum(pair.shared for pair in likeness.pairs if ours.steps[pair.ours] in new_steps)
    return new >= _NEW_SHARE * sum(pair.shared for pair in likeness.pairs)


def _rank(likeness: Likeness, other: Unit) -> tuple[bool, float, str, int]:
    shared = sum(pair.shared for pair in likeness.pairs)
    return not likeness.is_all_of_ours, -shared * likeness.similarity, other.path, other.line


def _place(unit: Unit, run: Sequence[CodeStep], whole: bool) -> Place:
    lines = (unit.line, unit.end_line) if whole else (run[0].line, run[-1].end_line)
    return Place(unit.path, *lines, unit.function or None, whole)
