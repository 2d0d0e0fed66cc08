"""A file's functions as shapes: their tokens with names and literals taken out, and what was taken."""

import sys
from hashlib import blake2b
from itertools import accumulate
from typing import NamedTuple

from ..functions import enclosing_name
from ..languages import COMMENT, LITERALS, Node, of_kinds, span, statements
from ..sources import Source

GAP = "·"  # in a shape, where a name or a literal was
END = ";"  # of each statement
NAME, VARIABLE, LITERAL = range(3)  # what stood there; a variable is a name that is given a value

_NAMES = frozenset({"identifier", "shorthand_property_identifier_pattern"})
_SKIPPED = frozenset({COMMENT, ";", ",", "line_continuation", "type", "type_annotation", "->"})
# Where the first named child gets a value, and what passes that on to the names inside it.
_BINDERS = frozenset(
    [
        "assignment",
        "augmented_assignment",
        "for_statement",
        "for_in_clause",
        "named_expression",
        "as_pattern_target",
        "variable_declarator",
        "assignment_expression",
        "augmented_assignment_expression",
        "for_in_statement",
        "catch_clause",
        "default_parameter",
        "typed_parameter",
        "typed_default_parameter",
        "required_parameter",
        "optional_parameter",
        "assignment_pattern",
    ]
)
_PARAMETER_LISTS = frozenset({"parameters", "formal_parameters", "lambda_parameters"})
_SPECIAL = _BINDERS | _PARAMETER_LISTS | {"attribute", "keyword_argument"}


class Statement(NamedTuple):
    shape: bytes  # a digest of its tokens
    token_start: int
    token_end: int
    gap_start: int
    gap_end: int
    line: int
    last_line: int
    start: int  # in characters of its block's `code`


class Block(NamedTuple):
    """The statements of one block."""

    file: "Shapes"
    function: str
    code: str  # of the statement at the top of the file that holds it
    is_body: bool  # of the function itself
    statements: list[Statement]


class Shapes:
    def __init__(self, source: Source, path: str) -> None:
        self.path = path
        self.language = source.language
        self.tokens: list[str] = []
        self.fillings: list[str] = []  # one for each gap
        self.roles = bytearray()
        self.runs: list[Block] = []
        marks = (self.language.comment_mark, *(() if self.language.is_python else ("/*", "* ", "*/")))
        is_code = (
            any(map(str.isalnum, line)) and not line.lstrip().startswith(marks)
            for line in source.text.split("\n")
        )
        self._code_lines_before = list(accumulate(is_code, initial=0))
        self._function: str | None = None
        self._code, self._code_start = "", -1
        self._find_functions(source.root)

    def code_lines(self, first: Statement, last: Statement) -> int:
        """Not counting comments, blank lines or lines with only a bracket."""
        return self._code_lines_before[last.last_line] - self._code_lines_before[first.line - 1]

    def _find_functions(self, root: Node) -> None:
        done_until = -1
        for node in of_kinds(root, self.language.functions):
            extent = node.range()
            if extent.start.index >= done_until:
                top = [node, *node.ancestors()][-2]
                if (start := span(top)[0]) != self._code_start:
                    self._code, self._code_start = top.text(), start
                first_gap = len(self.roles)
                self._visit_function(node)
                self._mark_variables(range(first_gap, len(self.roles)))
                done_until = extent.end.index

    def _mark_variables(self, gaps: range) -> None:
        """A name that gets a value anywhere in a function, or in one inside it, is a variable all over it."""
        variables = {self.fillings[gap] for gap in gaps if self.roles[gap] == VARIABLE}
        for gap in gaps:
            if self.fillings[gap] in variables:
                self.roles[gap] = VARIABLE

    def _visit_function(self, node: Node) -> None:
        outer, self._function = self._function, enclosing_name(node, self.language)
        for child in node.children():
            if child.kind() in self.language.blocks:
                self._visit_block(child, is_body=True)
            else:
                # Its name is a variable only of a function around it.
                is_variable = child.kind() == "identifier" and (
                    outer is not None or child != node.field("name")
                )
                self._visit([child], VARIABLE if is_variable else NAME)
        self._function = outer

    def _visit_block(self, block: Node, *, is_body: bool) -> None:
        tokens, run = self.tokens, Block(self, self._function or "", self._code, is_body, [])
        tokens.append("{")
        for node in statements(block):
            token_start, gap_start = len(tokens), len(self.fillings)
            self._visit([node], NAME)
            if tokens[token_start:] == [GAP] and self.roles[-1] == LITERAL:  # a docstring
                del tokens[-1], self.fillings[-1], self.roles[-1]
                continue
            tokens.append(END)
            extent = node.range()
            places = token_start, len(tokens), gap_start, len(self.fillings)
            shape = blake2b(" ".join(tokens[token_start:]).encode(), digest_size=8).digest()
            lines = extent.start.line + 1, extent.end.line + 1
            run.statements.append(Statement(shape, *places, *lines, extent.start.index - self._code_start))
        tokens.append("}")
        self.runs.append(run)

    def _visit(self, nodes: list[Node], role: int) -> None:
        """This runs for every node of every file, so the common cases come first."""
        for node in nodes:
            kind = node.kind()
            if kind in _NAMES or kind in LITERALS:
                self.tokens.append(GAP)
                self.fillings.append(sys.intern(node.text()))
                self.roles.append(LITERAL if kind in LITERALS else role)
            elif kind in _SKIPPED:
                continue
            elif not (children := node.children()):
                self.tokens.append(sys.intern(node.text()))
            elif kind in _SPECIAL:
                self._visit_special(kind, children)
            elif kind in self.language.blocks:
                self._visit_block(node, is_body=False)
            elif kind in self.language.functions:
                self._visit_function(node)
            else:
                self._visit(children, role if role and "pattern" in kind else NAME)

    def _visit_special(self, kind: str, children: list[Node]) -> None:
        if kind == "attribute":  # the names of attributes and keywords are part of the shape
            self._visit(children[:-1], NAME)
            self.tokens.append(sys.intern(children[-1].text()))
        elif kind == "keyword_argument":
            self.tokens.append(sys.intern(children[0].text()))
            self._visit(children[1:], NAME)
        elif kind in _PARAMETER_LISTS:
            self._visit(children, VARIABLE)
        else:
            after_target = 1 + next((at for at, child in enumerate(children) if child.is_named()), 0)
            self._visit(children[:after_target], VARIABLE)
            self._visit(children[after_target:], NAME)
