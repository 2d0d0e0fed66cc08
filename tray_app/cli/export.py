"""Implements `tidelamp export`, which copies what Tidelamp has stored."""

import gc
import sys
import time
from contextlib import ExitStack

from ...core.errors import InputError, describe
from ...core.features.history.export import FORMATS, TextFormat, export
from ...core.features.history.retention import battery_thinned_until
from ...core.features.history.tables import Journals, Table, all_tables, journal_tables
from ...core.features.workspaces.registry import Workspaces
from ...core.formats.text import escape_controls
from ...core.store.database import Store, StoreError
from ..history.gather import gather
from ..history.progress import with_bar
from .command import Command, Parser, print_path, warn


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
    if not command.out or (command.out == "-" and command.format == "duckdb"):
        raise InputError(f"--out needs a file's name, such as tidelamp.{command.format}")
    gc.disable()  # it would look again and again through years of rows, none of which is garbage
    folders, wanted, thinned_until = command.folders, command.table or list[str](), 0
    Workspaces(folders).current()  # this follows a move of the project that the command runs in
    with ExitStack() as opened:
        try:
            store = opened.enter_context(Store(folders.database))
            problems = gather(folders, store, time.time())
            journals = Journals(folders, store)
            tables = opened.enter_context(all_tables(store, journals, wanted))
            thinned_until = battery_thinned_until(store)
        except StoreError as error:  # the journals need no store, so the pulses can still be saved
            journals = Journals(folders)
            tables = [table for table in journal_tables(journals) if not wanted or table.name in wanted]
            if len(tables) < len(set(wanted)):
                raise
            problems = [f"only pulses and projects can be exported: {describe(error)}"]
        try:
            _write_export(tables, command, thinned_until)
        finally:  # the warnings may also explain why the export was refused
            warn(*problems, *journals.problems)


def _write_export(tables: list[Table], command: Command, thinned: float) -> None:
    if command.out == "-":
        # Control characters are escaped, because even a pipe often ends at a terminal.
        for piece in TextFormat(command.format).pieces(tables):
            sys.stdout.buffer.write(escape_controls(piece.decode()).encode())
    else:
        tables = [each._replace(rows=with_bar(each.rows, each.name, each.size)) for each in tables]
        for path in export(tables, command.format, command.out, force=command.force, thinned_until=thinned):
            print_path(path)
