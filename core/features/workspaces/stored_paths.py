"""Paths in JSON files. A name is bytes on Linux, and each locale reads those as different text."""

import os
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...system.stalls import is_true_of


def path_fields(path: Path) -> dict[str, str]:
    """The JSON members that stand for `path`. Version 1 readers know only `path`."""
    text = str(path)
    return {"path": text} if text.isascii() else {"path": text, "path_bytes": os.fsencode(path).hex()}


def as_unicode(path: Path) -> str:
    """Return the path as text that the store takes, also if its bytes are no UTF-8."""
    return os.fsencode(path).decode(errors="replace")


def is_folder(path: Path) -> bool:
    return is_true_of(path, os.path.isdir)


def path_from_fields(fields: Mapping[str, Any], is_known: Callable[[Path], bool] = is_folder) -> Path:
    """Text alone may have been written in any locale, so the reading of it that `is_known` wins."""
    if "path_bytes" in fields:
        return Path(os.fsdecode(bytes.fromhex(fields["path_bytes"])))
    text = str(Path(fields["path"]))
    if text.isascii() or sys.platform in ("win32", "darwin"):
        return Path(text)
    readings: dict[Path, None] = {}
    for encoding in ("utf-8", sys.getfilesystemencoding(), "latin-1", "iso8859-15"):
        with suppress(UnicodeError):
            readings[Path(os.fsdecode(text.encode(encoding, "surrogateescape")))] = None
    if not readings:
        raise ValueError("it is no path")
    return next(filter(is_known, readings), next(iter(readings)))


def readable(name: str) -> str:
    """A file's name as the same text in every locale."""
    raw = os.fsencode(name)
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("latin-1") if sys.getfilesystemencoding() in ("utf-8", "ascii") else name
