"""Paths as people type and read them."""

import os
from contextlib import suppress
from pathlib import Path

from ...errors import InputError
from ...formats.text import one_line


def existing(path: Path | str) -> Path:
    if not os.path.exists(os.path.expanduser(path)):
        raise InputError(f"there is no file or folder '{path}'; check the path")
    return Path(os.path.realpath(os.path.expanduser(path)))


def from_here(file: Path, line: int | None = None) -> str:
    """As an editor or a terminal can open it."""
    file = Path(os.path.normpath(file))
    with suppress(ValueError, OSError):
        file = file.relative_to(os.path.realpath("."))
    return one_line(str(file)) + (f":{line}" if line else "")
