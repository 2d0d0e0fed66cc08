"""Gathers everything that can be exported, as tables whose rows are streamed: the store and every journal."""

import os
import time
from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime
from functools import cache
from itertools import islice, repeat
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from ...errors import InputError, TidelampError, describe
from ...store.database import Store
from ...system.files import scratch_folder
from ...system.folders import Folders
from ..journal.entries import JournalReader, Pulse, UnparsedPulse, parse_pulse
from ..journal.pulse_queue import all_waiting, all_written
from ..recap.gathering import add_commits
from ..workspaces.paths import as_unicode
from ..workspaces.registry import Workspaces, every_project
from ..workspaces.workspace import JOURNAL, Keeping, workspace_at

# These come last and in this order, so that no column moves in a CSV file of all tables. Earlier exports
# lack some or all of them.
_LATER_TABLES = ("project_days", "program_days", "commits")

_WITH_COMMITS = {"commits", "project_days", "work_days"}
_BATCH_ROWS = 250  # a batch this small stays in the processor's cache
_SECONDS = "min(CAST(time AS INTEGER), 253402300799)"  # a time after the year 9999 cannot be written

NamedRow = tuple[str, dict[str, Any]]  # a table's name, and one row by column


class Table(NamedTuple):
    name: str
    columns: dict[str, str]  # each name with its SQLite type; `time` is whole seconds, and `day` a local date
    rows: Iterable[tuple[Any, ...]]  # can be read once
    size: int | None = None  # the number of rows, if that is known

    def batches(self, *, in_seconds: bool = False) -> Iterator[dict[str, Sequence[Any]]]:
        """Yield the rows in batches, by column, so that no Python need run for each cell.

        Unless they are wanted `in_seconds`, times become `datetime`s in UTC, which msgspec writes as ISO 8601
        three times as fast as SQLite does.
        """
        rows = iter(self.rows)
        while batch := list(islice(rows, _BATCH_ROWS)):
            columns: dict[str, Sequence[Any]] = dict(zip(self.columns, zip(*batch, strict=True), strict=True))
            if "time" in columns and not in_seconds:
                columns["time"] = msgspec.convert(columns["time"], list[datetime], strict=False)
            yield columns


class FiledPulse(msgspec.Struct, gc=False):
    """A pulse with its project. It is a struct because years of these are made far faster than tuples."""

    workspace: str  # the folder's path
    entry: Pulse | UnparsedPulse  # both begin with the time; parsing is slow, so it is put off

    def parsed(self) -> Pulse:
        return self.entry if isinstance(self.entry, Pulse) else parse_pulse(*self.entry)


class Journals:
    """Reads the pulses of every project, whether it is listed or not."""

    def __init__(self, folders: Folders, store: Store | None = None) -> None:
        self.folders = folders
        workspaces = Workspaces(folders)
        self.workspaces = workspaces.all()
        self.problems = [workspaces.problem] if workspaces.problem else []  # grows as `pulses` is read
        written = (each.workspace.path for each in all_written(folders))
        earlier: list[str] = (store and store.load_state("earlier_folders")) or []
        found = (each.path for each in every_project(workspaces))
        self._known_paths = {*workspaces.paths(), *written, *map(Path, earlier), *found}

    def pulses(self) -> Iterator[FiledPulse]:
        """Yield them journal by journal, and then those that are kept in the queue."""
        owners: dict[str, tuple[Path, Path]] = {}
        for journal, owner in self._journals():
            owners.setdefault(os.path.realpath(journal), (journal, owner))
        for journal, owner in owners.values():
            reader = JournalReader(journal)
            try:
                yield from map(FiledPulse, repeat(str(owner)), reader.entries())
            except (OSError, TidelampError) as error:
                self.problems.append(f"cannot read a journal, so its pulses are left out: {describe(error)}")
            self.problems += reader.problems()
        for kept in all_waiting(self.folders):
            yield FiledPulse(str(kept.workspace.path), kept.as_pulse())

    def _journals(self) -> Iterator[tuple[Path, Path]]:
        """Yield each journal with its folder: of listed projects, of others, and any in the data folder."""
        for workspace in self.workspaces:
            if workspace.has_files_in_reach():
                yield workspace.journal, workspace.path
            else:
                self.problems.append(f"{workspace.why_unavailable()}, so its pulses are left out")
        for path in sorted(self._known_paths - {each.path for each in self.workspaces}):
            for keeping in (Keeping.FOLDER, Keeping.PRIVATE):
                workspace = workspace_at(self.folders, path, keeping)
                if not workspace.private and workspace.is_stalled():
                    self.problems.append(f"{workspace.why_unavailable()}, so its pulses are left out")
                elif os.path.isfile(workspace.journal):
                    yield workspace.journal, path
        data, name = self.folders.data, "/".join(JOURNAL)
        for journal in sorted([*data.glob(f"*/{name}"), *data.glob(f"*/*/{name}")]):
            yield journal, journal.parents[len(JOURNAL) - 1]


@contextmanager
def all_tables(store: Store, journals: Journals, wanted: Collection[str] = ()) -> Generator[list[Table]]:
    """Yield the tables that are `wanted`, or all if none is named.

    The store is copied first, so that the tables agree and the tray is never held up.
    """
    with scratch_folder() as scratch, ExitStack() as opened:
        store.query("VACUUM INTO ?", (str(scratch / "copy.db"),))
        copy, tables = opened.enter_context(Store(scratch / "copy.db")), journal_tables(journals)
        found = copy.query("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
        names = [*sorted(name for (name,) in found if name not in _LATER_TABLES), *_LATER_TABLES]
        known = [*(table.name for table in tables), *names]
        if unknown := [name for name in wanted if name not in known]:
            raise InputError(f"there is no table '{unknown[0]}'; choose from {', '.join(known)}")
        chosen = set(wanted or known)
        if chosen & _WITH_COMMITS:
            journals.problems += add_commits(copy, journals.folders, time.time())
        for name in filter(chosen.__contains__, names):
            columns = dict(copy.query("SELECT name, type FROM pragma_table_info(?)", (name,)))
            selected = ", ".join(_SECONDS if each == "time" else f'"{each}"' for each in columns)
            rows = opened.enter_context(closing(copy.stream(f'SELECT {selected} FROM "{name}"')))
            tables.append(Table(name, columns, rows, copy.query(f'SELECT count(*) FROM "{name}"')[0][0]))
        yield [table for table in tables if table.name in chosen]


def journal_tables(journals: Journals) -> list[Table]:
    """Return the two tables that need no store."""
    of_pulses = {"time": "INTEGER", "workspace": "TEXT", "label": "TEXT", "strength": "REAL", "note": "TEXT"}
    path_of = cache(as_unicode)
    pulses = ((int(p.entry[0]), path_of(p.workspace), *p.parsed()[1:]) for p in journals.pulses())
    of_workspaces = {"path": "TEXT", "name": "TEXT", "private": "INTEGER", "journal": "TEXT"}
    workspaces = [
        (as_unicode(each.path), each.name, int(each.private), as_unicode(each.journal))
        for each in journals.workspaces
    ]
    return [Table("pulses", of_pulses, pulses), Table("workspaces", of_workspaces, workspaces)]
