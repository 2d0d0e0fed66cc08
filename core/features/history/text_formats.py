"""Tables as CSV and as JSON."""

import csv
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TextIO

from ...version import VERSION
from .tables import NamedRow, Table

_LONGEST_CELL = 2**31 - 1
JSON_START = '{"tidelamp_export":'

# Where a cell begins, or would for a spreadsheet that splits rows at semicolons or tabs.
_before_formula = re.compile(r'(^|[;\t\r\n]"*)(?=[=+\-@＝＋－＠])|^(?=[\t\r]|\s+[=+\-@])').sub
_encode = json.JSONEncoder(ensure_ascii=False).encode


def csv_header(tables: Sequence[Table]) -> list[str]:
    """Several tables share a file by naming each row's table in a first column."""
    names = list(dict.fromkeys(name for table in tables for name in table.columns))
    return names if len(tables) == 1 else ["table", *names]


def write_csv(file: TextIO, tables: Sequence[Table]) -> None:
    header = csv_header(tables)
    writer = csv.writer(file)
    writer.writerow(header)
    for table in tables:
        rows = ([as_cell(value) for value in row] for row in table.rows)
        if len(tables) > 1:
            named = (dict(zip(table.columns, row, strict=True), table=table.name) for row in rows)
            rows = ([row.get(name) for name in header] for row in named)
        writer.writerows(rows)


def read_csv(path: Path, only_table: str) -> Iterator[NamedRow]:
    """Yield the rows of an earlier export. They are of `only_table` unless a column names theirs."""
    csv.field_size_limit(_LONGEST_CELL)
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        for row in csv.DictReader(file):
            yield row.get("table", only_table), row


def as_cell(value: object) -> object:
    """An apostrophe makes a spreadsheet show text that it would otherwise run. Numbers stay numbers."""
    if isinstance(value, str) and not value.isalnum():
        return _before_formula(lambda found: found[0] + "'", value)
    return value


def write_json(file: TextIO, tables: Sequence[Table]) -> None:
    file.write(f"{JSON_START} {_encode(VERSION)}")
    for table in tables:
        file.write(f",\n{_encode(table.name)}: [")
        for index, row in enumerate(json_rows(table)):
            file.write(f"{',' if index else ''}\n  {row}")
        file.write("]")
    file.write("}\n")


def read_json(path: Path) -> Iterator[NamedRow]:
    """Yield the rows of an earlier export a line at a time. Any other layout raises `ValueError`."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        if not re.fullmatch(rf'{re.escape(JSON_START)} "[^"]*",\n', file.readline()):
            raise ValueError("its first line has been changed")
        table = ""
        for line in file:
            if heading := re.fullmatch(r'"(\w+)": \[(\][,}])?\n', line):
                table = heading[1]
            else:
                yield table, dict(json.JSONDecoder().raw_decode(line.lstrip())[0])


def json_rows(table: Table) -> Iterator[str]:
    return (_encode(dict(zip(table.columns, row, strict=True))) for row in table.rows)
