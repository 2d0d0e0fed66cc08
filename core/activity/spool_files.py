"""The spool on disk: lines that many processes append and that `intake` moves into the store.

Writers append to one open file. A reader, or a writer that finds it full, seals it by renaming it;
a sealed file never changes, and its name is never used again.

The hook runs this on every tool call, and importing `pathlib`, `typing` or `contextlib` would
double its cost. Hence plain strings for paths, and no `FileLock`.
"""

import os
import time

from ..system.lock_call import take_lock
from .line_names import BACKGROUND, LIMIT, REPOSITORY, RUN

SEAL_AT_BYTES = 256 * 1024
MAX_SPOOL_BYTES = 16 * 1024 * 1024  # past it the oldest lines go
MAX_FIELD_CHARACTERS = 120
MAX_PATH_CHARACTERS = 4096

_OPEN_FILE = "open"
_SEALED_SUFFIX = ".sealed"
_END_MARK = "."  # a line that a full disk cut short lacks it
_LOCK_PATIENCE_SECONDS = 1.0
_COMPANIONS = ([RUN], [BACKGROUND], [LIMIT], [REPOSITORY])  # each comes with another line of its payload


class WholePath(str):
    """A field that is of no use if it is cut as names are."""


class SpoolFiles:
    def __init__(self, data_folder: str) -> None:
        self._data_folder = data_folder
        self._folder = os.path.join(data_folder, "spool")
        self._open_file = os.path.join(self._folder, _OPEN_FILE)
        self._dropped_file = os.path.join(data_folder, "spool.dropped")

    def append(self, *fields: object) -> None:
        self.append_together(fields)

    def append_together(self, *lines: tuple[object, ...]) -> None:
        text = "".join("\n" + "\t".join([*map(_as_field, fields), _END_MARK]) for fields in lines)
        with self._lock() as locked:
            if not locked:  # its holder is suspended, and an agent must not wait for it
                self._write_sealed(text)
            elif _write(self._open_file, text, os.O_APPEND) >= SEAL_AT_BYTES:
                os.rename(self._open_file, self._new_sealed_path())
                self._drop_oldest()

    def names(self) -> list[str]:
        try:
            return [name for name in os.listdir(self._folder) if name == _OPEN_FILE or _is_sealed(name)]
        except OSError:
            return []

    def sealed_names(self) -> list[str]:
        """Oldest first."""
        return sorted(filter(_is_sealed, self.names()))

    def seal(self) -> None:
        with self._lock() as locked:
            if locked and os.path.exists(self._open_file):
                os.rename(self._open_file, self._new_sealed_path())

    def read(self, name: str) -> list[list[str]]:
        """The fields of each whole line."""
        try:
            with open(os.path.join(self._folder, name), "rb") as file:
                text = file.read().decode("utf-8", "replace")
        except FileNotFoundError:
            return []
        lines = (line.rstrip("\0").split("\t") for line in text.split("\n"))
        return [fields[:-1] for fields in lines if fields[-1] == _END_MARK]

    def remove(self, name: str) -> bool:
        try:
            os.remove(os.path.join(self._folder, name))
        except OSError:  # already gone, or on Windows still open elsewhere
            return False
        return True

    def dropped(self) -> int:
        try:
            with open(self._dropped_file, "rb") as file:
                return int(file.read(20))
        except (OSError, ValueError):
            return 0

    def count_drop(self) -> None:
        with self._lock():
            self._add_dropped(1)

    def _add_dropped(self, count: int) -> None:
        _write(self._dropped_file, str(self.dropped() + count), os.O_TRUNC)

    def _drop_oldest(self) -> None:
        room = MAX_SPOOL_BYTES
        for name in reversed(self.sealed_names()):
            try:
                room -= os.path.getsize(os.path.join(self._folder, name))
            except FileNotFoundError:  # a reader has just finished with it
                continue
            if room < 0:
                lines = sum(fields[:1] not in _COMPANIONS for fields in self.read(name))
                if self.remove(name):
                    self._add_dropped(lines)

    def _write_sealed(self, line: str) -> None:
        sealed = self._new_sealed_path()
        _write(f"{sealed}.draft", line, os.O_EXCL)
        os.rename(f"{sealed}.draft", sealed)

    def _new_sealed_path(self) -> str:
        """It sorts after those that wait, even if the clock was set back."""
        taken = [int(name[:20]) for name in self.sealed_names() if name[:20].isdecimal()]
        number = max(time.time_ns(), max(taken, default=0) + 1)
        return os.path.join(self._folder, f"{number:020d}-{os.urandom(4).hex()}{_SEALED_SUFFIX}")

    def _lock(self) -> "_Lock":
        if not os.path.isdir(self._folder):
            for folder in (self._data_folder, self._folder):
                os.makedirs(folder, 0o700, exist_ok=True)
        return _Lock(os.path.join(self._data_folder, "spool.lock"))


class _Lock:
    """Entering tells whether the lock was got in time. It dies with its holder."""

    def __init__(self, path: str) -> None:
        self._descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)

    def __enter__(self) -> bool:
        deadline = time.monotonic() + _LOCK_PATIENCE_SECONDS
        while time.monotonic() < deadline:
            try:
                take_lock(self._descriptor)
                return True
            except (BlockingIOError, PermissionError):
                time.sleep(0.001)
            except OSError:  # a file system without locks
                break
        return False

    def __exit__(self, *_: object) -> None:
        os.close(self._descriptor)


def _is_sealed(name: str) -> bool:
    return name.endswith(_SEALED_SUFFIX)


def _as_field(value: object) -> str:
    limit = MAX_PATH_CHARACTERS if isinstance(value, WholePath) else MAX_FIELD_CHARACTERS
    text = "" if value is None else str(value)[:limit]
    return "".join(character if character.isprintable() else " " for character in text)


def _write(path: str, text: str, flag: int) -> int:
    """Returns the file's new size."""
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | flag | getattr(os, "O_BINARY", 0), 0o600)
    try:
        os.write(descriptor, text.encode())
        return os.fstat(descriptor).st_size
    finally:
        os.close(descriptor)
