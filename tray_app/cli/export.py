"""`tidelamp export`: all data, as CSV, JSON or DuckDB."""

import io
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from ...core.errors import InputError, describe
from ...core.features.history.export import FORMATS, TEXT_WRITERS, export
from ...core.features.history.journals import Journals
from ...core.features.history.retention import battery_thinned_until
from ...core.features.history.tables import Table, all_tables, journal_tables
from ...core.formats.text import escape_controls
from ...core.store.database import Store, StoreError
from ..history.gather import gather
from .command import Command
from .output import print_path, warn
from .parser import Parser


class _TerminalText(io.TextIOWrapper):
    """Also for a pipe, which often ends at a terminal."""

    def write(self, text: str, /) -> int:
        return super().write(escape_controls(text))


def configure(parser: Parser) -> None:
    add = parser.add_argument
    add("--format", type=str.lower, choices=FORMATS, required=True)
    add("--out", metavar="PATH", required=True, help="a file, a folder for a CSV per table, or - for stdout")
    add("--table", metavar="NAME", action="append", help="only this table, such as pulses; may be repeated")
    add("--force", action="store_true", help="replace any file, even an earlier export that holds more")
    parser.examples(
        "tidelamp export --format csv --out tidelamp-data",
        "tidelamp export --format csv --table pulses --out pulses.csv",
        "tidelamp export --format json --out - | jq '.pulses[].note'",
        "tidelamp export --format duckdb --out tidelamp.duckdb",
    )


def run(command: Command) -> None:
    if not command.out or (command.out == "-" and command.format not in TEXT_WRITERS):
        raise InputError(f"--out needs a file's name, such as tidelamp.{command.format}")
    folders = command.folders
    journals, thinned_until = Journals(folders), 0
    with ExitStack() as opened:
        try:
            store = opened.enter_context(Store(folders.database))
            problems = gather(folders, store, time.time())
            tables = opened.enter_context(all_tables(store, journals))
            thinned_until = battery_thinned_until(store)
        except StoreError as error:
            tables = journal_tables(journals)
            if not set(command.table or ()) <= {table.name for table in tables}:
                raise
            problems = [f"only pulses and workspaces can be exported: {describe(error)}"]
        try:
            _write(_chosen(tables, command.table), command, thinned_until)
        finally:  # they also explain a refusal
            warn(*problems, *journals.problems)


def _chosen(tables: list[Table], names: list[str] | None) -> list[Table]:
    known = [table.name for table in tables]
    if unknown := [name for name in names or () if name not in known]:
        raise InputError(f"there is no table '{unknown[0]}'; choose from {', '.join(known)}")
    return [table for table in tables if table.name in (names or known)]


def _write(tables: list[Table], command: Command, thinned_until: float) -> None:
    if command.out == "-":
        # CSV brings its own line ends, which Windows must not translate.
        with (
            open(sys.stdout.fileno(), "wb", closefd=False) as stdout,
            _TerminalText(stdout, encoding="utf-8", errors="replace", newline="") as out,
        ):
            TEXT_WRITERS[command.format](out, tables)
    else:
        out = Path(command.out).expanduser()
        for path in export(tables, command.format, out, force=command.force, thinned_until=thinned_until):
            print_path(path)
