"""Defines a finding, which proposes a change to one place in one file, and the score that ranks it."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from ..parsing.sources import WIDE, Source
from ..parsing.syntax import CONDITIONALS, STRINGS, Language, Node, enclosing_name, line_of, span, word_set
from ..state import Lesson

MODEL_DOUBT = "a model wrote it, and nothing shows that it is right"
# The score loses this much for each…
PER_LEVEL = 0.05  # added level of nesting
PER_COLUMN = 0.005  # added column past the file's width
PER_CONDITIONAL = 0.15  # added conditional expression, which saves characters but no reading
PER_OPERATOR = 0.05  # operator in one statement, beyond EASY_OPERATORS and the old code's most
PER_LOST_NAME = 0.03
PER_LOST_COMMENT = 0.15
PER_JUDGE_POINT = 0.1  # point below JUDGE_NEUTRAL, on the judge's scale of 1 to 5
EASY_OPERATORS = 3
JUDGE_NEUTRAL = 3

_NESTING = CONDITIONALS | word_set(
    """block list_comprehension set_comprehension dictionary_comprehension generator_expression lambda
    argument_list statement_block arrow_function arguments"""
)
_OPERATOR = re.compile(r"_operator$|^(?:binary|unary|ternary|conditional)_expression$")
_NAMING = frozenset({"assignment", "variable_declarator"})
# A score may forgive the loss of names that move into a helper, or of a comment that is itself rewritten.
Forgiven = Literal["", "names", "comments"]


class Finding(NamedTuple):
    path: str  # relative to the workspace, with forward slashes
    line: int
    function: str  # empty outside a function
    start: int  # the offset of `before` in the file's text
    before: str
    lead: str  # the text before it on its first line
    trail: str  # the text after it on its last line
    id: str = ""  # stays the same when the code around it moves
    pattern: str = ""
    title: str = ""
    after: str = ""
    score: float = 0
    doubt: str = ""  # why it is only a suggestion; empty if it is safe
    fingerprint: str = ""  # like `id`, but the same in a file of any name
    lacks: str = ""  # a helper that `after` calls and the file does not have
    teaches: tuple[str, Lesson] | None = None  # the pattern that a yes would add, with a name for it

    @classmethod
    def at(cls, source: Source, nodes: Sequence[Node]) -> "Finding":
        """Return a finding that holds only the place of `nodes`. The caller fills in the proposal."""
        start, end = span(*nodes)
        function, around = enclosing_name(nodes[0]), source.line_around(start, end)
        return cls(source.path, line_of(nodes[0]), function, start, source.text[start:end], *around)

    def identified(self, *facts: str) -> "Finding":
        """Return the finding with an id and a fingerprint, made from its function and `facts`."""
        facts = (self.function, *facts)
        return self._replace(id=identify(self.path, *facts), fingerprint=identify(*facts))

    def overlaps(self, other: "Finding") -> bool:
        return self.start < other.end and other.start < self.end

    @property
    def safe(self) -> bool:
        return not self.doubt

    @property
    def by_model(self) -> bool:
        return self.doubt == MODEL_DOUBT

    @property
    def end(self) -> int:
        return self.start + len(self.before)


def identify(*facts: str) -> str:
    """Return a short digest of the facts, ignoring white space."""
    words = "\0".join("".join(fact.split()) for fact in facts)
    return hashlib.sha256(words.encode("utf-8", "replace")).hexdigest()[:10]


class _Traits:
    """Measures the properties of a snippet that make it harder to read."""

    def __init__(self, text: str, language: Language, width: int) -> None:
        nodes = dict(_with_nesting(language.parse_leniently(text), 0))
        self.nesting = max(nodes.values())
        self.overrun = sum(max(0, len(line.expandtabs(4)) - width) for line in text.split("\n"))
        self.conditionals = sum(node.kind() in CONDITIONALS for node in nodes)
        by_statement = Counter(_statement_of(node) for node in nodes if _OPERATOR.search(node.kind()))
        self.operators = max(by_statement.values(), default=0)  # in the statement that has the most
        self.names = {node.text() for node in nodes if node.kind() == "identifier"}
        targets = {node.named_children()[0].text() for node in nodes if node.kind() in _NAMING}
        self.given_names = self.names & targets
        self.comments = Counter(node.text().strip() for node in nodes if node.kind() == "comment")


def s_score(
    before: str, after: str, language: Language, indent: str = "", width: int = WIDE, may_lose: Forgiven = ""
) -> float:
    """Return how much shorter `after` is, less what it costs in clarity, from 0 to 1.

    Both texts start after `indent` on their first line.
    """
    if len(after) >= len(before):
        return 0.0
    old, new = _Traits(indent + before, language, width), _Traits(indent + after, language, width)
    clarity_penalty = (
        PER_LEVEL * max(0, new.nesting - old.nesting)
        + PER_COLUMN * max(0, new.overrun - old.overrun)
        + PER_CONDITIONAL * max(0, new.conditionals - old.conditionals)
        + PER_OPERATOR * max(0, new.operators - max(old.operators, EASY_OPERATORS))
        + (0 if may_lose == "names" else PER_LOST_NAME * len(old.given_names - new.names))
        + (0 if may_lose == "comments" else PER_LOST_COMMENT * (old.comments - new.comments).total())
    )
    return _clamp(1 - len(after) / len(before) - clarity_penalty)


def judged(score: float, readability: int) -> float:
    """Return the score after a judge's mark, which can only lower it."""
    return _clamp(score - PER_JUDGE_POINT * max(0, JUDGE_NEUTRAL - readability))


def _clamp(score: float) -> float:
    return round(min(1.0, max(0.0, score)), 3)


def _with_nesting(node: Node, depth: int) -> Iterator[tuple[Node, int]]:
    """Yield every named node with its level of nesting."""
    yield node, depth
    for child in () if node.kind() in STRINGS else node.named_children():
        yield from _with_nesting(child, depth + (node.kind() in _NESTING))


def _statement_of(node: Node) -> tuple[int, int]:
    holders = (outer for outer in node.ancestors() if outer.kind().endswith(("statement", "declaration")))
    return span(next(holders, node))
