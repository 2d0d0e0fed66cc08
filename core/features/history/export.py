"""Writes an export where the user asked, but never over another file or an export that holds more.

An earlier export is read back to find that out. CSV and JSON are here, and DuckDB has a module of its own.
"""

import codecs
import csv
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TextIO

import msgspec

from ...errors import InputError, describe
from ...formats.times import iso_utc
from ...store.database import BAD_DATA_ERRORS
from ...system.data_folder import make_private_folder
from ...version import VERSION
from .destination import check_destination, output_file
from .tables import NamedRow, Table

FORMATS = ("csv", "json", "duckdb")

_EXPIRING = ("activity", "intake_log", "cycles", "chronology")
_DAY, _HOUR, _SECOND = len("2026-03-02"), len("2026-03-02T09"), len("2026-03-02T09:41:07")

_MARKED_COLUMNS = ("time", "day", "note")  # these tell which rows an earlier export has
_LONGEST_CELL = 2**31 - 1
_JSON_START = '{"tidelamp_export":'
_NEEDS_QUOTES = re.compile(r'[",\r\n]')
_MAY_BE_FORMULA = re.compile(r"[=+\-@＝＋－＠\t\r]")
_HEADING = re.compile(r'"(\w+)": \[(\][,}])?')

# This finds a formula where a cell begins, or would begin if rows were split at semicolons or tabs.
_before_formula = re.compile(r'(^|[;\t\r\n]"*)(?=[=+\-@＝＋－＠])|^(?=[\t\r]|\s+[=+\-@])').sub


def export(
    tables: Sequence[Table], form: str, name: Path | str, *, force: bool = False, thinned_until: float = 0
) -> list[Path]:
    """Write `tables` in one of `FORMATS`, and return the files. CSV goes to a folder, or to one `.csv`.

    If one file is refused, none is written. `thinned_until` says which battery readings were thinned.
    """
    out, names_folder = Path(os.path.expanduser(name)), not os.path.basename(name)
    if not out.parent.is_dir():
        raise InputError(f"there is no folder {out.parent}; create it, or name another place")
    if (names_folder or (form == "csv" and out.suffix.lower() != ".csv")) and not out.exists():
        check_destination(out)
        try:
            make_private_folder(out)
        except (PermissionError, FileExistsError) as error:
            raise InputError(f"cannot make the folder {describe(error)}; name another place") from None
    if form == "csv" and out.is_dir():
        files = {out / f"{table.name}.csv": [table] for table in tables}
    else:
        files = {out / f"tidelamp.{form}" if out.is_dir() else out: tables}
    file_format = TextFormat(form)
    if form == "duckdb":
        from . import duckdb_format as file_format  # it needs an extra
    with ExitStack() as drafts:
        for path, held in files.items():
            backup = _Backup(path, file_format.read(path, held), thinned_until)
            kind = "such an export, or was changed or damaged since"
            draft = drafts.enter_context(output_file(path, kind, backup.load, force=force))
            file_format.write(draft, [backup.checking(table) for table in held])
            backup.require_nothing_lost()
    return list(files)


class _Backup:
    """Checks that a new export has all the rows of an earlier one, apart from those that thinning removes.

    Each row is reduced to a mark. The new export must have every mark of the earlier one:

    - for pulses and battery readings, each row's own;
    - for thinned readings, their hour, and for snapshots, commits and daily totals, their day, since
      a rebase may drop a commit;
    - for tables whose old rows expire, the time of the last row, so that the two exports overlap;
    - for any other table, only that it has rows.
    """

    def __init__(self, path: Path, rows: Iterable[NamedRow], thinned_until: float) -> None:
        self._path, self._rows, self._thinned_until = path, rows, iso_utc(thinned_until)
        self._unseen = defaultdict[str, Counter[int]](Counter)  # the marks are hashed, to spare memory

    def load(self, _: Path) -> bool:
        """Take in the marks of the earlier export, and tell whether the file is one."""
        try:
            for table, row in self._rows:
                mark = self._mark(table, row.get("time") or row.get("day"), row.get("note"))
                marks = self._unseen[table]
                if table in _EXPIRING:
                    marks.clear()
                marks[mark] = marks[mark] + 1 if table == "pulses" else 1
        except (*BAD_DATA_ERRORS, csv.Error):
            return False
        return True

    def checking(self, table: Table) -> Table:
        """Return the same table, whose rows are ticked off as they are read."""
        marks, places = self._unseen[table.name], {name: place for place, name in enumerate(table.columns)}
        when, note = places.get("time", places.get("day")), places.get("note", 0)
        as_text = iso_utc if "time" in places else str

        def rows() -> Iterator[tuple[Any, ...]]:
            for row in table.rows:
                mark = self._mark(table.name, None if when is None else as_text(row[when]), row[note])
                if mark in marks:
                    marks[mark] -= 1
                yield row

        return table._replace(rows=rows()) if marks else table

    def require_nothing_lost(self) -> None:
        if lacking := [table for table, marks in self._unseen.items() if max(marks.values(), default=0) > 0]:
            loss = f"{self._path} has rows of {', '.join(lacking)} that this export lacks"
            raise InputError(f"{loss}, and may be their only copy; name a new file, or add --force")

    def _mark(self, table: str, time: str | None, note: str | None) -> int:
        """Return a mark that is the same in every format. CSV adds apostrophes, and DuckDB drops the T."""
        when = (time or "")[:_SECOND].replace(" ", "T")
        if table == "pulses":
            return hash((when, (note or "").replace("'", "").encode(errors="replace")))
        if table == "battery_samples" and when[:_HOUR] <= self._thinned_until[:_HOUR]:
            return hash(when[:_HOUR])
        return hash(when[:_DAY] if table in ("coherence_samples", "commits") else when)


class TextFormat(NamedTuple):
    """Does for CSV or JSON what the functions of `duckdb_format` do for DuckDB."""

    name: str

    def read(self, path: Path, tables: Sequence[Table]) -> Iterator[NamedRow]:
        """Yield the rows of an earlier export of these tables. Any other file raises `ValueError`."""
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            yield from _read_json(file) if self.name == "json" else _read_csv(file, tables)

    def write(self, file: BinaryIO, tables: Sequence[Table]) -> None:
        if self.name == "csv":  # Without a byte-order mark, Excel reads it in the local code page.
            file.write(codecs.BOM_UTF8)
        file.writelines(self.pieces(tables))

    def pieces(self, tables: Sequence[Table]) -> Iterator[bytes]:
        """Yield the export in UTF-8. No piece ends within a character."""
        return _as_json(tables) if self.name == "json" else map(str.encode, _as_csv(tables))


def _csv_header(tables: Sequence[Table]) -> list[str]:
    """Return the columns. If several tables share a file, a first column names each row's table."""
    names = list(dict.fromkeys(name for table in tables for name in table.columns))
    return names if len(tables) == 1 else ["table", *names]


def _as_csv(tables: Sequence[Table]) -> Iterator[str]:
    """Yield CSV. The `csv` module takes three times as long, mostly over the empty cells of other tables.

    A table's `line` is a list of fixed texts, with a gap for one cell after each but the last. It is repeated
    for each row of a batch, and then the gaps are filled a whole column at a time.
    """
    header = _csv_header(tables)
    yield ",".join(header) + "\r\n"
    for table in tables:
        fields = {"table": table.name} | dict.fromkeys(table.columns, "\0\0")
        line = (",".join(fields.get(name, "") for name in header) + "\r\n").split("\0")
        for batch in table.batches():
            parts = line * len(next(iter(batch.values())))
            for place, name in enumerate(filter(batch.__contains__, header)):
                parts[2 * place + 1 :: len(line)] = _cells(table.columns[name], batch[name])
            yield "".join(parts)


def _cells(kind: str, values: Sequence[Any]) -> Iterable[str]:
    """Return the cells of one column. msgspec writes numbers several times as fast as `str` does."""
    if kind != "TEXT":  # drop the list's brackets, the quotes around times, and the letters of "null"
        return msgspec.json.encode(values).translate(None, b'[]"nul').decode().split(",")
    changed = {text: cell for text in set(values) if (cell := _quoted(text)) != text}
    return map(changed.get, values, values) if changed else values


def _quoted(text: str | None) -> str:
    cell = as_cell(text or "")
    return '"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES.search(cell) else cell


def as_cell(text: str) -> str:
    """Return text for CSV, with an apostrophe before any part that a spreadsheet would run."""
    return _before_formula(lambda found: found[0] + "'", text) if _MAY_BE_FORMULA.search(text) else text


def _read_csv(file: TextIO, tables: Sequence[Table]) -> Iterator[NamedRow]:
    """Yield the rows. A file of several tables from an earlier release lacks the last columns."""
    csv.field_size_limit(_LONGEST_CELL)
    rows, ours, is_shared = csv.reader(file), _csv_header(tables), len(tables) > 1
    header = next(rows, list[str]())
    if not header or header != (ours[: len(header)] if is_shared else ours):
        raise ValueError("it has other columns")
    marked = [(name, place) for place, name in enumerate(header) if name in _MARKED_COLUMNS]
    for row in filter(None, rows):
        yield row[0] if is_shared else tables[0].name, {name: row[place] for name, place in marked}


def _as_json(tables: Sequence[Table]) -> Iterator[bytes]:
    yield f'{_JSON_START} "{VERSION}"'.encode()
    for table in tables:
        yield f',\n"{table.name}": ['.encode()
        record, encoder = msgspec.defstruct("Row", list(table.columns), gc=False), msgspec.json.Encoder()
        for index, batch in enumerate(table.batches()):
            yield b",\n  " if index else b"\n  "
            yield encoder.encode_lines(map(record, *batch.values()))[:-1].replace(b"\n", b",\n  ")
        yield b"]"
    yield b"}\n"


def _read_json(file: TextIO) -> Iterator[NamedRow]:
    """Yield the rows a line at a time, so they must be laid out as `_as_json` left them."""
    if not re.fullmatch(rf'{re.escape(_JSON_START)} "[^"]*",\s+', file.readline(100)):
        raise ValueError("it begins differently")
    table, decode = "", msgspec.json.Decoder(dict[str, Any]).decode
    for line in map(str.rstrip, file):
        if heading := _HEADING.fullmatch(line):
            table = heading[1]
        else:
            yield table, decode(line.removesuffix("]}").rstrip("],"))
