"""A file as units (its functions, and its top level), each a list of steps: statements and their headers.

A step is a row of words in which variables, layout, comments and types leave no trace:

    rows.append(clean(line, "x"))   ->   $ .append ( .clean ( $ L '5c1e

Names start with a dot and values with a quote; the rest is syntax.
"""

import re
from enum import Enum
from typing import NamedTuple
from zlib import crc32

from ..functions import enclosing_name, own_name
from ..languages import COMMENT, Node, parse_leniently
from ..sources import Source

NAME, VALUE, VARIABLE, LITERAL = ".", "'", "$", "L"
ACCEPTED = "tidelamp: accept-repeat"
MAX_STEPS = 300  # a longer unit is cut up, because comparing two takes time in the square of this
_WRAPPER_LINES = 150  # a longer function is a name space: the functions in it stand for themselves

_STRINGS = frozenset({"string", "concatenated_string", "template_string"})
_LITERALS = frozenset({"integer", "float", "number", "regex", "jsx_text"})
_TEXT = frozenset({"string_content", "string_fragment", "escape_sequence"})
_SKIPPED = frozenset(
    """comment html_comment ; , : . ( ) [ ] { } ${ => -> const let var as line_continuation optional_chain ?.
    type type_annotation type_arguments type_parameters decorator export default import_statement
    import_from_statement future_import_statement export_clause interface_declaration type_alias_declaration
    type_alias_statement enum_declaration ambient_declaration function_signature pass_statement
    format_specifier type_conversion empty_statement""".split()  # noqa: SIM905
)
_MARKS = {
    **dict.fromkeys(("argument_list", "arguments"), "("),
    **dict.fromkeys(("subscript", "subscript_expression"), "["),
    **dict.fromkeys(("list", "array"), "[]"),
    **dict.fromkeys(("dictionary", "object"), "{}"),
}
_CLAUSES = frozenset(
    """else_clause elif_clause except_clause finally_clause catch_clause case_clause switch_case
    switch_default lexical_declaration variable_declaration""".split()  # noqa: SIM905
)
_CLASSES = frozenset({"class_definition", "class_declaration", "abstract_class_declaration", "class"})
_CASTS = frozenset({"as_expression", "satisfies_expression", "non_null_expression"})
_CALLS = frozenset({"call", "call_expression"})
_KEYED = frozenset({"keyword_argument", "pair", "pair_pattern"})
_SHORTHAND = frozenset({"shorthand_property_identifier", "shorthand_property_identifier_pattern"})
_PROPERTIES = frozenset({"property_identifier", "private_property_identifier"})
# Their first named child gets a value.
_BINDERS = frozenset(
    """assignment for_statement for_in_clause named_expression as_pattern_target variable_declarator
    for_in_statement catch_clause lambda_parameters""".split()  # noqa: SIM905
)
# The Python grammar takes time in the square of a run of comment lines.
_PYTHON_COMMENT_LINE = re.compile(r"^[ \t]*+#(?!.*(?:\"\"\"|''')).*", re.MULTILINE)
_LEAD_IN = ("#", "//", "/*", "*", "@")


class CodeStep(NamedTuple):
    words: str
    line: int
    end_line: int


class Unit(NamedTuple):
    path: str
    function: str  # empty at the top level, and for a function without a name
    line: int
    end_line: int
    is_function: bool
    is_accepted: bool
    outside: str  # digests of the variables that it uses and does not bind
    steps: tuple[CodeStep, ...]


def units_of(source: Source, path: str) -> list[Unit]:
    """Code that is half written, or newer than the grammar, is read as far as it goes."""
    text = _PYTHON_COMMENT_LINE.sub("", source.text) if source.language.is_python else source.text
    root = parse_leniently(text, source.language)
    file = _File(source, path, [], set())
    top = _Reader(file, _Role.TOP, 1)
    top.visit(root.children())
    top.finish("", root)
    return sorted(file.units, key=lambda unit: unit.line)


class _File(NamedTuple):
    source: Source
    path: str
    units: list[Unit]
    read: set[int]  # where the functions start that have a unit


class _Role(Enum):
    """What a unit holds beside its own statements. A function with a name always has a unit too."""

    TOP = "no function"
    WRAPPER = "its callbacks"
    FUNCTION = "all its inner functions"


class _Reader:
    """Gathers the steps of one unit."""

    def __init__(self, file: _File, role: _Role, line: int) -> None:
        self._file, self._role, self._line = file, role, line
        self._functions = file.source.language.functions
        self._steps: list[tuple[list[str], int, int]] = []
        self._words: list[str] = []
        self._bound: set[str] = set()
        self._used: set[str] = set()

    def finish(self, function: str, node: Node) -> None:
        source, extent = self._file.source, node.range()
        line, end_line = extent.start.line + 1, extent.end.line + 1
        self._end_step(end_line)
        steps = [CodeStep(" ".join(map(self._resolve, words)), *lines) for words, *lines in self._steps]
        is_top = self._role is _Role.TOP
        if is_top:  # it has no one place for a mark, so each covers the rest of its paragraph
            steps = [step for step in steps if not _paragraph_is_accepted(source, step.line)]
        is_accepted = not is_top and _is_accepted(source, line, end_line)
        is_whole = not is_top and len(steps) <= MAX_STEPS
        outside = " ".join(sorted(map(value_of, self._used - self._bound)))
        for start in range(0, len(steps), MAX_STEPS):
            piece = tuple(steps[start : start + MAX_STEPS])
            lines = (line, end_line) if is_whole else (piece[0].line, piece[-1].end_line)
            unit = Unit(self._file.path, function, *lines, is_whole, is_accepted, outside, piece)
            self._file.units.append(unit)

    def _resolve(self, word: str) -> str:
        """A name that is called, or is capitalised, is a variable only if this unit binds it."""
        if word[0] != "\0":
            return word
        return VARIABLE if word[1:] in self._bound else NAME + word[1:]

    def _end_step(self, end_line: int) -> None:
        words, self._words = self._words, []
        if any(word[0] not in (LITERAL, VALUE) for word in words):  # else it is a docstring
            self._steps.append((words, self._line, max(self._line, end_line)))

    def visit(self, nodes: list[Node]) -> None:
        """This runs for every node of every file, so the common cases come first."""
        for node in nodes:
            kind = node.kind()
            if kind in _SKIPPED:
                continue
            if kind == "identifier":
                self._used.add(name := node.text())
                self._words.append("\0" + name if name.lstrip("_")[:1].isupper() else VARIABLE)
            elif kind in _PROPERTIES:
                self._words.append(NAME + node.text().lstrip("#"))
            elif kind in _STRINGS or kind in _LITERALS:
                self._visit_literal(kind, node)
            elif children := node.children():
                self._visit_branch(kind, node, children)
            elif kind in _SHORTHAND:
                self._words += value_of(node.text()), VARIABLE
            else:
                self._words.append(VARIABLE if kind == "this" else kind.replace(" ", "_") or "?")

    def _visit_branch(self, kind: str, node: Node, children: list[Node]) -> None:
        if kind == "attribute":
            self.visit(children[:-1])
            self._words.append(NAME + children[-1].text())
        elif kind in _CALLS and children[0].kind() == "identifier":
            self._words.append("\0" + children[0].text())
            self.visit(children[1:])
        elif kind in _KEYED and children[0].kind() in ("identifier", "property_identifier"):
            self._words.append(value_of(children[0].text()))
            self.visit(children[2:])
        elif kind in self._functions:
            self._visit_function(node)
        elif kind in _CLASSES:
            self._visit_methods(node)
        elif kind in _CASTS:
            self.visit(children[:1])
        elif kind.endswith("_statement") or kind in _CLAUSES:
            extent = node.range()
            self._end_step(self._line)
            self._line = extent.start.line + 1
            self._visit_plain(kind, node, children)
            self._end_step(extent.end.line + 1)
            self._line = extent.end.line + 1
        else:
            self._visit_plain(kind, node, children)

    def _visit_plain(self, kind: str, node: Node, children: list[Node]) -> None:
        if kind in _MARKS:
            self._words.append(_MARKS[kind])
        elif kind in _BINDERS and (targets := node.named_children()):
            self._bind(targets if kind == "lambda_parameters" else targets[:1])
        self.visit(children)

    def _bind(self, nodes: list[Node]) -> None:
        for node in nodes:
            kind = node.kind()
            if kind == "identifier" or kind in _SHORTHAND:
                self._bound.add(node.text())
            elif kind.endswith(("_parameter", "assignment_pattern")):
                self._bind([part for part in node.named_children() if "modifier" not in part.kind()][:1])
            elif "pattern" in kind or kind.endswith("parameters"):
                self._bind(node.named_children())

    def _visit_literal(self, kind: str, node: Node) -> None:
        if kind == "concatenated_string":
            parts = [part for string in node.children() for part in string.children()]
        else:
            parts = node.children() if kind in _STRINGS else [node]
        text = "".join(part.text() for part in parts if part is node or part.kind() in _TEXT)
        if kind != "jsx_text" or (text := text.strip()):
            self._words += LITERAL, value_of(text)
        for part in parts:
            if part.kind() in ("interpolation", "template_substitution"):
                self.visit(part.children())

    def _visit_methods(self, node: Node) -> None:
        """A class's fields are declarations, which no call could replace."""
        for child in node.named_children():
            kind = child.kind()
            if kind in self._functions:
                self._visit_function(child)
            elif kind not in (COMMENT, "expression_statement", "decorator"):
                self._visit_methods(child)

    def _visit_function(self, node: Node) -> None:
        name, extent = own_name(node), node.range()
        is_part = self._role is _Role.FUNCTION or (self._role is _Role.WRAPPER and not name)
        if is_part:
            self._words.append("function")
            self._visit_body(node, name)
        if (is_part and not name) or extent.start.index in self._file.read:
            return
        self._file.read.add(extent.start.index)
        is_wrapper = not name or extent.end.line - extent.start.line > _WRAPPER_LINES
        reader = _Reader(self._file, _Role.WRAPPER if is_wrapper else _Role.FUNCTION, extent.start.line + 1)
        if (body := node.field("body")) and body.kind() not in self._file.source.language.blocks:
            reader._words.append("return")
        reader._visit_body(node, name)
        reader.finish(enclosing_name(node, self._file.source.language), node)

    def _visit_body(self, function: Node, name: str) -> None:
        self._bound.add(name)
        self._bind([part for field in ("parameters", "parameter") if (part := function.field(field))])
        if body := function.field("body"):
            self.visit([body])


def value_of(text: str) -> str:
    """A digest, so that no secret in a string reaches the index."""
    return f"{VALUE}{crc32(text.encode()):x}"


def _is_accepted(source: Source, line: int, end_line: int) -> bool:
    """Whether the mark is in those lines, or among the comments and decorators just above them."""
    if ACCEPTED not in source.text:
        return False
    lines = source.text.split("\n")
    while line > 1 and lines[line - 2].lstrip().startswith(_LEAD_IN):
        line -= 1
    return any(ACCEPTED in each for each in lines[line - 1 : end_line])


def _paragraph_is_accepted(source: Source, line: int) -> bool:
    if ACCEPTED not in source.text:
        return False
    return ACCEPTED in "\n".join(source.text.split("\n")[:line]).rpartition("\n\n")[2]
