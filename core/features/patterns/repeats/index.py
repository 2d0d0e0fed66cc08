"""Keeps the work tree's units in SQLite between checks, so that only changed files are read again.

The index is a cache: if it is damaged or in another format, it is built anew.
"""

import hashlib
import os
import sqlite3
import stat
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec

from ....errors import TidelampError, describe
from ....system.folders import Folders
from ....system.locks import FileLock
from ..parsing.sources import language_of
from ..parsing.syntax import UnparsableError
from ..summary import memory_folder
from .similarity import clues, could_repeat
from .units import CodeStep, Unit, read_units

_FORMAT = 7  # raise it when steps or clues are made differently
_SCHEMA = f"""
BEGIN;
CREATE TABLE files (path BLOB PRIMARY KEY, stamp TEXT, blob_ids TEXT, problem TEXT) WITHOUT ROWID;
CREATE TABLE units (id INTEGER PRIMARY KEY, path BLOB, unit BLOB);
CREATE INDEX units_by_path ON units (path);
CREATE TABLE clues (clue INTEGER, unit INTEGER, PRIMARY KEY (clue, unit)) WITHOUT ROWID;
PRAGMA user_version = {_FORMAT};
COMMIT;
"""
_COMMON = 60  # at most so many units are read for one clue, so a look-up costs the same in any repository
_SETTLED_NS = 2 * 10**9  # a younger file could be written again without its times changing
_WAIT_SECONDS = 600
_FILES_PER_COMMIT = 100  # a check that is cut short leaves the next one less to read
_decode = msgspec.json.Decoder(Unit).decode

T = TypeVar("T")
Progress = Callable[[Sequence[str]], Iterable[str]]


class IndexedFile(NamedTuple):
    stamp: str = ""  # its times, size and inode
    blob_ids: str = ""  # the ids that git might give its content, separated by spaces
    problem: str = ""  # why it could not be read whole

    def has(self, *blobs: str | None) -> bool:
        """Tell whether its content has one of those ids."""
        return any(each in blobs for each in self.blob_ids.split())


def with_index(folders: Folders, root: Path, use: Callable[["Index"], T], *, is_rebuilt: bool = False) -> T:
    """Call `use` with the locked index. If damage shows meanwhile, call it again with a new index."""
    folder = memory_folder(folders, root)
    file = folder / "repeats.db"
    with FileLock(folder / "repeats.lock", _WAIT_SECONDS):
        file.touch(0o600)
        try:
            with closing(sqlite3.connect(file)) as database:
                if not file.stat().st_size:
                    database.executescript(_SCHEMA)
                if database.execute("PRAGMA user_version").fetchone() != (_FORMAT,):
                    raise sqlite3.DatabaseError("another version wrote it")
                return use(Index(database, root))
        except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
            file.unlink()
            if is_rebuilt:
                raise TidelampError(f"cannot keep the index in {folder}: {describe(error)}") from error
    return with_index(folders, root, use, is_rebuilt=True)


class Index:
    """Holds each file's units, and finds those that resemble some steps."""

    def __init__(self, database: sqlite3.Connection, root: Path) -> None:
        self._database, self.root = database, root
        rows = database.execute("SELECT * FROM files")
        self.files = {os.fsdecode(path): IndexedFile(*facts) for path, *facts in rows}

    def refresh(self, paths: Iterable[str], progress: Progress) -> None:
        """Make the index hold exactly these files, as they are on the disk."""
        stamps = {path: stamp for path in paths if (stamp := self._stamp(path)) is not None}
        stale = [path for path, stamp in stamps.items() if not stamp or stamp != self._known(path).stamp]
        with self._database:
            for path in self.files.keys() - stamps.keys():
                self._forget(path)
            for count, path in enumerate(progress(stale), 1):
                self._read(path, stamps[path])
                if not count % _FILES_PER_COMMIT:
                    self._database.commit()

    def units_in(self, path: str) -> list[Unit]:
        return list(self._units("path", os.fsencode(path)).values())

    def resembling(self, steps: Sequence[CodeStep]) -> Iterator[Unit]:
        """Yield the units that share two or more clues with the steps, best first. Rare clues count more."""
        votes: dict[int, list[float]] = defaultdict(list)
        for clue in sorted(clues(steps)):
            query = "SELECT unit FROM clues WHERE clue = ? LIMIT ?"
            holders = self._database.execute(query, (clue, _COMMON)).fetchall()
            for (holder,) in holders:
                votes[holder].append(len(holders) ** -0.5)
        for holder in sorted(votes, key=lambda each: -sum(votes[each])):
            if len(votes[holder]) > 1:
                yield from self._units("id", holder).values()

    def _known(self, path: str) -> IndexedFile:
        return self.files.get(path, IndexedFile())

    def _stamp(self, path: str) -> str | None:
        """Return a text that changes with the file. It is "" if that cannot be trusted, None for no file."""
        try:
            status = os.lstat(os.path.join(self.root, path))
        except OSError:
            return None
        if not stat.S_ISREG(status.st_mode):
            return None
        if abs(time.time_ns() - status.st_mtime_ns) < _SETTLED_NS:
            return ""
        return f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size} {status.st_ino}"

    def _read(self, path: str, stamp: str) -> None:
        """Index the file again, unless only its times have changed."""
        known, blob_ids, errors = self._known(path), "", list[str]()
        try:
            raw = (self.root / path).read_bytes()
            if (blob_ids := _blob_ids(raw)) != known.blob_ids:
                self._forget(path)
                self._add(read_units(path, raw, errors) if language_of(path) else ())
            # A file that was not read again keeps the problem that it had.
            problem = "".join(errors) or self._known(path).problem
        except (UnparsableError, OSError) as error:
            self._forget(path)
            problem = describe(error)
        self.files[path] = entry = IndexedFile(stamp, blob_ids, problem)
        self._database.execute("REPLACE INTO files VALUES (?, ?, ?, ?)", (os.fsencode(path), *entry))

    def _add(self, units: Iterable[Unit]) -> None:
        for unit in units:
            # The path has a column of its own, because JSON cannot hold one that is not valid Unicode.
            saved = os.fsencode(unit.path), msgspec.json.encode(unit._replace(path=""))
            key = self._database.execute("INSERT INTO units VALUES (NULL, ?, ?)", saved).lastrowid
            if could_repeat(unit.steps):
                rows = ((clue, key) for clue in clues(unit.steps))
                self._database.executemany("INSERT INTO clues VALUES (?, ?)", rows)

    def _forget(self, path: str) -> None:
        if self.files.pop(path, None):
            units = self._units("path", os.fsencode(path))
            rows = [(clue, key) for key, unit in units.items() for clue in clues(unit.steps)]
            self._database.executemany("DELETE FROM clues WHERE clue = ? AND unit = ?", rows)
            self._database.execute("DELETE FROM units WHERE path = ?", (os.fsencode(path),))
            self._database.execute("DELETE FROM files WHERE path = ?", (os.fsencode(path),))

    def _units(self, column: str, value: int | bytes) -> dict[int, Unit]:
        """Return the units with that value in a column, by their ids."""
        rows = self._database.execute(f"SELECT id, path, unit FROM units WHERE {column} = ?", (value,))
        return {key: _decode(saved)._replace(path=os.fsdecode(path)) for key, path, saved in rows}


def _blob_ids(raw: bytes) -> str:
    """Return the content's git ids, in SHA-1 and SHA-256, with and without carriage returns."""
    return " ".join(
        hashlib.new(name, b"blob %d\0%b" % (len(text), text), usedforsecurity=False).hexdigest()
        for text in dict.fromkeys((raw, raw.replace(b"\r\n", b"\n")))
        for name in ("sha1", "sha256")
    )
