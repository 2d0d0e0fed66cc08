"""Tells from its path what a file is for, and spells paths as people type them."""

import os
import re
from contextlib import suppress
from pathlib import Path

from ...errors import InputError
from ...formats.text import one_line
from .parsing.syntax import BY_SUFFIX, Language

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
_EXAMPLES = re.compile(
    r"(?:^|/)_*(?:examples?|samples?|demos?|tutorials?|docs?|docs_src|bench(?:e?s|marks?)?|perf)_*/",
    re.IGNORECASE,
)


def language_of(path: str) -> Language | None:
    return BY_SUFFIX.get(os.path.splitext(path)[1].lower())


def is_source(path: str) -> bool:
    """Tell whether the file is in a supported language, and is neither vendored nor built."""
    return bool(language_of(path)) and not _DERIVED.search(path)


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
