"""The spool: a queue on disk through which any process reports events without waiting for the store.

Each line is one JSON object, whose `type` names the record. Writers append to one open file. A reader, or a
writer that finds the file full, seals it by renaming it. A sealed file never changes, and its name is never
used again. The hook imports this, so it must load quickly.
"""

from __future__ import annotations

import json
import os
import time
from collections.abc import Generator, Mapping
from contextlib import ExitStack, contextmanager, suppress

from ..errors import TidelampError
from ..system.data_folder import make_private_folder
from ..system.locks import FileLock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path
    from typing import Any, NamedTuple

    from ..system.folders import Folders

SEAL_AT_BYTES = 256 * 1024
MAX_SPOOL_BYTES = 16 * 1024 * 1024  # Beyond this, the oldest files are dropped.
MAX_NAME_CHARACTERS = 120
MAX_PATH_CHARACTERS = 4096

_PATH_FIELDS = ("folder", "repository", "trace_file")
_LOCK_PATIENCE_SECONDS = 1.0


class Spool:
    def __init__(self, data_folder: Path | str) -> None:
        self._folder = os.path.join(data_folder, "spool")
        self._open_file = self._path("open")
        self._dropped_file = f"{self._folder}.dropped"

    def append(self, entry: NamedTuple) -> None:
        """Queue a record. The name of its class is stored with it, so that name must not change."""
        self.append_fields(type(entry).__name__, entry._asdict())

    def append_fields(self, record_type: str, given: Mapping[str, object]) -> None:
        """Queue a record without loading its class. A field that has a default may be left out."""
        fields = {name: _cleaned(value, name in _PATH_FIELDS) for name, value in given.items()}
        # The line end comes first, so that a line torn by a full disk does not spoil the next.
        line = "\n" + json.dumps({"type": record_type, **fields}, separators=(",", ":"))
        with self._lock() as is_locked:
            if not is_locked:  # Its holder may be suspended, and an agent must not wait for it.
                draft = f"{self._next_sealed_path()}.draft"
                _write(draft, line, "xb")
                os.rename(draft, self._next_sealed_path())
            elif _write(self._open_file, line, "ab") >= SEAL_AT_BYTES:
                os.rename(self._open_file, self._next_sealed_path())
                self._drop_oldest()

    def has_waiting(self) -> bool:
        return os.path.exists(self._open_file) or bool(self.sealed_names())

    def sealed_names(self) -> list[str]:
        """Return the names of the sealed files, oldest first."""
        with suppress(OSError):
            return sorted(name for name in os.listdir(self._folder) if name.endswith(".sealed"))
        return []

    def seal(self) -> None:
        """Seal the open file, so that it can be read."""
        with self._lock() as is_locked:
            if is_locked and os.path.exists(self._open_file):
                os.rename(self._open_file, self._next_sealed_path())

    def read(self, name: str) -> list[bytes]:
        """Return a file's lines. After a crash, a file system may have padded one with zeros."""
        with suppress(FileNotFoundError), open(self._path(name), "rb") as file:
            return [line.rstrip(b"\0") for line in file.read().split(b"\n") if line]
        return []

    def remove(self, name: str) -> bool:
        """Delete a file, unless it is gone already or, on Windows, still open elsewhere."""
        with suppress(OSError):
            os.remove(self._path(name))
            return True
        return False

    def dropped(self) -> int:
        """Return how many payloads could not be used, or were pushed out of a full spool."""
        with suppress(OSError, ValueError), open(self._dropped_file, "rb") as file:
            return int(file.read())
        return 0

    def count_drop(self) -> None:
        with self._lock():
            self._add_dropped(1)

    def _add_dropped(self, count: int) -> None:
        _write(self._dropped_file, str(self.dropped() + count), "wb")

    def _drop_oldest(self) -> None:
        room = MAX_SPOOL_BYTES
        for name in reversed(self.sealed_names()):
            with suppress(FileNotFoundError):  # A reader has just finished with it.
                room -= os.path.getsize(self._path(name))
            if room < 0 and (lines := self.read(name)) and self.remove(name):
                self._add_dropped(len(lines))

    def _path(self, name: str) -> str:
        return os.path.join(self._folder, name)

    def _next_sealed_path(self) -> str:
        """Return a new path that sorts after those that wait, even if the clock was set back."""
        taken = [int(name[:20]) for name in self.sealed_names() if name[:20].isdecimal()]
        number = max(time.time_ns(), max(taken, default=0) + 1)
        return self._path(f"{number:020d}-{os.urandom(4).hex()}.sealed")

    @contextmanager
    def _lock(self) -> Generator[bool]:
        """Hold the spool's lock, and yield whether it was got. Some file systems have no locks."""
        make_private_folder(self._folder)
        with ExitStack() as stack:
            is_locked = False
            with suppress(TidelampError, OSError):
                stack.enter_context(FileLock(f"{self._folder}.lock", _LOCK_PATIENCE_SECONDS))
                is_locked = True
            yield is_locked


def record(folders: Folders, entry: NamedTuple) -> None:
    """Queue an entry, or do nothing if it cannot be written. It is for the caller to notify the tray."""
    with suppress(OSError):
        Spool(folders.data).append(entry)


def has_waiting(folders: Folders) -> bool:
    return Spool(folders.data).has_waiting()


def _cleaned(value: Any, is_path: bool) -> object:
    """Cut each string in `value`, and replace its unprintable characters by spaces.

    A path must still lead to its file, so it loses only a NUL and what is not Unicode.
    """
    if not isinstance(value, str):
        return [_cleaned(each, is_path) for each in value] if hasattr(value, "__iter__") else value
    if is_path:
        with suppress(UnicodeError):  # Bytes that are not UTF-8 become U+FFFD, as in the store.
            value = value.encode(errors="surrogateescape").decode(errors="replace")
        return value[:MAX_PATH_CHARACTERS].replace("\0", " ").encode(errors="replace").decode()
    return "".join(character if character.isprintable() else " " for character in value[:MAX_NAME_CHARACTERS])


def _write(path: str, text: str, mode: str) -> int:
    """Write to a file that only the user may read, and return its new size."""
    with open(path, mode, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(text.encode())
        return file.tell()
