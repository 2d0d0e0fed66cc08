"""A source file as text with `\\n` line ends, and the way back to exactly the bytes that it was saved as."""

import ast
import hashlib
import io
import re
import tokenize
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ...formats.text_input import as_text
from .grammar_gaps import parse_script
from .languages import BY_SUFFIX, PYTHON, Node, UnparsableError, parse_leniently, parse_python

MAX_BYTES = 2_000_000
MAX_COMMENT_RUN = 2000  # lines; the Python grammar takes time in the square of this
NARROW, WIDE = 79, 88  # Python's line widths; a file that keeps to the first is kept to it
PRETTIER_WIDTH = 80
_MINIFIED_LINE = 300  # the mean length of a line
_GENERATED = re.compile(
    r"^\W*(?:.*@generated\b|.*\bdo not (?:edit|modify)\b.*\bgenerated\b"
    r"|(?:this |the )?(?:\w+ )?(?:is |was |has been )?(?:auto-?|automatically |machine[- ])?generated\b"
    r"(?: (?:by|from|with|file|code|automatically)\b|\W*$|\W+do not)"
    r"|.*\bgenerated\b.*\bdo not (?:edit|modify)\b)",
    re.IGNORECASE,
)
_COMMENT_RUN = re.compile(r"^[ \t]*+#.*\n(?:[ \t]*+(?:#.*)?\n)++", re.MULTILINE)
_MARK = "\ufeff"  # of the byte order
_LINE_END = re.compile(r"\r\n|\r|\n")


class Edit(NamedTuple):
    start: int  # in characters of `Source.text`
    end: int
    text: str


def digest_of(raw: bytes) -> str:
    return hashlib.sha256(raw).hexdigest()


class Source:
    def __init__(self, path: Path, raw: bytes) -> None:
        if len(raw) > MAX_BYTES:
            raise UnparsableError(f"it is over {MAX_BYTES // 1_000_000} MB")
        self.path = path
        self.raw = raw
        self.language = BY_SUFFIX[path.suffix.lower()]
        try:
            if self.language.is_python:
                self.encoding, _ = tokenize.detect_encoding(iter(raw.splitlines(keepends=True)).__next__)
            else:
                self.encoding = as_text(io.BytesIO(raw)).encoding
            self._saved_text = raw.decode(self.encoding)
            self._saved_text.encode()  # a lone surrogate would crash the parser
        except (SyntaxError, UnicodeError, LookupError):
            raise UnparsableError("it is not in the encoding that it declares, or in UTF-8") from None
        self.text = _LINE_END.sub("\n", self._saved_text.removeprefix(_MARK))

    @classmethod
    def read(cls, path: Path) -> "Source":
        with path.open("rb") as file:
            return cls(path, file.read(MAX_BYTES + 1))

    @cached_property
    def root(self) -> Node:
        """Raises `UnparsableError` for a file with a syntax error."""
        if self.language.is_python and self.python_tree:
            if any(run.count("\n") > MAX_COMMENT_RUN for run in _COMMENT_RUN.findall(self.text)):
                raise UnparsableError(f"it has over {MAX_COMMENT_RUN:,} lines of comments in a row")
            return parse_leniently(self.text, PYTHON)
        return parse_script(self.text, self.language)

    @cached_property
    def python_tree(self) -> ast.Module:
        return parse_python(self.text)

    @cached_property
    def digest(self) -> str:
        return digest_of(self.raw)

    @cached_property
    def width(self) -> int:
        if not self.language.is_python:
            return PRETTIER_WIDTH
        return NARROW if max(map(len, self.text.split("\n"))) <= NARROW else WIDE

    @property
    def is_typed(self) -> bool:
        """Whether TypeScript's compiler checks it."""
        return self.language.grammar in ("typescript", "tsx") or "@ts-check" in self.text

    @property
    def is_generated(self) -> bool:
        head = [line[:200] for line in self.text[:2000].split("\n")[:10]]
        remarks = (line for line in head if line.lstrip().startswith(("#", "/", "*", '"', "'")))
        minified = len(self.text) > _MINIFIED_LINE * (self.text.count("\n") + 3)
        return minified or any(map(_GENERATED.match, remarks))

    def line_around(self, start: int, end: int) -> tuple[str, str]:
        """What stands before `start` on its line, and after `end` on its line."""
        stop = self.text.find("\n", end)
        return self.text[self.text.rfind("\n", 0, start) + 1 : start], self.text[
            end : stop if stop >= 0 else None
        ]

    def edited(self, edits: Iterable[Edit]) -> bytes:
        """The file's bytes after `edits`, which must not overlap. Every other byte stays as it is."""
        if self._saved_text.encode(self.encoding) != self.raw:
            raise UnparsableError(f"its encoding, {self.encoding}, cannot be written back unchanged")
        line_ends: list[str] = _LINE_END.findall(self._saved_text) or ["\n"]
        pieces = [_MARK] if self._saved_text.startswith(_MARK) else []
        position = line = 0
        for start, end, text in [*sorted(edits), Edit(len(self.text), len(self.text), "")]:
            if start < position:
                raise UnparsableError("two of the rewrites overlap")
            *whole_lines, rest = self.text[position:start].split("\n")
            pieces += [kept + line_ends[line + index] for index, kept in enumerate(whole_lines)]
            line += len(whole_lines)
            pieces += [rest, text.replace("\n", line_ends[min(line, len(line_ends) - 1)])]
            line += self.text.count("\n", start, end)
            position = end
        try:
            return "".join(pieces).encode(self.encoding)
        except UnicodeEncodeError:
            raise UnparsableError(f"the new text cannot be written in {self.encoding}") from None


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]
