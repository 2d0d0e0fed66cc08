"""What a file is for, by its path."""

import os
import re

from .languages import BY_SUFFIX

_TEST = re.compile(
    r"(?:^|/)(?:(?:tests?|testing|specs?|e2e|fixtures|testdata|__(?:tests?|mocks|fixtures)__|\w+_tests?)/"
    r"|test[_-][^/]*$|(?:conftest|tests?)\.\w+$)|[._-](?:tests?|spec|stories|cy)\.\w+$",
    re.IGNORECASE,
)
# Copies and products of other code, which some projects commit.
_DERIVED = re.compile(
    r"(?:^|/)(?:node_modules|bower_components|site-packages|\.?venv|\.yarn|_?vendor|vendored|third_party"
    r"|generated|__generated__|dist|build/lib)/|(?:\.min\.js|\.bundle\.js|\.d\.[mc]?ts|_pb2(?:_grpc)?\.py)$"
)
_SHOWPIECE = re.compile(
    r"(?:^|/)_*(?:examples?|samples?|demos?|tutorials?|docs?|docs_src|bench|benchs|benches|benchmarks?|perf)_*/",
    re.IGNORECASE,
)
_STANDS_ALONE = re.compile(r"(?:^|/)(?:examples?|samples?|demos?|bench(?:marks?)?|docs?|migrations)/")


def is_source(path: str) -> bool:
    return os.path.splitext(path)[1].lower() in BY_SUFFIX and not _DERIVED.search(path)


def is_test(path: str) -> bool:
    return _TEST.search(path) is not None


def is_showpiece(path: str) -> bool:
    """An example or a benchmark."""
    return _SHOWPIECE.search(path) is not None


def can_share(path: str, other: str) -> bool:
    """Examples and migrations are each meant to be complete, so one is not told to call another."""
    families = {BY_SUFFIX[os.path.splitext(each)[1].lower()].family for each in (path, other)}
    return len(families) == 1 and not all(map(_STANDS_ALONE.search, (path, other)))
