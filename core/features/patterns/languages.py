"""What differs between Python, JavaScript and TypeScript syntax trees."""

import ast
import warnings
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from ...extras import MissingExtraError

try:
    from ast_grep_py import SgNode, SgRoot
except ImportError:
    raise MissingExtraError("patterns") from None

Node = SgNode

COMMENT = "comment"
BRACKETED = "parenthesized_expression"
# Taken whole: their children leave some of the text out.
STRINGS = frozenset({"string", "concatenated_string", "template_string", "regex"})
LITERALS = STRINGS | {"integer", "float", "number", "true", "false"}
_NOISE = frozenset({COMMENT, ";", "line_continuation"})


class Language(NamedTuple):
    grammar: str  # ast-grep's name for it
    family: str  # whose patterns apply
    comment_mark: str
    blocks: frozenset[str]  # kinds whose children are statements
    functions: frozenset[str]

    @property
    def is_python(self) -> bool:
        return self.family == "python"


PYTHON = Language("python", "python", "#", frozenset({"module", "block"}), frozenset({"function_definition"}))
JAVASCRIPT = Language(
    "javascript",
    "javascript",
    "//",
    frozenset({"program", "statement_block"}),
    frozenset(
        {
            "function_declaration",
            "function_expression",
            "generator_function",
            "generator_function_declaration",
            "arrow_function",
            "method_definition",
        }
    ),
)
TYPESCRIPT = JAVASCRIPT._replace(grammar="typescript")
BY_SUFFIX = {
    **dict.fromkeys((".py", ".pyw"), PYTHON),
    **dict.fromkeys((".js", ".mjs", ".cjs", ".jsx"), JAVASCRIPT),
    **dict.fromkeys((".ts", ".mts", ".cts"), TYPESCRIPT),
    ".tsx": JAVASCRIPT._replace(grammar="tsx"),
}


class UnparsableError(ValueError):
    """Code that cannot be read. The message says why, without naming the file."""


def parse_leniently(text: str, language: Language) -> Node:
    return SgRoot(text, language.grammar).root()


def parse(text: str, language: Language) -> Node:
    """The tree of `text`, which must be free of syntax errors."""
    if language.is_python:
        parse_python(text)  # ast-grep accepts much that Python does not
        return parse_leniently(text, language)
    root = parse_leniently(text, language)
    refuse_faults(faults(root) if text.strip() else [])
    return root


def faults(root: Node) -> list[Node]:
    """A token that the parser had to invent is an empty node."""
    return root.find_all(any=[{"kind": "ERROR"}, {"regex": "^$", "not": {"kind": "string_fragment"}}])


def refuse_faults(found: list[Node]) -> None:
    if found:
        raise UnparsableError(f"ast-grep finds a syntax error at line {line_of(found[0])}")


def parse_python(text: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except SyntaxError as error:
        raise UnparsableError(f"{error.msg} at line {error.lineno or 1}") from None
    except (ValueError, RecursionError, MemoryError):
        raise UnparsableError("it is nested too deeply, or is not text") from None


def parts(node: Node) -> list[Node]:
    """The children that carry meaning: no comments, semicolons or trailing commas."""
    children = [child for child in node.children() if child.kind() not in _NOISE]
    if len(children) > 2 and children[-2].kind() == "," and children[-1].kind() in ")]}":
        del children[-2]
    return children


def statements(block: Node) -> list[Node]:
    return [child for child in block.named_children() if child.kind() not in _NOISE]


def without_braces(node: Node) -> Node:
    """In JavaScript, `{ step(); }` and `step();` are the same body."""
    if node.kind() == "statement_block" and len(inner := statements(node)) == 1:
        return inner[0]
    return node


def without_brackets(node: Node) -> Node:
    while node.kind() == BRACKETED and len(inner := node.named_children()) == 1:
        node = inner[0]
    return node


def comments(node: Node) -> list[Node]:
    return node.find_all(kind=COMMENT)


def of_kinds(root: Node, kinds: Iterable[str]) -> list[Node]:
    return root.find_all(any=[{"kind": kind} for kind in kinds])


def line_of(node: Node) -> int:
    return node.range().start.line + 1


def span(node: Node) -> tuple[int, int]:
    """Where `node` starts and ends, in characters."""
    extent = node.range()
    return extent.start.index, extent.end.index


def meaning(snippet: str, indent: str, language: Language) -> Hashable | None:
    """Equal for two snippets that differ only in layout, comments and needless brackets; None if broken."""
    try:
        if language.is_python:
            return ast.dump(parse_python(f"if 1:\n{indent}{snippet}" if indent else snippet))
        return _outline(parse(snippet, language))
    except (UnparsableError, RecursionError):
        return None


def _outline(node: Node) -> Hashable:
    node = without_brackets(without_braces(node))
    if node.kind() in STRINGS or node.is_leaf():
        return node.text()
    return node.kind(), *map(_outline, parts(node))
