"""Finds the places in a file that have a pattern's form."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from ..parsing.sources import Source
from ..parsing.syntax import Node, parts, span, statements, without_brackets
from .library import Pattern
from .templates import Bindings, Template, match, match_all


class Match(NamedTuple):
    pattern: Pattern
    nodes: Sequence[Node]  # consecutive statements, or one expression
    anchor: Node  # the one that matches the pattern's largest statement, such as the loop
    bindings: Bindings
    declaration: str  # the code's own spelling of the pattern's declaration

    def filling(self, hole: str) -> Node:
        return without_brackets(self.bindings[hole][0])


class Matcher:
    """Tries patterns on files. Each is looked for by its largest statement, its anchor, which many share."""

    def __init__(self, patterns: Sequence[Pattern]) -> None:
        self._patterns: dict[tuple[str, str], dict[Template, list[Pattern]]] = defaultdict(dict)
        self._words: dict[Template, set[str]] = {}  # code that lacks one of these needs no closer look
        for pattern in patterns:
            anchor = max(pattern.templates, key=lambda template: len(_leaves(template)))
            self._patterns[pattern.language.family, anchor.kind].setdefault(anchor, []).append(pattern)
            self._words[anchor] = {leaf for leaf in _leaves(anchor) if leaf.isidentifier()}

    def matches(self, source: Source) -> Iterator[Match]:
        statements_of = cache(statements)
        for (family, kind), by_anchor in self._patterns.items():
            anchors = [(anchor, self._words[anchor], patterns) for anchor, patterns in by_anchor.items()]
            for node in _of_kind(source, kind) if family == source.language.family else ():
                text = node.text()
                for anchor, words, patterns in anchors:
                    if all(map(text.__contains__, words)) and match(anchor, node, {}):
                        block = node.ancestors()[0]
                        siblings = statements_of(block) if block.kind() in source.language.blocks else []
                        found = (_match_around(node, anchor, each, siblings, source) for each in patterns)
                        yield from filter(None, found)


def _of_kind(source: Source, kind: str) -> list[Node]:
    try:
        return source.root.find_all(kind=kind)
    except RuntimeError:  # it is a TypeScript pattern's kind, which JavaScript's grammar lacks
        return []


def _leaves(template: Template) -> list[str]:
    return [leaf for child in template.children for leaf in _leaves(child)] or [template.text]


def _match_around(
    node: Node, anchor: Template, pattern: Pattern, siblings: list[Node], source: Source
) -> Match | None:
    """Match the whole pattern against the statements around `node`, which matches its anchor."""
    first = bisect_left(siblings, span(node), key=span) - pattern.templates.index(anchor)
    nodes = [node] if pattern.is_expression else siblings[first : first + len(pattern.templates)]
    if first < 0 or not nodes:
        return None
    templates, code, declaration, bindings = pattern.templates, nodes, "", Bindings()
    if pattern.declaration:
        if (declared := _declared(nodes[0])) is None:
            return None
        name, *_, value = templates[0].children[-1].children
        templates, code = [name, value, *templates[1:]], [*declared, *nodes[1:]]
        declaration = source.text[span(nodes[0])[0] : span(declared[1])[0]]
    return (
        Match(pattern, nodes, node, bindings, declaration) if match_all(templates, code, bindings) else None
    )


def _declared(statement: Node) -> tuple[Node, Node] | None:
    """Return the name and the value of `name: Type = value` or `let name = value`."""
    inner = statements(statement)
    if len(inner) == 1 and inner[0].kind() in ("assignment", "variable_declarator"):
        pieces = parts(inner[0])
        if pieces[0].kind() == "identifier" and len(pieces) > 2 and pieces[-2].kind() == "=":
            return pieces[0], pieces[-1]
    return None
