"""Changes to several files that are made together or not at all."""

import os
import stat
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

from ....files import PRIVATE, write_atomically

BACKUP_SUFFIX = ".before-tidelamp"


class FileTransaction:
    """An exception that leaves the `with` block takes back all that was done in it."""

    def __init__(self) -> None:
        self._undo: list[Callable[[], object]] = []
        self._deleted: list[Path] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        for step in reversed(self._undo) if failure else [path.unlink for path in self._deleted]:
            with suppress(OSError):
                step()

    def write(self, path: Path, content: bytes, mode: int = PRIVATE) -> None:
        before = path.read_bytes() if path.is_file() else None
        self._make_folder(path.parent, 0o700 if mode == PRIVATE else 0o777)
        write_atomically(path, content, mode=mode)
        self._undo.append(path.unlink if before is None else lambda: write_atomically(path, before))

    def move(self, path: Path, to: Path) -> None:
        self._make_folder(to.parent, 0o777)
        self.delete(to)
        path.rename(to)
        self._undo.append(lambda: to.rename(path))

    def delete(self, path: Path) -> None:
        """Only renamed until the end, so that it can come back as it was, even on a full disk."""
        if os.path.lexists(path):
            self._deleted.append(path.with_name(f".tidelamp-{os.urandom(6).hex()}.tmp"))
            self.move(path, self._deleted[-1])

    def _make_folder(self, folder: Path, mode: int) -> None:
        if not folder.is_dir():
            self._make_folder(folder.parent, mode)
            folder.mkdir(mode)
            self._undo.append(folder.rmdir)


def nearest_existing(path: Path) -> Path:
    return next((each for each in (path, *path.parents) if each.exists()), path)


def is_writable(path: Path) -> bool:
    """Or can be made. The mode counts for root too, since it says what the owner wants."""
    path = nearest_existing(path)
    return os.access(path, os.W_OK) and bool(path.stat().st_mode & stat.S_IWUSR)
