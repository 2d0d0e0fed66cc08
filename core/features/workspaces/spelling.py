"""One spelling for each folder, on disks that ignore case and how an accent is encoded, as macOS's do."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ...system.stalls import mount_responds


def as_known(path: Path, known: Iterable[Path]) -> Path:
    """A private journal is filed under its folder's spelling, so one that is in use must last."""
    for folder in sorted(known, key=lambda each: -len(each.parts)):
        start, rest = Path(*path.parts[: len(folder.parts)]), path.parts[len(folder.parts) :]
        if start == folder or (_folded(str(start)) == _folded(str(folder)) and same_folder(start, folder)):
            return folder.joinpath(*rest)
    return path


def as_on_disk(folder: Path) -> Path:
    """As agents and git will name it. On Windows `realpath` has seen to that."""
    if sys.platform != "darwin" or folder.parent == folder:
        return folder
    parent, name = as_on_disk(folder.parent), folder.name
    with suppress(OSError):
        if name not in (names := os.listdir(parent)):
            name = next((each for each in names if _folded(each) == _folded(name)), name)
    return parent / name


def same_folder(one: Path, other: Path) -> bool:
    try:
        return mount_responds(one) and one.samefile(other)
    except OSError:
        return False


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    from unicodedata import normalize

    return normalize("NFD", text).casefold()
