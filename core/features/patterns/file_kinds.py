"""What a file is for, by its path."""

import re

_TEST_FILE = re.compile(
    r"(?:^|/)(?:(?:tests?|testing|__tests__|spec)/|test_[^/]*$|conftest\.py$)|[._](?:test|spec)\.\w+$"
)
_SHOWPIECE = re.compile(
    r"(?:^|/)_*(?:examples?|samples?|demos?|tutorials?|docs?|docs_src|bench|benchs|benches|benchmarks?|perf)_*/",
    re.IGNORECASE,
)


def is_test(path: str) -> bool:
    return _TEST_FILE.search(path) is not None


def is_showpiece(path: str) -> bool:
    """An example or a benchmark."""
    return _SHOWPIECE.search(path) is not None
