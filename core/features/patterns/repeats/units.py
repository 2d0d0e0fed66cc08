"""Splits a file into units, which are its functions and its top level, and each unit into steps.

A step is a simple statement, or the header of a compound one. It is written as words in which variables,
layout, comments and types leave no trace:

    rows.append(clean(line, "x"))   ->   $ .append ( .clean ( $ L '5c1e

Names start with a dot, and the digests of values with a quote. The other words are syntax.
"""

import re
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from ..parsing.sources import Source
from ..parsing.syntax import LITERALS, UnparsableError, syntax_errors, word_set
from ..parsing.tokens import DECLARED, KEY, MEMBER, Function, Token, Tokenised

NAME, VALUE, VARIABLE, LITERAL = ".", "'", "$", "L"
ACCEPTED = "tidelamp: accept-repeat"
MAX_STEPS = 300  # a longer unit is cut into pieces, because comparing two takes quadratic time
_WRAPPER_LINES = 150  # a longer function only wraps the named functions in it, which are not its steps

_SILENT = word_set(
    """block ; : . ( ) [ ] { } ${ => const let var as optional_chain ?. export default html_comment jsx_text
    type_conversion"""
)
_VARIABLES = ("identifier", DECLARED)
_DECLARING = (DECLARED, "shorthand_property_identifier_pattern")
_INTERPOLATION = re.compile(r"\{(?:[^{}]|\{[^{}]*\})*\}")
_QUOTES = re.compile(r"""^\w*(?=['"])|['"`](?:\s+\w{0,2}(?=['"]))?""")
# ast-grep's Python grammar takes quadratic time in a run of comment lines, so they are blanked first.
_PYTHON_COMMENT_LINE = re.compile(r"^[ \t]*+#(?!.*(?:\"\"\"|''')).*", re.MULTILINE)


class CodeStep(NamedTuple):
    words: tuple[str, ...]
    line: int
    end_line: int


class Unit(NamedTuple):
    path: str
    function: str  # empty at the top level, and for a function without a name
    line: int
    end_line: int
    is_function: bool  # whether the steps are all of one function
    is_accepted: bool  # whether a comment allows it to be a repeat
    outside: tuple[str, ...]  # digests of the variables that it uses and does not declare
    steps: tuple[CodeStep, ...]

    @property
    def scope(self) -> str:
        """Return the name of the class or function that holds it, or else ""."""
        return self.function.rpartition(".")[0]


def read_units(path: str, raw: bytes, errors: list[str] | None = None) -> list[Unit]:
    """Return a file's units, or raise `UnparsableError`. A generated file has none.

    Code that is half written, or newer than the grammar, is read as far as it goes. A syntax error can hide
    the code after it, so it is added to `errors`.
    """
    source = Source(path, raw)
    if source.is_minified:
        raise UnparsableError("its lines are so long that it looks minified")
    if source.is_generated:
        return []
    text = _PYTHON_COMMENT_LINE.sub("", source.text) if source.language.is_python else source.text
    try:
        file = Tokenised(root := source.language.parse_leniently(text), source.language)
    except RecursionError:
        raise UnparsableError("it is nested too deeply") from None
    if errors is not None and syntax_errors(root):
        try:
            _ = source.root  # the strict reading knows valid code that the grammar lacks
        except UnparsableError as error:
            errors.append(str(error))
    lines = source.text.split("\n") if ACCEPTED in source.text else []
    units: list[Unit] = []
    for function in (*(each for each in file.functions.values() if each.name or not each.is_nested), None):
        steps, outside = _steps_of(file, function)
        if function is None:  # the top level has no one place for the comment, so each covers its paragraph
            steps = [step for step in steps if ACCEPTED not in _paragraph_until(step.line, lines)]
        name, is_accepted = (function.full_name, _is_accepted(lines, function)) if function else ("", False)
        whole = function if len(steps) <= MAX_STEPS else None  # a piece of one takes its steps' lines
        for start in range(0, len(steps), MAX_STEPS):
            piece = tuple(steps[start : start + MAX_STEPS])
            extent = (whole or piece[0]).line, (whole or piece[-1]).end_line
            units.append(Unit(path, name, *extent, bool(whole), is_accepted, outside, piece))
    return sorted(units, key=lambda unit: unit.line)


def _steps_of(file: Tokenised, function: Function | None) -> tuple[list[CodeStep], tuple[str, ...]]:
    """Return the steps of a function or of the top level, and digests of the outside variables it uses."""
    tokens = file.tokens
    at, end, line = (function.body_start, function.end, function.line) if function else (0, len(tokens), 1)
    own = tokens[function.start if function else 0 : end]
    declared = {token.text for token in own if token.kind in _DECLARING}
    declared.add(function.name if function else "")
    words = ["return"] if function and at < end and tokens[at].kind != "block" else []  # as in `x => x + 1`
    steps, used = list[CodeStep](), set[str]()
    # A step ends at each boundary between statements. Classes, imports and types are passed over, and so are
    # inner functions that count only as units of their own.
    while True:
        if at in file.lines or at >= end:
            if any(word[0] not in (LITERAL, VALUE) for word in words):  # else it is a docstring
                steps.append(CodeStep(tuple(words), line, max(line, file.end_lines.get(at, 0))))
            words, line = list[str](), file.lines.get(at, line)
        if at >= end:
            return steps, tuple(sorted(map(value_of, used - declared)))
        if inner := file.functions.get(at):
            is_part = function is not None and not (inner.name and _is_wrapper(function))
            words += ["function"] if is_part else []
            at = max(at + 1, inner.body_start if is_part else inner.end)
        elif at in file.declarations:
            at = max(at + 1, file.declarations[at])
        else:
            token, at = tokens[at], at + 1
            is_called = at in file.calls
            if token.kind in _VARIABLES and not is_called:
                used.add(token.text)
            words += _words_for(token, is_called, token.text in declared)


def _is_wrapper(function: Function) -> bool:
    return not function.name or function.end_line - function.line > _WRAPPER_LINES


@lru_cache(maxsize=50_000)
def _words_for(token: Token, is_called: bool, is_declared: bool) -> tuple[str, ...]:
    """Return a token's words. An undeclared name keeps its spelling if it is called or capitalised."""
    text, kind, call = token.text, token.kind, ("(",) if is_called else ()
    if kind in _VARIABLES or kind == "this":
        is_name = not is_declared and (is_called or text.lstrip("_")[:1].isupper())
        return NAME + text if is_name else VARIABLE, *call
    if kind.endswith(MEMBER) or "shorthand" in kind:
        return (value_of(text), VARIABLE) if "shorthand" in kind else (NAME + text.lstrip("#"), *call)
    if kind == KEY:
        return (value_of(text),)
    if kind in LITERALS - {"true", "false"} or (kind == "jsx_text" and text.strip()):
        has_code = re.match(r"`|[rR]?[fF][rR]?['\"]", text)
        return LITERAL, value_of(_QUOTES.sub("", _INTERPOLATION.sub("", text) if has_code else text.strip()))
    return call if kind in _SILENT else (kind.replace(" ", "_") or "?", *call)


def value_of(text: str) -> str:
    """Return the word for a value. It is a digest, so that no secret in a string reaches the index."""
    return f"{VALUE}{crc32(text.encode()):x}"


def _is_accepted(lines: list[str], function: Function) -> bool:
    """Tell whether the accepting comment is in the function, or in the comments and decorators above it."""
    first = function.line
    while lines and first > 1 and lines[first - 2].lstrip().startswith(("#", "//", "/*", "*", "@")):
        first -= 1
    return any(ACCEPTED in line for line in lines[first - 1 : function.end_line])


def _paragraph_until(line: int, lines: list[str]) -> str:
    return "\n".join(lines[:line]).rpartition("\n\n")[2]
