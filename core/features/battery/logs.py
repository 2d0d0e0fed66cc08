"""Recorded battery logs: CSV with a header, or UPower's `history-charge-*.dat`. Both are read as a stream."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ...errors import InputError, describe
from ...text import one_line
from ...text_input import as_text, open_within
from . import plausible
from .log_cells import parse_number, parse_state, parse_time, plain, shows_day_first
from .reading import State
from .sample import Sample

MAX_BYTES = 200_000_000
Progress = Callable[[int, int], object]  # bytes read, bytes in all

_COLUMNS = ("time", "percent", "state", "watts", "full_wh", "health_percent")
_REQUIRED = _COLUMNS[:3]
_OTHER_NAMES = {
    "timestamp": "time",
    "percentage": "percent",
    "status": "state",
    "full": "full_wh",
    "fullwh": "full_wh",
    "healthpercent": "health_percent",
}
_UPOWER_PLACES = (0, 1, 2, None, None, None)  # its files have no header
_SEPARATORS = (",", ";", "\t", "|", None)
_HEADER_WITHIN_LINES = 50
_HIGHEST_PERCENT = 110  # gauges overshoot a little; more is a slip of the hand
_LONGEST_LINE = 10_000
_PROGRESS_EVERY_LINES = 2000
_FORMATS = "it needs the header time,percent,state,watts,full_wh, or to be UPower's history-charge-*.dat"


class LogRow(NamedTuple):
    line: int
    time: float | None
    sample: Sample | None  # None if the row is damaged


class _Layout(NamedTuple):
    separator: str | None  # None: any white space
    places: tuple[int | None, ...]  # where each of _COLUMNS is
    skipped_lines: int  # the header, and whatever is above it
    header: list[str] | None = None


def read_log(path: Path, progress: Progress | None = None) -> Iterator[LogRow]:
    """Each row, in the file's order. Blank lines, comments and headers are not rows."""
    if re.match(r"history-(rate|time-full|time-empty|voltage)-.*\.dat$", path.name):
        raise InputError(f"{path} holds no charge levels; use the history-charge-*.dat file beside it")
    try:
        with open_within(path, MAX_BYTES) as file:
            yield from _Log(path, file).rows(progress)
    except OSError as error:
        raise InputError(f"cannot read the log {describe(error)}; check its name and permissions") from None


class _Log:
    def __init__(self, path: Path, file: BinaryIO) -> None:
        self._path, self._file = path, file
        self._size = file.seek(0, io.SEEK_END)
        if not self._size:
            raise InputError(f"{path} is empty; {_FORMATS}")
        file.seek(0)
        self._text = as_text(file)
        self._complaint = "is not a battery log"
        self._layout = self._find_layout()
        self._day_first: bool | None = None

    def rows(self, progress: Progress | None) -> Iterator[LogRow]:
        for line, (time_cell, percent_cell, state_cell, watts, full_wh, health) in self._table():
            time = parse_time(time_cell, self._is_day_first)
            percent, state = _percent(percent_cell), parse_state(state_cell)
            # "0.0 unknown" is what a logger writes when it has no reading.
            if time is None or percent is None or state is None or (state is State.UNKNOWN and not percent):
                yield LogRow(line, time, None)
            else:
                details = (
                    plausible.watts(parse_number(watts)),
                    plausible.watt_hours(parse_number(full_wh)),
                    plausible.health(parse_number(health), 100),
                )
                yield LogRow(line, time, Sample(time, percent, state, *details))
            if progress and line % _PROGRESS_EVERY_LINES == 0:
                progress(self._file.tell(), self._size)
        if progress:
            progress(self._size, self._size)

    def _lines(self) -> Iterator[str]:
        """From the top. Of an endless line only the start is kept."""
        self._text.seek(0)
        while line := self._text.readline(_LONGEST_LINE):
            rest = line
            while rest and not rest.endswith("\n"):
                rest = self._text.readline(_LONGEST_LINE)
            yield line.lstrip("\ufeff")

    def _table(self) -> Iterator[tuple[int, list[str]]]:
        """Each row's line number, and its cells in the order of `_COLUMNS`."""
        separator, places, skipped_lines, header = self._layout
        for number, line in islice(enumerate(self._lines(), 1), skipped_lines, None):
            cells = _split(line, separator)
            if (any(cells) or "\0" in line) and cells != header and not line.startswith(("#", "```")):
                picked = [
                    cells[place] if place is not None and place < len(cells) else "" for place in places
                ]
                is_units_row = number == skipped_lines + 1 and picked[1].strip("()[]") in ("%", "percent")
                if not is_units_row:
                    yield number, picked

    def _find_layout(self) -> _Layout:
        title_lines = 0
        for number, line in enumerate(islice(self._lines(), _HEADER_WITHIN_LINES), 1):
            for separator in _SEPARATORS:
                cells = _split(line, separator)
                if len(cells) >= 3 and cells[0][:1].isdecimal() and parse_state(cells[2]):
                    return _Layout(separator, _UPOWER_PLACES, title_lines)
                if places := self._places(cells, number):
                    return _Layout(separator, places, number, cells)
            if title_lines == number - 1 and not line.lstrip('"')[:1].isdecimal() and "\0" not in line:
                title_lines = number
        raise InputError(f"{self._path} {self._complaint}; {_FORMATS}")

    def _places(self, cells: list[str], line: int) -> tuple[int | None, ...] | None:
        """Where each column is, if `cells` are a header."""
        names = [_column_name(cell) for cell in cells]
        missing = [name for name in _REQUIRED if name not in names]
        if len(missing) == 1:
            self._complaint = f"has no column '{missing[0]}' on line {line}"
        return None if missing else tuple(names.index(name) if name in names else None for name in _COLUMNS)

    def _is_day_first(self, cell: str) -> bool:
        """Looks through the whole log for a date that can be read only one way."""
        if self._day_first is None:
            place = self._text.tell()
            clues = (shows_day_first(cells[0]) for _, cells in self._table())
            self._day_first = next((clue for clue in clues if clue is not None), None)
            self._text.seek(place)
        if self._day_first is None:
            raise InputError(
                f"{self._path}: in '{one_line(cell, 40)}' either the day or the month could come first; "
                "write the times like 2026-03-02T09:41:07Z"
            )
        return self._day_first


def _percent(cell: str) -> float | None:
    value = parse_number(cell)
    return plausible.percent(value) if value is not None and value <= _HIGHEST_PERCENT else None


def _split(line: str, separator: str | None) -> list[str]:
    """Line by line, so that a stray quote spoils one row and not the rest of the file."""
    line = line.replace("\0", "")  # a crash leaves runs of them
    if separator and '"' in line:
        cells = next(csv.reader([line.strip("\n")], delimiter=separator, skipinitialspace=True))
    else:
        cells = line.split(separator)
    return [cell.strip() for cell in cells]


def _column_name(cell: str) -> str:
    """Case, punctuation and a unit in brackets make no difference."""
    letters = re.sub(r"[(\[].*|[^a-z]", "", plain(cell))
    return _OTHER_NAMES.get(letters, letters)
