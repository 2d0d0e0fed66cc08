"""Puts an export where the user asked: whole or not at all, and never over a file that is not an export."""

import io
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import BinaryIO, TextIO

from ...errors import InputError, describe
from ...files import replacing
from ...folders import make_private_folder
from .destination import check_destination
from .tables import LATER_TABLES, Table
from .text_formats import JSON_START, csv_header, write_csv, write_json

TEXT_WRITERS: dict[str, Callable[[TextIO, Sequence[Table]], None]] = {"csv": write_csv, "json": write_json}
FORMATS = (*TEXT_WRITERS, "duckdb")

# Without a byte-order mark, Excel reads CSV in the local code page.
_ENCODINGS = {"csv": "utf-8-sig", "json": "utf-8"}


def export(
    tables: Sequence[Table], form: str, out: Path, *, force: bool = False, is_partial: bool = False
) -> list[Path]:
    """Write `tables` in one of `FORMATS`, and return the files. CSV goes to a folder, or to one `.csv`."""
    if not out.parent.is_dir():
        raise InputError(f"there is no folder {out.parent}; create it, or name another place")
    if form == "csv" and (out.is_dir() or (out.suffix.lower() != ".csv" and not out.exists())):
        if not out.is_dir():
            check_destination(out)
        files = {out / f"{table.name}.csv": [table] for table in tables}
    else:
        files = {out / f"tidelamp.{form}" if out.is_dir() else out: tables}
    if is_partial and not force and len(files) == 1 and (whole := next(iter(files))).is_file():
        raise InputError(
            f"the store cannot be read, and {whole} may be its only copy; name a new file, or add --force"
        )
    earlier = [path for path, held in files.items() if _check_may_replace(path, held, form, force)]
    for named, held in files.items():
        path = Path(os.path.realpath(named))
        try:
            make_private_folder(path.parent)
            with replacing(path, keep_hard_links=False, as_new=named not in earlier) as draft:
                _write(draft, held, form)
        except PermissionError as error:
            raise InputError(f"you may not write {describe(error)}; name another place") from None
    return list(files)


def _check_may_replace(path: Path, tables: Sequence[Table], form: str, force: bool) -> bool:
    """Returns whether an earlier export is there, whose permissions then carry over."""
    check_destination(path)
    if not path.exists():
        return False
    if not path.is_file():
        raise InputError(f"{path} is not an ordinary file; name one, or - for stdout")
    shapes = (tables, [table for table in tables if table.name not in LATER_TABLES] or tables)
    is_export = os.access(path, os.R_OK) and any(_is_earlier_export(path, each, form) for each in shapes)
    if not (force or is_export or path.stat().st_size == 0):
        raise InputError(f"{path} exists and is not such an export; name another place, or add --force")
    return is_export


def _is_earlier_export(path: Path, tables: Sequence[Table], form: str) -> bool:
    if form == "duckdb":
        from .duckdb_format import is_earlier_export

        return is_earlier_export(path, tables)
    start = JSON_START if form == "json" else ",".join(csv_header(tables)) + "\n"
    with path.open(encoding="utf-8-sig", errors="replace") as text:
        return text.read(len(start)) == start


def _write(file: BinaryIO, tables: Sequence[Table], form: str) -> None:
    if form == "duckdb":
        from .duckdb_format import write_duckdb

        write_duckdb(file, tables)
    else:
        text = io.TextIOWrapper(file, _ENCODINGS[form], "replace", newline="")
        TEXT_WRITERS[form](text, tables)
        text.detach()  # flushes, and leaves the file open
