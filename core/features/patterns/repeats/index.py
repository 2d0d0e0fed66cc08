"""The work tree's units, kept between checks so that only a changed file is read again. It is a cache."""

import hashlib
import json
import os
import sqlite3
import stat
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple, TypeVar

from ....errors import TidelampError, describe
from ....system.folders import Folders
from ....system.locks import FileLock
from ..languages import UnparsableError
from ..sources import MAX_BYTES, Source
from ..summary import memory_folder
from .alignment import clues
from .judging import could_repeat
from .steps import CodeStep, Unit, units_of

_FORMAT = 4  # raise it when steps or clues are made differently
_SCHEMA = f"""
BEGIN;
CREATE TABLE files (path BLOB PRIMARY KEY, stamp TEXT, blob_ids TEXT, problem TEXT) WITHOUT ROWID;
CREATE TABLE units (id INTEGER PRIMARY KEY, path BLOB, unit TEXT);
CREATE INDEX units_by_path ON units (path);
CREATE TABLE clues (clue INTEGER, unit INTEGER, PRIMARY KEY (clue, unit)) WITHOUT ROWID;
PRAGMA user_version = {_FORMAT};
COMMIT;
"""
_COMMON = 60  # units read for one clue, which keeps a look-up's cost the same in any repository
_SETTLED_NS = 2 * 10**9  # a younger file could be written again without its times changing
_WAIT_SECONDS = 600

T = TypeVar("T")
Progress = Callable[[Sequence[str]], Iterable[str]]


class File(NamedTuple):
    stamp: str
    blob_ids: str  # each that git might give it
    problem: str


def read_units(path: str, raw: bytes) -> list[Unit]:
    """Raises `UnparsableError`. A generated file has none."""
    source = Source(Path(path), raw)
    try:
        return [] if source.is_generated else units_of(source, path)
    except RecursionError:
        raise UnparsableError("it is nested too deeply") from None


def with_index(folders: Folders, root: Path, use: Callable[["Index"], T], *, is_rebuilt: bool = False) -> T:
    """Damage may show at any point, so `use` may be run again, on an index that is built anew."""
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
        except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
            file.unlink()
            if is_rebuilt:
                raise TidelampError(f"cannot keep the index in {folder}: {describe(error)}") from error
    return with_index(folders, root, use, is_rebuilt=True)


class Index:
    def __init__(self, database: sqlite3.Connection, root: Path) -> None:
        self._database, self._root = database, root
        rows = database.execute("SELECT * FROM files")
        self.files = {os.fsdecode(path): File(*facts) for path, *facts in rows}

    def refresh(self, paths: Iterable[str], progress: Progress) -> None:
        """Hold just these files, as they are on the disk."""
        stamps = {path: stamp for path in paths if (stamp := self._stamp(path)) is not None}
        stale = [path for path, stamp in stamps.items() if not stamp or stamp != self._known(path).stamp]
        with self._database:
            for path in self.files.keys() - stamps.keys():
                self._forget(path)
            for path in progress(stale):
                self._read(path, stamps[path])

    def units_in(self, path: str) -> list[Unit]:
        return [unit for _, unit in self._rows_of(path)]

    def resembling(self, steps: Sequence[CodeStep]) -> Iterator[Unit]:
        """Units that share clues with those steps, the likeliest first. A rare clue counts for more."""
        votes: dict[int, float] = defaultdict(float)
        counts = Counter[int]()
        for clue in sorted(clues(steps)):
            holders = self._database.execute(
                "SELECT unit FROM clues WHERE clue = ? LIMIT ?", (clue, _COMMON)
            ).fetchall()
            for (holder,) in holders:
                votes[holder] += len(holders) ** -0.5
                counts[holder] += 1
        for holder in sorted(votes, key=lambda each: -votes[each]):
            if counts[holder] > 1:
                for path, saved in self._database.execute(
                    "SELECT path, unit FROM units WHERE id = ?", (holder,)
                ):
                    yield _unit(os.fsdecode(path), saved)

    def _known(self, path: str) -> File:
        return self.files.get(path, File("", "", ""))

    def _stamp(self, path: str) -> str | None:
        """None for what is no ordinary file; empty for one whose times cannot be trusted yet."""
        try:
            status = os.lstat(os.path.join(self._root, path))
        except OSError:
            return None
        if not stat.S_ISREG(status.st_mode):
            return None
        if abs(time.time_ns() - status.st_mtime_ns) < _SETTLED_NS:
            return ""
        return f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size} {status.st_ino}"

    def _read(self, path: str, stamp: str) -> None:
        blob_ids, problem = "", ""
        try:
            with (self._root / path).open("rb") as file:
                raw = file.read(MAX_BYTES + 1)
            if (blob_ids := _blob_ids(raw)) == self._known(path).blob_ids:
                problem = self.files[path].problem
            else:
                self._forget(path)
                self._add(read_units(path, raw))
        except (UnparsableError, OSError) as error:
            self._forget(path)
            problem = describe(error)
        self.files[path] = File(stamp, blob_ids, problem)
        self._database.execute(
            "REPLACE INTO files VALUES (?, ?, ?, ?)", (os.fsencode(path), *self.files[path])
        )

    def _add(self, units: Iterable[Unit]) -> None:
        for unit in units:
            saved = os.fsencode(unit.path), json.dumps(unit[1:], separators=(",", ":"))
            key = self._database.execute("INSERT INTO units VALUES (NULL, ?, ?)", saved).lastrowid
            if could_repeat(unit.steps):
                rows = ((clue, key) for clue in clues(unit.steps))
                self._database.executemany("INSERT INTO clues VALUES (?, ?)", rows)

    def _forget(self, path: str) -> None:
        if self.files.pop(path, None):
            rows = [(clue, key) for key, unit in self._rows_of(path) for clue in clues(unit.steps)]
            self._database.executemany("DELETE FROM clues WHERE clue = ? AND unit = ?", rows)
            self._database.execute("DELETE FROM units WHERE path = ?", (os.fsencode(path),))
            self._database.execute("DELETE FROM files WHERE path = ?", (os.fsencode(path),))

    def _rows_of(self, path: str) -> list[tuple[int, Unit]]:
        rows = self._database.execute("SELECT id, unit FROM units WHERE path = ?", (os.fsencode(path),))
        return [(key, _unit(path, saved)) for key, saved in rows]


def _unit(path: str, saved: str) -> Unit:
    *facts, steps = json.loads(saved)
    return Unit._make([path, *facts, tuple(map(CodeStep._make, steps))])


def _blob_ids(raw: bytes) -> str:
    """With and without the carriage returns that a checkout adds, in both of git's hash functions."""
    return " ".join(
        hashlib.new(name, b"blob %d\0%b" % (len(text), text), usedforsecurity=False).hexdigest()
        for text in dict.fromkeys((raw, raw.replace(b"\r\n", b"\n")))
        for name in ("sha1", "sha256")
    )
