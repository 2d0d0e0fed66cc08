"""q_mutate: two patterns combine when the result of one is a statement that the other looks for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

from .languages import JAVASCRIPT, Node, meaning, of_kinds, span, statements
from .library import Pattern
from .sources import indent_of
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


@cache
def mutations(library: Sequence[Pattern]) -> tuple[Pattern, ...]:
    """Every combination that can be written down. A scan keeps those that beat both parents on real code."""
    steps = [pattern for pattern in library if pattern.step == "last"]
    children = [child for first in library for second in library for child in combine(first, second)]
    grandchildren = [child for first in children for second in steps for child in combine(first, second)]
    return (*children, *grandchildren)


def combine(first: Pattern, second: Pattern) -> Iterator[Pattern]:
    """The pattern that does `first` and then `second`, if there is one."""
    if (
        first is second
        or first.language.family != second.language.family
        or first.is_expression
        or second.is_expression
    ):
        return
    if (
        first.step == "last"
        or second.step == "first"
        or (first.step and second.step)
        or (first.helper and second.helper)
    ):
        return
    results = _statements_after(first)
    for place, template in _places(second):
        if len(results) == 1 and match(template, results[0], {}):
            if child := _join(_apart_from(first, second), second, place):
                yield child
            return


@cache
def _statements_after(pattern: Pattern) -> list[Node]:
    return parse_template(pattern.after, pattern.language)


@cache
def _places(pattern: Pattern) -> list[tuple[Node, Template]]:
    """Every statement of `before`, at any depth."""
    root = parse_template(pattern.before, pattern.language)[0].get_root().root()
    blocks = of_kinds(root, pattern.language.blocks)
    return [(place, compile_template(place)) for block in blocks for place in statements(block)]


def _apart_from(first: Pattern, second: Pattern) -> Pattern:
    """`first`, with no hole named like one of `second`."""
    own, taken = set(HOLE.findall(first.before)), set(HOLE.findall(second.before))
    names = {hole: hole + "2" for hole in own & taken}
    while own & set(names.values()):
        names = {hole: name + "2" for hole, name in names.items()}
    return _filled(first, names)


def _filled(pattern: Pattern, fills: Mapping[str, str]) -> Pattern:
    return replace(
        pattern,
        before=substitute(pattern.before, fills),
        after=substitute(pattern.after, fills),
        requires=tuple(substitute(check, fills) for check in pattern.requires),
        guards=tuple(substitute(check, fills) for check in pattern.guards),
        parents=tuple(_filled(parent, fills) for parent in pattern.parents),
    )


def _join(first: Pattern, second: Pattern, place: Node) -> Pattern | None:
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
        second.language if first.language is JAVASCRIPT else first.language,
        title=f"{main.title}, {step.title}",
        replaces=f"{first.replaces}+{second.replaces}",
        requires=first.requires + then.requires,
        guards=first.guards + then.guards,
        caution=first.caution or second.caution,
        parents=(first, then),
        helper=first.helper or second.helper,
        places=first.places or second.places,
    )
