"""Writes tables as a DuckDB file, and reads such an export again. This needs the `duckdb` extra."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from ...errors import TidelampError, describe
from ...extras import MissingExtraError
from ...system.files import scratch_folder
from .tables import NamedRow, Table

try:
    import duckdb
except ImportError:
    raise MissingExtraError("duckdb") from None

_TYPES = {"INTEGER": "BIGINT", "REAL": "DOUBLE", "TEXT": "VARCHAR"}
_TYPES_BY_NAME = {"time": "BIGINT", "day": "DATE"}
_AS_TIMESTAMP = 'epoch_ms(1000 * unnest("time")) AS "time"'  # this is quicker than writing and parsing text
# Left to itself, DuckDB would fetch a missing extension from the network, and write each table to its log
# first. More threads only cost more.
_CONFIG: dict[str, Any] = {"autoinstall_known_extensions": False, "checkpoint_threshold": "1KB", "threads": 1}


def write(file: BinaryIO, tables: Sequence[Table]) -> None:
    with scratch_folder() as scratch:  # DuckDB writes only a file that it made
        path = scratch / "export.duckdb"
        _build(path, tables)
        with path.open("rb") as built:
            shutil.copyfileobj(built, file)


def _build(path: Path, tables: Sequence[Table]) -> None:
    """Make the database. Rows go in through a file, which is a hundred times quicker than from Python."""
    try:
        with duckdb.connect(str(path), config=_CONFIG) as database:
            for table in tables:
                lines = path.with_name(f"{table.name}.json")
                batches = map(msgspec.json.encode, table.batches(in_seconds=True))
                with lines.open("wb") as file:  # each line is a batch, with a list for each column
                    sizes = [file.write(batch + b"\n") for batch in batches]
                types = {name: _TYPES_BY_NAME.get(name, _TYPES[kind]) for name, kind in table.columns.items()}
                columns = {name: f"{kind}[]" for name, kind in types.items()}
                options = f"columns = {columns}, maximum_object_size = {max([*sizes, 1_000_000])}"
                source = f"read_json(?, format = 'newline_delimited', records = true, {options})"
                cells = ", ".join(_AS_TIMESTAMP if n == "time" else f'unnest("{n}") AS "{n}"' for n in types)
                database.execute(f'CREATE TABLE "{table.name}" AS SELECT {cells} FROM {source}', [str(lines)])
                lines.unlink()
                # This frees the table's memory. Closing would write it too, but would hide a full disk.
                database.execute("CHECKPOINT")
    except duckdb.Error as error:
        raise TidelampError(f"DuckDB cannot write the export: {describe(error)}") from None


def read(path: Path, tables: Sequence[Table]) -> Iterator[NamedRow]:
    """Yield the rows of an earlier export, with times and days as text.

    Any other file raises `ValueError`, and so does an export that the user has added tables or columns to.
    """
    try:
        with duckdb.connect(str(path), read_only=True, config=_CONFIG) as database:
            found = database.sql("SELECT table_name, column_name FROM information_schema.columns").fetchall()
            if not found or set(found) - {(table.name, name) for table in tables for name in table.columns}:
                raise ValueError("it has other columns")
            for table in dict(found):
                rows = database.execute(f'SELECT COLUMNS(*)::VARCHAR FROM "{table}"')
                names = [column[0] for column in rows.description]
                while batch := rows.fetchmany(1000):
                    yield from ((table, dict(zip(names, row, strict=True))) for row in batch)
    except duckdb.Error as error:
        raise ValueError(describe(error)) from None
