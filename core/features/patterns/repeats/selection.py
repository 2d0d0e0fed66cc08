"""Which files are compared."""

import os
import re
from collections.abc import Iterable

from ..languages import BY_SUFFIX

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
_STANDS_ALONE = re.compile(r"(?:^|/)(?:examples?|samples?|demos?|bench(?:marks?)?|docs?|migrations)/")


def compared(paths: Iterable[str]) -> list[str]:
    return [
        path
        for path in paths
        if os.path.splitext(path)[1].lower() in BY_SUFFIX
        and not (_TESTS.search(path) or _DERIVED.search(path))
    ]


def can_share(path: str, other: str) -> bool:
    """Examples and migrations are each meant to be complete, so one is not told to call another."""
    families = {BY_SUFFIX[os.path.splitext(each)[1].lower()].family for each in (path, other)}
    return len(families) == 1 and not all(map(_STANDS_ALONE.search, (path, other)))
