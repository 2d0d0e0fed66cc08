"""Puts an export where the user asked: never over another file, or over an export that holds more."""

import csv
import io
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import BinaryIO, TextIO

from ...errors import InputError, describe
from ...store.database import BAD_DATA_ERRORS
from ...system.folders import make_private_folder
from .backup import Backup
from .destination import check_destination, output_file
from .tables import LATER_TABLES, Table
from .text_formats import JSON_START, csv_header, read_csv, read_json, write_csv, write_json

TEXT_WRITERS: dict[str, Callable[[TextIO, Sequence[Table]], None]] = {"csv": write_csv, "json": write_json}
FORMATS = (*TEXT_WRITERS, "duckdb")

# Without a byte-order mark, Excel reads CSV in the local code page.
_ENCODINGS = {"csv": "utf-8-sig", "json": "utf-8"}


def export(
    tables: Sequence[Table], form: str, out: Path, *, force: bool = False, thinned_until: float = 0
) -> list[Path]:
    """Write `tables` in one of `FORMATS`, and return the files. CSV goes to a folder, or to one `.csv`.

    If one file is refused, none is written. `thinned_until` says which battery readings were thinned.
    """
    if not out.parent.is_dir():
        raise InputError(f"there is no folder {out.parent}; create it, or name another place")
    if form == "csv" and (out.is_dir() or (out.suffix.lower() != ".csv" and not out.exists())):
        if not out.is_dir():
            check_destination(out)
            try:
                make_private_folder(out)
            except (PermissionError, FileExistsError) as error:
                raise InputError(f"cannot make the folder {describe(error)}; name another place") from None
        files = {out / f"{table.name}.csv": [table] for table in tables}
    else:
        files = {out / f"tidelamp.{form}" if out.is_dir() else out: tables}
    with ExitStack() as drafts:
        for path, held in files.items():
            is_earlier = partial(_is_earlier_export, tables=held, form=form)
            draft = drafts.enter_context(output_file(path, "such an export", is_earlier, force=force))
            if force or not path.exists() or not path.stat().st_size:
                _write(draft, held, form)
            else:
                backup = _read_backup(path, held, form, thinned_until)
                _write(draft, [backup.checking(table) for table in held], form)
                if lacking := backup.tables_with_lost_rows():
                    raise InputError(
                        f"{path} has rows of {', '.join(lacking)} that this export lacks, and may be their "
                        "only copy; name a new file, or add --force"
                    )
    return list(files)


def _is_earlier_export(path: Path, tables: Sequence[Table], form: str) -> bool:
    if form == "duckdb":
        from .duckdb_format import is_earlier_export

        return is_earlier_export(path, tables)
    shapes = (tables, [table for table in tables if table.name not in LATER_TABLES] or tables)
    starts = (JSON_START,) if form == "json" else tuple(",".join(csv_header(each)) + "\n" for each in shapes)
    with path.open(encoding="utf-8-sig", errors="replace") as text:
        return text.read(max(map(len, starts))).startswith(starts)


def _read_backup(path: Path, tables: Sequence[Table], form: str, thinned_until: float) -> Backup:
    if form == "duckdb":
        from .duckdb_format import read_duckdb

        rows = read_duckdb(path)
    else:
        rows = read_json(path) if form == "json" else read_csv(path, tables[0].name)
    try:
        return Backup(rows, thinned_until)
    except (*BAD_DATA_ERRORS, csv.Error):
        raise InputError(
            f"{path} was changed or damaged after it was exported; name a new file, or add --force"
        ) from None


def _write(file: BinaryIO, tables: Sequence[Table], form: str) -> None:
    if form == "duckdb":
        from .duckdb_format import write_duckdb

        write_duckdb(file, tables)
    else:
        text = io.TextIOWrapper(file, _ENCODINGS[form], "replace", newline="")
        TEXT_WRITERS[form](text, tables)
        text.detach()  # flushes, and leaves the file open
