"""s_score: how much shorter a rewrite is, less what it costs in clarity."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from .languages import COMMENT, STRINGS, Language, Node, parse_leniently, span
from .sources import WIDE

PER_LEVEL = 0.05  # of added nesting
PER_COLUMN = 0.005  # by which lines newly run past the width
PER_CONDITIONAL = 0.15  # it saves keywords and indentation, but nothing that a reader has to follow
PER_OPERATOR = 0.05  # that one statement newly packs, beyond EASY_OPERATORS
EASY_OPERATORS = 3
PER_LOST_NAME = 0.03
PER_LOST_COMMENT = 0.15
PER_JUDGE_POINT = 0.1  # below JUDGE_NEUTRAL, on the judge's scale of 1 to 5
JUDGE_NEUTRAL = 3

_NESTING = frozenset(
    [
        "block",
        "list_comprehension",
        "set_comprehension",
        "dictionary_comprehension",
        "generator_expression",
        "lambda",
        "conditional_expression",
        "argument_list",
        "statement_block",
        "arrow_function",
        "ternary_expression",
        "arguments",
    ]
)
_CONDITIONALS = frozenset({"conditional_expression", "ternary_expression"})
_OPERATOR = re.compile(r"_operator$|^(?:binary|unary|ternary|conditional)_expression$")
_NAMING = frozenset({"assignment", "variable_declarator"})


class _Traits(NamedTuple):
    nesting: int
    overrun: int
    conditionals: int
    operators: int  # of its densest statement
    given_names: set[str]
    names: set[str]
    comments: Counter[str]


def s_score(
    before: str,
    after: str,
    language: Language,
    indent: str = "",
    width: int = WIDE,
    *,
    comments_may_change: bool = False,
    names_move: bool = False,
) -> float:
    """From 0 to 1. Both texts start in the middle of a line that is indented by `indent`."""
    if len(after) >= len(before):
        return 0.0
    old, new = _traits(indent + before, language, width), _traits(indent + after, language, width)
    clarity_penalty = (
        PER_LEVEL * max(0, new.nesting - old.nesting)
        + PER_COLUMN * max(0, new.overrun - old.overrun)
        + PER_CONDITIONAL * max(0, new.conditionals - old.conditionals)
        + PER_OPERATOR * max(0, new.operators - max(old.operators, EASY_OPERATORS))
        + (0 if names_move else PER_LOST_NAME * len(old.given_names - new.names))
        + (0 if comments_may_change else PER_LOST_COMMENT * (old.comments - new.comments).total())
    )
    return _clamp(1 - len(after) / len(before) - clarity_penalty)


def judged(score: float, readability: int) -> float:
    """`score` after a judge's verdict, which can only lower it."""
    return _clamp(score - PER_JUDGE_POINT * max(0, JUDGE_NEUTRAL - readability))


def _clamp(score: float) -> float:
    return round(min(1.0, max(0.0, score)), 3)


def _traits(text: str, language: Language, width: int) -> _Traits:
    nodes = list(_with_nesting(parse_leniently(text, language), 0))
    names = {node.text() for node, _ in nodes if node.kind() == "identifier"}
    given = names & {node.named_children()[0].text() for node, _ in nodes if node.kind() in _NAMING}
    remarks = Counter(node.text().strip() for node, _ in nodes if node.kind() == COMMENT)
    conditionals = sum(node.kind() in _CONDITIONALS for node, _ in nodes)
    by_statement = Counter(_statement_of(node) for node, _ in nodes if _OPERATOR.search(node.kind()))
    operators = max(by_statement.values(), default=0)
    overrun = sum(max(0, len(line.expandtabs(4)) - width) for line in text.split("\n"))
    return _Traits(max(depth for _, depth in nodes), overrun, conditionals, operators, given, names, remarks)


def _with_nesting(node: Node, depth: int) -> Iterator[tuple[Node, int]]:
    yield node, depth
    for child in () if node.kind() in STRINGS else node.named_children():
        yield from _with_nesting(child, depth + (node.kind() in _NESTING))


def _statement_of(node: Node) -> tuple[int, int]:
    holders = (outer for outer in node.ancestors() if outer.kind().endswith(("statement", "declaration")))
    return span(next(holders, node))
