"""Parses Python, JavaScript and TypeScript with ast-grep, and answers common questions about the trees."""

import ast
import re
import warnings
from collections.abc import Hashable, Iterable
from functools import partial
from typing import NamedTuple

from ....extras import MissingExtraError

try:
    from ast_grep_py import SgNode, SgRoot
except ImportError:
    raise MissingExtraError("patterns") from None

Node = SgNode


def word_set(words: str) -> frozenset[str]:
    """Return the words of a text as a set. The tables of node kinds are written this way."""
    return frozenset(words.split())


# Strings are compared as whole texts, because their child nodes leave some of the text out.
STRINGS = word_set("string concatenated_string template_string regex")
LITERALS = STRINGS | word_set("integer float number true false")
CLASSES = word_set("class_definition class_declaration")
CONDITIONALS = word_set("conditional_expression ternary_expression")
_WRAPPERS = word_set("decorated_definition export_statement variable_declarator lexical_declaration")
_AROUND_ONE = word_set("parenthesized_expression required_parameter")
_NOISE = word_set("comment ; line_continuation")
_SCRIPT_FUNCTIONS = word_set(
    """function_declaration function_expression generator_function generator_function_declaration
    arrow_function method_definition"""
)
FUNCTIONS = _SCRIPT_FUNCTIONS | {"function_definition"}
# ast-grep's grammar lacks some valid TypeScript. Before parsing, each expression's group is overwritten
# with the text beside it and padded with spaces, so that every position still holds for the real text.
# No rewrite takes text from these stand-ins: each is checked against a strict parse of the real code.
_STAND_INS = (
    (r"[^\s<(,=:?&|\[{;](?<!=>)\s*\n[ \t]*([ \t])<(?! )", ";"),  # a call signature on a new line
    (r"[<,]\s*(in +out|in|out) +(?!(?:extends|as|in|instanceof|satisfies)\b)[\w$]", " "),  # variance
    (r"\bexport +(type) +\*", " "),
    (r"\bimport +(defer) +\*", " "),
    (r"\bfrom +[\"'].*[\"'] +(with *\{[^{}\n]*\})", " "),
    (r"\b(import\([\"'][^\"'\n]*[\"']\))(?:\.[A-Z]|>)", "_"),  # as a type
    (r"\bfor *(?:await *)?\((await using|using) +[\w$]+ +of\b", "let"),
    (r"\b(?:static|override|private|protected|public) +(accessor) +[#\w$]", " "),
    (r"\bkeyof +(readonly) ", " "),
    (r"\(((?:any|string|number|boolean|object|symbol|unknown))\) *=>", "_"),  # as a parameter's name
    (r"[\w$](<\{[^`]{0,500}?\}>)`", " "),  # a tagged template's type argument
    (r"\n[ \t]*(in|instanceof)\??:", "_"),  # as a property's name
    # `as` and `abstract` as the names of variables
    (r"(?:\b(?:const|let|var|return) +|[=(?:] *|\n[ \t]*)(as|abstract)(?: *[=.,;)+]|[(\[\n])", "_"),
    (r"(&)(?![&#]|\w+;)(?=[^<>{}]{0,200}</)", "_"),  # in the text of JSX
)
# Types hold no code that runs, so no rewrite depends on how they are read.
TYPES = word_set(
    """interface_declaration type_alias_declaration ambient_declaration type_annotation type_parameters
    type_arguments object_type"""
)


class UnparsableError(ValueError):
    """Raised for code that cannot be read. The message says why, without naming the file."""


class Language(NamedTuple):
    """Parses one language, and describes what differs between the languages' syntax trees."""

    grammar: str  # ast-grep's name for it
    family: str  # "python" or "javascript": a pattern applies to every language of its family
    comment_mark: str
    blocks: frozenset[str]  # the node kinds whose children are statements
    functions: frozenset[str]

    @property
    def is_python(self) -> bool:
        return self.family == "python"

    def parse_leniently(self, text: str) -> Node:
        """Return the tree of `text`, with error nodes where it is broken."""
        return SgRoot(text, self.grammar).root()

    def parse(self, text: str) -> Node:
        """Return the tree of `text`, or raise `UnparsableError` at any syntax error."""
        root = self.parse_leniently(text)
        if self.is_python:
            parse_python(text)  # ast-grep accepts much that Python does not
        elif text.strip():
            _refuse_errors(syntax_errors(root))
        return root

    def statements_in(self, root: Node) -> list[Node]:
        """Return the statements of every block in the tree, at any depth."""
        return [each for block in of_kinds(root, self.blocks) for each in statements(block)]

    def meaning(self, snippet: str, indent: str = "") -> Hashable | None:
        """Return a value that is equal for snippets that differ only in layout, comments and brackets.

        It is None for a snippet that does not parse. `indent` is the indentation of its first line.
        """
        try:
            if self.is_python:
                return ast.dump(parse_python(f"if 1:\n{indent}{snippet}" if indent else snippet))
            return _outline(self.parse(snippet))
        except (UnparsableError, RecursionError):
            return None


PYTHON = Language("python", "python", "#", word_set("module block"), word_set("function_definition"))
_SCRIPT_BLOCKS = word_set("program statement_block")
JAVASCRIPT = Language("javascript", "javascript", "//", _SCRIPT_BLOCKS, _SCRIPT_FUNCTIONS)
TYPESCRIPT = JAVASCRIPT._replace(grammar="typescript")
BY_SUFFIX = {
    **dict.fromkeys((".py", ".pyw"), PYTHON),
    **dict.fromkeys((".js", ".mjs", ".cjs", ".jsx"), JAVASCRIPT),
    **dict.fromkeys((".ts", ".mts", ".cts"), TYPESCRIPT),
    ".tsx": JAVASCRIPT._replace(grammar="tsx"),
}


def parse_script(text: str, language: Language) -> Node:
    """Return the tree of a JavaScript or TypeScript file. A syntax error inside a type is passed over."""
    root = language.parse_leniently(text)
    if text.strip() and syntax_errors(root):
        for expression, filler in _STAND_INS:
            text = re.sub(expression, partial(_overwritten, filler=filler), text)
        root = language.parse_leniently(text)
        _refuse_errors(list(filter(_is_in_code, syntax_errors(root))))
    return root


def _is_in_code(error: Node) -> bool:
    """Tell whether a syntax error affects code that runs. A missing brace lets a type swallow such code."""
    return error.kind() == "}" or TYPES.isdisjoint(outer.kind() for outer in error.ancestors())


def _overwritten(match: re.Match[str], filler: str) -> str:
    """Return the matched text with its group replaced by `filler` and spaces. Line breaks stay."""
    head, tail = match.string[match.start() : match.start(1)], match.string[match.end(1) : match.end()]
    return head + filler + re.sub(r"[^\n]", " ", match[1][len(filler) :]) + tail


def syntax_errors(root: Node) -> list[Node]:
    """Return the error nodes, and the empty nodes that stand for tokens which the parser missed."""
    found = root.find_all(any=[{"kind": "ERROR"}, {"regex": "^$"}])
    return [each for each in found if each.kind() != "string_fragment"]


def _refuse_errors(found: list[Node]) -> None:
    if found:
        raise UnparsableError(f"ast-grep finds a syntax error at line {line_of(found[0])}")


def parse_python(text: str, *, must_compile: bool = False) -> ast.Module:
    """Return Python's own tree of `text`, or raise `UnparsableError`.

    Only compiling finds some mistakes, such as a `yield` in a comprehension.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            if must_compile:
                compile(text, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
            return ast.parse(text)
    except SyntaxError as error:
        raise UnparsableError(f"{error.msg} at line {error.lineno or 1}") from None
    except (ValueError, RecursionError, MemoryError):
        raise UnparsableError("it is nested too deeply, or is not text") from None


def parts(node: Node) -> list[Node]:
    """Return a node's children without comments, semicolons and a trailing comma."""
    children = [child for child in node.children() if child.kind() not in _NOISE]
    if len(children) > 2 and children[-2].kind() == "," and children[-1].kind() in ")]}":
        del children[-2]
    return children


def statements(block: Node) -> list[Node]:
    """Return a node's named children without comments. For a block, those are its statements."""
    return [child for child in block.named_children() if child.kind() not in _NOISE]


def without_braces(node: Node) -> Node:
    """Return the one statement of a JavaScript block such as `{ step(); }`, or else `node`."""
    if node.kind() == "statement_block" and len(inner := statements(node)) == 1:
        return inner[0]
    return node


def without_brackets(node: Node) -> Node:
    """Return the expression inside any round brackets, or the name of a bare TypeScript parameter."""
    while node.kind() in _AROUND_ONE and len(inner := node.named_children()) == 1:
        node = inner[0]
    return node


def of_kinds(root: Node, kinds: Iterable[str]) -> list[Node]:
    return root.find_all(any=[{"kind": kind} for kind in kinds])


def line_of(node: Node) -> int:
    return node.range().start.line + 1


def lines_of(node: Node) -> tuple[int, int]:
    """Return a node's first and last line."""
    extent = node.range()
    return extent.start.line + 1, extent.end.line + 1


def span(first: Node, *more: Node) -> tuple[int, int]:
    """Return the character offsets at which a node, or a run of nodes, starts and ends."""
    return first.range().start.index, (more[-1] if more else first).range().end.index


def comments(node: Node) -> list[Node]:
    return node.find_all(kind="comment")


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def own_name(function: Node) -> str:
    """Return a function's name, or that of the variable or key that holds it, or else ""."""
    name = function.field("name")
    if name is None and (holder := function.parent()):
        name = holder.field("name") or holder.field("key") or holder.field("left")
    return name.text() if name else ""


def definition_of(function: Node) -> Node:
    """Return the statement that defines the function, with its decorators or its `export const`."""
    while (parent := function.parent()) and parent.kind() in _WRAPPERS:
        function = parent
    return function


def enclosing_name(node: Node) -> str:
    """Return the dotted name of the function that is or holds `node`, such as `Reader.load`."""
    scopes = [scope for scope in (node, *node.ancestors()) if scope.kind() in FUNCTIONS | CLASSES]
    return ".".join(filter(None, map(own_name, reversed(scopes))))


def _outline(node: Node) -> Hashable:
    node = without_brackets(without_braces(node))
    if node.kind() in STRINGS or node.is_leaf():
        return node.text()
    return node.kind(), *map(_outline, parts(node))
