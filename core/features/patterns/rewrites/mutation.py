"""Combines two patterns into one, where the result of the first is a statement that the second looks for."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import permutations, product, starmap

from ..parsing.syntax import JAVASCRIPT, Node, indent_of, meaning, of_kinds, span, statements
from .library import Pattern
from .templates import (
    HOLE,
    Bindings,
    Template,
    compile_template,
    disguise,
    match,
    parse_template,
    reveal,
    substitute,
)


def mutations(library: Sequence[Pattern]) -> list[Pattern]:
    """Return every combination of two patterns, and those again with a finishing step."""
    steps = [pattern for pattern in library if pattern.step == "last"]
    children = list(filter(None, starmap(_combine, permutations(library, 2))))
    return children + list(filter(None, starmap(_combine, product(children, steps))))


def _combine(first: Pattern, second: Pattern) -> Pattern | None:
    """Return the pattern that does `first` and then `second`, if there is one."""
    is_out_of_order = first.step == "last" or second.step == "first" or (first.step and second.step)
    if is_out_of_order or first.language.family != second.language.family or (first.helper and second.helper):
        return None
    results = _statements_after(first)
    if first.is_expression or second.is_expression or len(results) != 1:
        return None
    place = next((place for place, template in _places(second) if match(template, results[0], {})), None)
    return place and _join(_apart_from(first, second), second, place)


@cache
def _statements_after(pattern: Pattern) -> list[Node]:
    return parse_template(pattern.after, pattern.language)


@cache
def _places(pattern: Pattern) -> list[tuple[Node, Template]]:
    """Return every statement of the pattern's `before`, at any depth, with its template."""
    root = parse_template(pattern.before, pattern.language)[0].get_root().root()
    blocks = of_kinds(root, pattern.language.blocks)
    return [(place, compile_template(place)) for block in blocks for place in statements(block)]


def _apart_from(first: Pattern, second: Pattern) -> Pattern:
    """Return `first` with its holes renamed, so that none has the name of one in `second`."""
    own, taken = set(HOLE.findall(first.before)), set(HOLE.findall(second.before))
    names = {hole: hole + "2" for hole in own & taken}
    while own & set(names.values()):
        names = {hole: name + "2" for hole, name in names.items()}
    return _filled(first, names)


def _filled(pattern: Pattern, fills: Mapping[str, str]) -> Pattern:
    """Return the pattern with those holes replaced everywhere, in its checks and parents too."""
    return replace(
        pattern,
        before=substitute(pattern.before, fills),
        after=substitute(pattern.after, fills),
        requires=tuple(substitute(check, fills) for check in pattern.requires),
        guards=tuple(substitute(check, fills) for check in pattern.guards),
        parents=tuple(_filled(parent, fills) for parent in pattern.parents),
    )


def _join(first: Pattern, second: Pattern, place: Node) -> Pattern | None:
    """Put the `before` of `first` at `place` in `second`. Return None if the result would be unsound."""
    bindings: Bindings = {}
    match(compile_template(place), _statements_after(first)[0], bindings)
    fills = {hole: reveal(" ".join(node.text() for node in nodes)) for hole, nodes in bindings.items()}
    start, end = span(place)
    head, tail = second.before[:start], second.before[end:]
    compound = {hole: f"({text})" for hole, text in fills.items() if not HOLE.fullmatch(text)}
    if compound.keys() & set(HOLE.findall(" ".join([head, tail, *second.requires, *second.guards]))):
        return None  # the rest of `second` would be about code that `first` has yet to write
    then = _filled(second, fills)
    bracketed = substitute(second.after, fills | compound)
    if meaning(disguise(then.after), "", first.language) != meaning(disguise(bracketed), "", first.language):
        return None
    middle = first.before.replace("\n", "\n" + indent_of(head.rpartition("\n")[2]))
    main, step = (second, first) if first.step else (first, second)
    return Pattern(
        f"{first.name}+{second.name}",
        substitute(head, fills) + middle + substitute(tail, fills),
        then.after,
        second.language if first.language == JAVASCRIPT else first.language,
        title=f"{main.title}, {step.title}",
        replaces=f"{first.replaces}+{second.replaces}",
        requires=first.requires + then.requires,
        guards=first.guards + then.guards,
        caution=first.caution or second.caution,
        parents=(first, then),
        helper=first.helper or second.helper,
        places=first.places or second.places,
    )
