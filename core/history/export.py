"""Puts an export where the user asked: whole or not at all, and never over a file that is not an export."""

import os
import tempfile
from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TextIO

from ..errors import InputError
from ..files import PRIVATE
from ..folders import make_private_folder
from .tables import Table
from .text_formats import JSON_START, csv_header, write_csv, write_json

TEXT_WRITERS: dict[str, Callable[[TextIO, Sequence[Table]], None]] = {"csv": write_csv, "json": write_json}
FORMATS = (*TEXT_WRITERS, "duckdb")

# Without a byte-order mark, Excel reads CSV in the local code page.
_ENCODINGS = {"csv": "utf-8-sig", "json": "utf-8"}


class _File(NamedTuple):
    path: Path
    tables: Sequence[Table]


def export(tables: Sequence[Table], form: str, out: Path, *, force: bool = False) -> list[Path]:
    """Write `tables` in one of `FORMATS`, and return the files. CSV goes to a folder, or to one `.csv`."""
    if not out.parent.is_dir():
        raise InputError(f"there is no folder {out.parent}; create it, or name another place")
    if form == "csv" and (out.is_dir() or (out.suffix.lower() != ".csv" and not out.exists())):
        files = [_File(out / f"{table.name}.csv", [table]) for table in tables]
    else:
        files = [_File(out / f"tidelamp.{form}" if out.is_dir() else out, tables)]
    for file in files:
        _check_may_replace(file, form, force)
    for file in files:
        with _replacing(file.path.resolve()) as draft:
            _write(draft, file.tables, form)
    return [file.path for file in files]


def _check_may_replace(file: _File, form: str, force: bool) -> None:
    path = file.path
    if not path.exists():
        return
    if not path.is_file():
        raise InputError(f"{path} is not an ordinary file; name one, or - for stdout")
    if not (force or path.stat().st_size == 0 or _is_earlier_export(file, form)):
        raise InputError(f"{path} exists and is not such an export; name another place, or add --force")


def _is_earlier_export(file: _File, form: str) -> bool:
    if form == "duckdb":
        from .duckdb_format import is_earlier_export

        return is_earlier_export(*file)
    start = JSON_START if form == "json" else ",".join(csv_header(file.tables)) + "\n"
    with file.path.open(encoding="utf-8-sig", errors="replace") as text:
        return text.read(len(start)) == start


def _write(path: Path, tables: Sequence[Table], form: str) -> None:
    if form == "duckdb":
        from .duckdb_format import write_duckdb

        write_duckdb(path, tables)
    else:
        with path.open("w", encoding=_ENCODINGS[form], errors="replace", newline="") as file:
            TEXT_WRITERS[form](file, tables)
            file.flush()
            os.fsync(file.fileno())


@contextmanager
def _replacing(path: Path) -> Generator[Path]:
    """A place for a draft, in a private folder beside `path`, which it replaces once it is complete."""
    try:
        drafts = tempfile.TemporaryDirectory(prefix=".tidelamp-", dir=make_private_folder(path.parent))
    except PermissionError:
        raise InputError(f"you may not write in {path.parent}; name another place") from None
    with drafts as folder:
        draft = Path(folder, "draft")
        yield draft
        draft.chmod(PRIVATE)
        draft.replace(path)
