"""Finding the places in a file that have a pattern's form."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .languages import Language, Node, parts, span, statements, without_brackets
from .library import Pattern
from .sources import Source
from .templates import Bindings, Template, match, match_all

_Listed = dict[tuple[int, int], list[Node]]


class Match(NamedTuple):
    pattern: Pattern
    nodes: Sequence[Node]  # consecutive statements, or one expression
    anchor: Node  # the largest of them, such as the loop
    bindings: Bindings
    declaration: str  # the code's own spelling of the pattern's declaration

    def filling(self, hole: str) -> Node:
        return without_brackets(self.bindings[hole][0])


class _Form(NamedTuple):
    """Patterns whose largest statement is the same."""

    words: set[str]  # code that lacks one of them needs no closer look
    patterns: list[tuple[Pattern, int]]  # each with that statement's position


class Matcher:
    def __init__(self, patterns: Sequence[Pattern], language: Language) -> None:
        self._language = language
        self._by_kind: dict[str, dict[Template, _Form]] = defaultdict(dict)
        for pattern in patterns:
            if pattern.language.family == language.family:
                anchor = max(pattern.templates, key=lambda template: len(_leaves(template)))
                words = {leaf for leaf in _leaves(anchor) if re.fullmatch(r"\w+", leaf)}
                form = self._by_kind[anchor.kind].setdefault(anchor, _Form(words, []))
                form.patterns.append((pattern, pattern.templates.index(anchor)))

    def matches(self, source: Source) -> Iterator[Match]:
        listed: _Listed = {}  # each block once, however many matches it holds
        for node in self._anchors(source):
            text = node.text()
            for anchor, form in self._by_kind[node.kind()].items():
                if all(map(text.__contains__, form.words)) and match(anchor, node, {}):
                    for pattern, position in form.patterns:
                        nodes = (
                            [node] if pattern.is_expression else self._run(node, position, pattern, listed)
                        )
                        if nodes and (found := _match_run(pattern, nodes, node, source)):
                            yield found

    def _run(self, anchor: Node, position: int, pattern: Pattern, listed: _Listed) -> list[Node]:
        """As many statements as the pattern has, with `anchor` at that position among them, or fewer."""
        block = anchor.parent()
        if block is None or block.kind() not in self._language.blocks:
            return []
        if (key := span(block)) not in listed:
            listed[key] = statements(block)
        first = bisect_left(listed[key], span(anchor), key=span) - position
        return listed[key][first : first + len(pattern.templates)] if first >= 0 else []

    def _anchors(self, source: Source) -> Iterator[Node]:
        for kind in self._by_kind:
            try:
                yield from source.root.find_all(kind=kind)
            except RuntimeError:  # a TypeScript pattern's kind, which JavaScript's grammar lacks
                continue


def _leaves(template: Template) -> list[str]:
    return [leaf for child in template.children for leaf in _leaves(child)] or [template.text]


def _match_run(pattern: Pattern, nodes: Sequence[Node], anchor: Node, source: Source) -> Match | None:
    bindings: Bindings = {}
    templates, code, declaration = pattern.templates, nodes, ""
    if pattern.declaration:
        if (declared := _declared(nodes[0])) is None:
            return None
        name, *_, value = templates[0].children[-1].children
        templates, code = [name, value, *templates[1:]], [*declared, *nodes[1:]]
        declaration = source.text[span(nodes[0])[0] : span(declared[1])[0]]
    return (
        Match(pattern, nodes, anchor, bindings, declaration) if match_all(templates, code, bindings) else None
    )


def _declared(statement: Node) -> tuple[Node, Node] | None:
    """The name and value of `name: Type = value` or `let name = value`."""
    inner = statements(statement)
    if len(inner) == 1 and inner[0].kind() in ("assignment", "variable_declarator"):
        pieces = parts(inner[0])
        if pieces[0].kind() == "identifier" and len(pieces) > 2 and pieces[-2].kind() == "=":
            return pieces[0], pieces[-1]
    return None
