"""Matches code with holes: `$NAME` is one expression, and `$$$NAME` any run of arguments or statements.

ast-grep's own patterns cannot span statements, and they overlook what the code has in addition, such as
a loop's `else`. A rewrite needs both, so templates are matched here, node for node.
"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..parsing.syntax import STRINGS, Language, Node, indent_of, parse, parts, statements, without_braces

HOLE = re.compile(r"\$(?:\$\$)?[A-Z][A-Z0-9_]*\b")
_ONE, _MANY = "µ", "µµµ"  # `$` cannot start a name in Python
_DISGUISED = re.compile("µ(?:µµ)?[A-Z][A-Z0-9_]*")
Bindings = dict[str, Sequence[Node]]  # by hole, such as "$ITEM"


class Template(NamedTuple):
    kind: str
    text: str  # of a leaf or a hole
    children: tuple["Template", ...] = ()

    @property
    def is_hole(self) -> bool:
        return self.kind in (_ONE, _MANY)


def disguise(text: str) -> str:
    """Return `text` with its holes spelled as names, so that it parses."""
    return HOLE.sub(lambda hole: hole[0].replace("$", _ONE), text)


def reveal(text: str) -> str:
    """Undo `disguise`."""
    return _DISGUISED.sub(lambda name: name[0].replace(_ONE, "$"), text)


def parse_template(text: str, language: Language) -> list[Node]:
    return statements(parse(disguise(text), language))


def compile_template(node: Node) -> Template:
    """Turn a parsed, disguised template into the tree that `match` walks."""
    node = without_braces(node)
    text = node.text()
    name = text.rstrip(";") if node.kind() == "expression_statement" else text
    if _DISGUISED.fullmatch(name) and (name.startswith(_MANY) or node.is_leaf()) and node.kind() != "block":
        return Template(_MANY if name.startswith(_MANY) else _ONE, reveal(name))
    if node.kind() in STRINGS or node.is_leaf():
        return Template(node.kind(), text)
    return Template(node.kind(), "", tuple(map(compile_template, parts(node))))


def match(template: Template, node: Node, bindings: Bindings) -> bool:
    """Tell whether `node` has the template's form, and add what fills each hole to `bindings`."""
    if template.kind == _MANY:
        return _bind(
            template.text, statements(node) if node.kind() == "statement_block" else [node], bindings
        )
    if template.kind == _ONE:
        return node.is_named() and _bind(template.text, [node], bindings)
    node = without_braces(node)
    if template.kind != node.kind():
        return False
    if not template.children:
        return template.text == node.text()
    return match_all(template.children, parts(node), bindings)


def match_all(templates: Sequence[Template], nodes: Sequence[Node], bindings: Bindings) -> bool:
    """Match a list of nodes. One template may be a `$$$` hole, which takes what the others leave."""
    run = next((index for index, template in enumerate(templates) if template.kind == _MANY), None)
    if run is not None and len(nodes) != len(templates):
        end = len(nodes) - (len(templates) - run - 1)
        return (
            end >= run
            and match_all(templates[:run], nodes[:run], bindings)
            and match_all(templates[run + 1 :], nodes[end:], bindings)
            and _bind(templates[run].text, nodes[run:end], bindings)
        )
    return len(templates) == len(nodes) and all(
        match(template, node, bindings) for template, node in zip(templates, nodes, strict=True)
    )


def _bind(hole: str, nodes: Sequence[Node], bindings: Bindings) -> bool:
    """Give the hole its nodes, or check that they read the same as those that it has."""
    earlier = bindings.setdefault(hole, nodes)
    return earlier is nodes or [node.text() for node in earlier] == [node.text() for node in nodes]


def substitute(template: str, fills: Mapping[str, str]) -> str:
    """Fill those holes of `template` that are in `fills`. A fill's later lines are indented to match."""

    def filled(line: str) -> str:
        return HOLE.sub(lambda hole: fills.get(hole[0], hole[0]).replace("\n", "\n" + indent_of(line)), line)

    return "\n".join(map(filled, template.split("\n")))


def on_one_line(text: str) -> str:
    """Join a bracketed expression that is spread over several lines."""
    return re.sub(r"\s*\n\s*", " ", re.sub(r"(?<=[(\[{])\s*\n\s*|,?\s*\n\s*(?=[)\]}])", "", text))
