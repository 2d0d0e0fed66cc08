"""Gathers everything that can be exported, as tables whose rows are streamed: the store and every journal."""

import json
import os
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import TidelampError, describe
from ...formats.times import iso_utc
from ...store.database import Store
from ...system.files import scratch_folder
from ...system.folders import Folders
from ..journal.entries import Pulse
from ..journal.pulse_queue import PulseQueue
from ..journal.reader import JournalReader
from ..workspaces.registry import Workspaces, every_project
from ..workspaces.workspace import JOURNAL, Keeping, as_unicode, workspace_at

# These come last, so that no column moves in a CSV file of all tables. Earlier exports lack them.
LATER_TABLES = ("project_days",)

_encode_json = json.JSONEncoder(ensure_ascii=False).encode

NamedRow = tuple[str, dict[str, Any]]  # a table's name, and one row by column


class Table(NamedTuple):
    name: str
    columns: dict[str, str]  # each name with its SQLite type; `time` is ISO 8601 UTC, and `day` a local date
    rows: Iterable[tuple[Any, ...]]  # can be read once

    def json_rows(self) -> Iterator[str]:
        """Yield each row as the text of a JSON object."""
        return (_encode_json(dict(zip(self.columns, row, strict=True))) for row in self.rows)


class FiledPulse(NamedTuple):
    workspace: str  # the folder's path
    pulse: Pulse


class Journals:
    """Reads the pulses of every project, whether it is listed or not."""

    def __init__(self, folders: Folders, store: Store | None = None) -> None:
        self._folders = folders
        workspaces = Workspaces(folders)
        self.workspaces = workspaces.all()
        self.problems = [workspaces.problem] if workspaces.problem else []  # grows as `pulses` is read
        written = (each.workspace.path for each in PulseQueue(folders).written(None))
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
                yield from (FiledPulse(str(owner), pulse) for pulse in reader.pulses())
            except (OSError, TidelampError) as error:
                self.problems.append(f"cannot read a journal, so its pulses are left out: {describe(error)}")
            self.problems += reader.problems()
        for kept in PulseQueue(self._folders).waiting():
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
                workspace = workspace_at(self._folders, path, keeping)
                if not workspace.private and workspace.is_stalled():
                    self.problems.append(f"{workspace.why_unavailable()}, so its pulses are left out")
                elif os.path.isfile(workspace.journal):
                    yield workspace.journal, path
        data, name = self._folders.data, "/".join(JOURNAL)
        for journal in sorted([*data.glob(f"*/{name}"), *data.glob(f"*/*/{name}")]):
            yield journal, journal.parents[len(JOURNAL) - 1]


@contextmanager
def all_tables(store: Store, journals: Journals) -> Generator[list[Table]]:
    """Yield every table. The store is copied first, so the tables agree and the tray is never held up."""
    with scratch_folder() as scratch, ExitStack() as opened:
        store.query("VACUUM INTO ?", (str(scratch / "copy.db"),))
        copy, tables = opened.enter_context(Store(scratch / "copy.db")), journal_tables(journals)
        found = copy.query("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
        for name in sorted((name for (name,) in found), key=lambda name: (name in LATER_TABLES, name)):
            columns = dict(copy.query("SELECT name, type FROM pragma_table_info(?)", (name,)))
            tables.append(Table(name, columns, opened.enter_context(closing(_stream(copy, name, columns)))))
        yield tables


def journal_tables(journals: Journals) -> list[Table]:
    """Return the two tables that need no store."""
    of_pulses = {"time": "TEXT", "workspace": "TEXT", "label": "TEXT", "strength": "REAL", "note": "TEXT"}
    pulses = (
        (iso_utc(pulse.time), as_unicode(workspace), pulse.label, pulse.strength, pulse.note)
        for workspace, pulse in journals.pulses()
    )
    of_workspaces = {"path": "TEXT", "name": "TEXT", "private": "INTEGER", "journal": "TEXT"}
    workspaces = [
        (as_unicode(each.path), each.name, int(each.private), as_unicode(each.journal))
        for each in journals.workspaces
    ]
    return [Table("pulses", of_pulses, pulses), Table("workspaces", of_workspaces, workspaces)]


def _stream(store: Store, table: str, columns: Iterable[str]) -> Generator[tuple[Any, ...]]:
    iso_time = "strftime('%Y-%m-%dT%H:%M:%SZ', CAST(time AS INTEGER), 'unixepoch')"
    selected = ", ".join(iso_time if name == "time" else f'"{name}"' for name in columns)
    yield from store.stream(f'SELECT {selected} FROM "{table}"')
