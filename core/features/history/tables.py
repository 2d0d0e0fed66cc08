"""Everything that can be exported, as tables whose rows are streamed."""

import os
from collections.abc import Generator, Iterable
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ...formats.times import iso_utc
from ...store.database import Store
from ...system.drafts import scratch_folder
from ..agents.project_days import ensure_table
from .journals import Journals

# They come last, so that no column moves in a CSV file of all tables. Earlier exports lack them.
LATER_TABLES = ("project_days",)

NamedRow = tuple[str, dict[str, Any]]  # a table's name, and one row by column


class Table(NamedTuple):
    name: str
    columns: dict[str, str]  # each name with its SQLite type; `time` is ISO 8601 UTC, and `day` a local date
    rows: Iterable[tuple[Any, ...]]  # can be read once


@contextmanager
def all_tables(store: Store, journals: Journals) -> Generator[list[Table]]:
    """The store is copied first, so that the tables agree and a slow reader never holds up the tray."""
    with scratch_folder() as scratch:
        copy_path = scratch / "copy.db"
        store.query("VACUUM INTO ?", (str(copy_path),))
        with Store(copy_path) as copy:
            ensure_table(copy)
            journals.recall_removed(copy)
            found = copy.query(
                "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
            )
            names = sorted((name for (name,) in found), key=lambda name: (name in LATER_TABLES, name))
            streams = {name: _stream(copy, name) for name in names}
            try:
                stored = [Table(name, _columns(copy, name), rows) for name, rows in streams.items()]
                yield [*journal_tables(journals), *stored]
            finally:
                for rows in streams.values():
                    rows.close()


def journal_tables(journals: Journals) -> list[Table]:
    """Those that need no store."""
    return [_pulses(journals), _workspaces(journals)]


def _pulses(journals: Journals) -> Table:
    columns = {"time": "TEXT", "workspace": "TEXT", "label": "TEXT", "strength": "REAL", "note": "TEXT"}
    rows = (
        (iso_utc(pulse.time), _as_unicode(workspace), pulse.label, pulse.strength, pulse.note)
        for workspace, pulse in journals.pulses()
    )
    return Table("pulses", columns, rows)


def _workspaces(journals: Journals) -> Table:
    rows = [
        (_as_unicode(each.path), each.name, int(each.private), _as_unicode(each.journal))
        for each in journals.workspaces
    ]
    return Table(
        "workspaces", {"path": "TEXT", "name": "TEXT", "private": "INTEGER", "journal": "TEXT"}, rows
    )


def _columns(store: Store, table: str) -> dict[str, str]:
    return dict(store.query("SELECT name, type FROM pragma_table_info(?)", (table,)))


def _stream(store: Store, table: str) -> Generator[tuple[Any, ...]]:
    iso_time = "strftime('%Y-%m-%dT%H:%M:%SZ', CAST(time AS INTEGER), 'unixepoch')"
    selected = ", ".join(iso_time if name == "time" else f'"{name}"' for name in _columns(store, table))
    yield from store.stream(f'SELECT {selected} FROM "{table}"')


def _as_unicode(path: Path | str) -> str:
    return os.fsencode(path).decode(errors="replace")
