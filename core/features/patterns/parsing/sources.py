"""Tells which files are source code, and reads them.

Inside Patterns, a file's text always has `\\n` line ends and no byte-order mark.
"""

import ast
import codecs
import hashlib
import os
import re
import textwrap
import tokenize
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from ....errors import InputError
from ....formats.decoding import encoding_of
from ....formats.text import one_line
from . import syntax
from .syntax import BY_SUFFIX, Language, Node, UnparsableError, word_set

MAX_BYTES = 2_000_000
MAX_COMMENT_RUN = 2000  # lines; ast-grep's Python grammar takes quadratic time in a run of comments
NARROW, WIDE = 79, 88  # Python's usual line widths
PRETTIER_WIDTH = 80
_MINIFIED_LINE = 300  # a file whose mean line is longer counts as minified
_GENERATED = re.compile(
    r"^\W*(?:.*@generated\b|.*\bdo not (?:edit|modify)\b.*\bgenerated\b"
    r"|(?:this |the )?(?:\w+ )?(?:is |was |has been )?(?:auto-?|automatically |machine[- ])?generated\b"
    r"(?: (?:by|from|with|file|code|automatically)\b|\W*$|\W+do not)"
    r"|.*\bgenerated\b.*\bdo not (?:edit|modify)\b)",
    re.IGNORECASE,
)
_COMMENT_RUN = re.compile(r"^[ \t]*+#.*\n(?:[ \t]*+(?:#.*)?\n)++", re.MULTILINE)
BYTE_ORDER_MARK = "\ufeff"
LINE_END = re.compile(r"\r\n|\r|\n")


def digest_of(raw: bytes) -> str:
    return hashlib.sha256(raw).hexdigest()


class Source:
    """Holds one file's bytes, text and syntax tree. What cannot be read raises `UnparsableError`.

    Its `path` is relative to the workspace or work tree, with forward slashes.
    """

    def __init__(self, path: str, raw: bytes) -> None:
        if len(raw) > MAX_BYTES:
            raise UnparsableError(f"it is over {MAX_BYTES // 1_000_000} MB")
        self.path, self.raw, self.digest = path, raw, digest_of(raw)
        self.language = BY_SUFFIX[_suffix(path)]
        try:
            if self.language.is_python:
                self.encoding, _ = tokenize.detect_encoding(iter(raw.splitlines(keepends=True)).__next__)
            else:  # a byte-order mark stays in the decoded text, so that it is written back as it was
                is_big_endian = raw.startswith(codecs.BOM_UTF16_BE)
                self.encoding = "utf_16_be" if is_big_endian else encoding_of(raw).removesuffix("_sig")
            self.saved_text = raw.decode(self.encoding)
            self.saved_text.encode()  # a lone surrogate would crash the parser
        except (SyntaxError, ValueError, LookupError):
            raise UnparsableError("it is not in the encoding that it declares, or in UTF-8") from None
        self.text = LINE_END.sub("\n", self.saved_text.removeprefix(BYTE_ORDER_MARK))

    @classmethod
    def read(cls, folder: Path, path: str) -> "Source":
        with (folder / path).open("rb") as file:
            return cls(path, file.read(MAX_BYTES + 1))

    @cached_property
    def root(self) -> Node:
        """Return ast-grep's tree of the file, which must be free of syntax errors."""
        if self.language.is_python and self.python_tree:  # Python's own parser finds the errors
            if any(run.count("\n") > MAX_COMMENT_RUN for run in _COMMENT_RUN.findall(self.text)):
                raise UnparsableError(f"it has over {MAX_COMMENT_RUN:,} lines of comments in a row")
            return self.language.parse_leniently(self.text)
        return syntax.parse_script(self.text, self.language)

    def functions(self) -> list[Node]:
        return syntax.of_kinds(self.root, self.language.functions)

    @cached_property
    def python_tree(self) -> ast.Module:
        return syntax.parse_python(self.text)

    @cached_property
    def width(self) -> int:
        """Return the line width that a rewrite must keep to. Python that fits 79 columns stays so."""
        if not self.language.is_python:
            return PRETTIER_WIDTH
        return NARROW if max(map(len, self.text.split("\n"))) <= NARROW else WIDE

    @property
    def is_typed(self) -> bool:
        """Tell whether TypeScript's compiler checks the file."""
        return self.language.grammar in ("typescript", "tsx") or "@ts-check" in self.text

    @property
    def is_minified(self) -> bool:
        return len(self.text) > _MINIFIED_LINE * (self.text.count("\n") + 3)

    @property
    def is_generated(self) -> bool:
        """Tell whether the file is minified, or its first comments say that a tool wrote it."""
        head = [line[:200] for line in self.text[:2000].split("\n")[:10]]
        remarks = (line for line in head if line.lstrip().startswith(("#", "/", "*", '"', "'")))
        return self.is_minified or any(map(_GENERATED.match, remarks))

    def starts_line(self, node: Node) -> bool:
        return not self.line_around(*syntax.span(node))[0].strip()

    def line_around(self, start: int, end: int) -> tuple[str, str]:
        """Return the text before `start` on its line, and the text after `end` on its line."""
        first, stop = self.text.rfind("\n", 0, start) + 1, self.text.find("\n", end)
        return self.text[first:start], self.text[end : stop if stop >= 0 else None]


_TESTS = re.compile(
    r"(?:^|/)(?:(?:tests?|testing|specs?|e2e|fixtures|testdata|__(?:tests?|mocks|fixtures)__|\w+_tests?)/"
    r"|test[_-][^/]*$|(?:conftest|tests?)\.\w+$)|[._-](?:tests?|spec|stories|cy)\.\w+$",
    re.IGNORECASE,
)
# Copies and products of other code, which some projects commit.
_DERIVED = re.compile(
    r"(?:^|/)(?:node_modules|bower_components|site-packages|\.?venv|\.yarn|_?vendor|vendored|third_party"
    r"|generated|__generated__|dist|build/lib)/|(?:\.min\.js|\.bundle\.js|\.d\.[mc]?ts|_pb2(?:_grpc)?\.py)$"
)
_OTHER_LANGUAGES = word_set(
    """adb applescript asm astro awk bash bat c cc clj cljs cmd cob coffee cpp cr cs cshtml cu cuh cxx d dart
    el elm erb erl ex exs f f90 fish fs gd gleam glsl go gradle groovy h hh hpp hs htm html hxx ino ipynb java
    jl kt kts lisp lua luau m ml mm mojo nim nix odin pas php pl pm ps1 psm1 pyx r razor rb rkt rs scala scm
    sh sol sql sv svelte swift tcl tf v vb vbs vhd vue zig zsh"""
)
_BARE_SCRIPT = re.compile(r"(?:^|/)(?:bin|scripts?)/[^./]+$")
_EXAMPLES = re.compile(
    r"(?:^|/)_*(?:examples?|samples?|demos?|tutorials?|docs?|docs_src|bench(?:e?s|marks?)?|perf)_*/",
    re.IGNORECASE,
)


def _suffix(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def language_of(path: str) -> Language | None:
    return BY_SUFFIX.get(_suffix(path))


def is_source(path: str) -> bool:
    """Tell whether the file is in a supported language, and is neither vendored nor built."""
    return bool(language_of(path)) and not _DERIVED.search(path)


def is_unread_source(path: str) -> bool:
    """Tell whether the file is source code in a language that is not supported, or that no suffix names."""
    return bool(_suffix(path)[1:] in _OTHER_LANGUAGES or _BARE_SCRIPT.search(path)) and not _DERIVED.search(
        path
    )


def stands_alone(path: str) -> bool:
    """Tell whether the file is an example or a migration, which is meant to be complete in itself."""
    return is_example(path) or "/migrations/" in f"/{path}"


def is_test(path: str) -> bool:
    return bool(_TESTS.search(path))


def is_example(path: str) -> bool:
    """Tell whether the file is an example, a benchmark or documentation, which repeats code on purpose."""
    return bool(_EXAMPLES.search(path))


def existing(path: Path | str) -> Path:
    """Return the real path of a file or folder that the user named, or raise `InputError`."""
    if not os.path.exists(os.path.expanduser(path)):
        raise InputError(f"there is no file or folder '{path}'; check the path")
    return Path(os.path.realpath(os.path.expanduser(path)))


def from_here(file: Path, line: int | None = None) -> str:
    """Return `path:line` as a terminal can open it: relative to the working folder, if it is in it."""
    file = Path(os.path.normpath(file))
    with suppress(ValueError, OSError):
        file = file.relative_to(os.path.realpath("."))
    return one_line(str(file)) + (f":{line}" if line else "")


def excerpt(folder: Path, path: str, line: int, end_line: int) -> str:
    """Return those lines of a source file without their indentation, or "" if it can no longer be read."""
    with suppress(OSError, UnparsableError):
        return textwrap.dedent("\n".join(Source.read(folder, path).text.split("\n")[line - 1 : end_line]))
    return ""
