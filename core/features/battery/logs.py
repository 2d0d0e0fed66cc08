"""Recorded battery logs, read as a stream: CSV, and the files of UPower, battery-stats and batlog."""

import io
import math
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from itertools import islice, pairwise
from pathlib import Path
from typing import BinaryIO

from ...errors import InputError, describe
from ...formats.text import one_line
from ...formats.text_input import as_text, open_within
from ...formats.times import CLOCK_SKEW, DAY, MINUTE
from ...store.database import Store
from . import batlog, plausible
from .history import record_samples
from .log_cells import parse_claim, parse_moment, parse_number, parse_state, shows_day_first
from .log_columns import Layout, find_layout, split
from .log_repair import LogRow, with_states, without_blanks
from .reading import State
from .sample import Sample

MAX_BYTES = 200_000_000
Progress = Callable[[int, int], object]  # bytes read, bytes in all

_HEADER_WITHIN_LINES = 50
_HIGHEST_PERCENT = 110  # gauges overshoot a little; more is a slip of the hand
_LONGEST_LINE = 10_000
_PROGRESS_EVERY_ROWS = 2000
_IMPORT_BATCH_ROWS = 20_000  # the tray must not find the store locked for long
_GZIP_START = b"\x1f\x8b"
_FORMATS = "it needs a header such as time,percent,state, or to come from UPower, battery-stats or batlog"


def read_log(path: Path, progress: Progress | None = None, now: float | None = None) -> Iterator[LogRow]:
    """Yields each row, in the file's order. Given `now`, one that is later counts as damaged.

    Blank lines, comments and headers are not rows.
    """
    if re.match(r"history-(rate|time-full|time-empty|voltage)-.*\.dat$", path.name):
        raise InputError(f"{path} holds no charge levels; use the history-charge-*.dat file beside it")
    try:
        with open_within(path, MAX_BYTES) as file:
            yield from with_states(without_blanks(_Log(path, file, now).rows(progress)))
    except OSError as error:
        raise InputError(f"cannot read the log {describe(error)}; check its name and permissions") from None


def import_log(
    store: Store, path: Path, now: float, progress: Progress | None = None
) -> tuple[int, int, int]:
    """How many rows were added, already known, and damaged. An interrupted import can be run again."""
    added = sound = damaged = 0
    rows = read_log(path, progress, now)
    while batch := list(islice(rows, _IMPORT_BATCH_ROWS)):
        samples = [row.sample for row in batch if row.sample]
        added += record_samples(store, samples)
        sound += len(samples)
        damaged += len(batch) - len(samples)
    if not sound:
        raise InputError(
            f"{path} has no usable rows; each needs a past time, as in 2026-03-02T09:41:07Z,62,discharging"
        )
    return added, sound - added, damaged


class _Log:
    def __init__(self, path: Path, file: BinaryIO, now: float | None) -> None:
        self._path, self._file = path, file
        self._latest = math.inf if now is None else now
        self._size = file.seek(0, io.SEEK_END)
        if not self._size:
            raise InputError(f"{path} is empty; {_FORMATS}")
        file.seek(0)
        if file.read(2) == _GZIP_START:
            raise InputError(f"{path} is compressed; unpack it first, as with gunzip -k")
        file.seek(0)
        self._text = as_text(file)
        self._layout = self._find_layout()
        self._day_first: bool | None = None
        self._recent_times: deque[float] = deque(maxlen=3)
        if now is not None:
            self._check_zone(now)

    def rows(self, progress: Progress | None) -> Iterator[LogRow]:
        for count, (line, cells) in enumerate(self._table(), 1):
            yield self._row(line, cells)
            if progress and count % _PROGRESS_EVERY_ROWS == 0:
                progress(self._file.tell(), self._size)
        if progress:
            progress(self._size, self._size)

    def _row(self, line: int, cells: list[str]) -> LogRow:
        time_cell, percent_cell, state_cell, watts, full_wh, health = cells
        if moment := self._moment(time_cell):
            self._recent_times.append(_timestamp(moment, self._recent_times))
        time = self._recent_times[-1] if moment and self._recent_times[-1] <= self._latest else None
        percent, said = _percent(percent_cell), parse_state(state_cell) or parse_claim(state_cell)
        # "0.0 unknown" is what a logger writes when it has no reading.
        if time is None or percent is None or said is None or (said is State.UNKNOWN and not percent):
            return LogRow(line, time, None)
        state, claim = (said, None) if isinstance(said, State) else (State.UNKNOWN, said)
        details = (
            plausible.watts(parse_number(watts)),
            plausible.watt_hours(parse_number(full_wh)),
            plausible.health(parse_number(health), 100),
        )
        return LogRow(line, time, Sample(time, percent, state, *details), claim)

    def _moment(self, cell: str) -> datetime | None:
        moment, zone = parse_moment(cell, self._is_day_first), self._layout and self._layout.zone
        return moment.replace(tzinfo=zone) if moment and zone and not moment.tzinfo else moment

    def _check_zone(self, now: float) -> None:
        """Refuses a log with no zone that runs some hours ahead, because then all its times are shifted."""
        for line, cells in self._table():
            moment = self._moment(cells[0])
            if moment and moment.tzinfo:
                return
            if moment and CLOCK_SKEW < moment.timestamp() - now < DAY:
                raise InputError(
                    f"{self._path}: '{one_line(cells[0], 40)}' on line {line} is still to come; "
                    "if that is not local time, name the zone in the header, as in time (UTC),percent"
                )

    def _lines(self) -> Iterator[str]:
        """From the top. Of an endless line only the start is kept."""
        self._text.seek(0)
        while line := self._text.readline(_LONGEST_LINE):
            rest = line
            while rest and not rest.endswith("\n"):
                rest = self._text.readline(_LONGEST_LINE)
            yield line.lstrip("\ufeff")

    def _table(self) -> Iterator[tuple[int, list[str]]]:
        """Each row's line number, and its cells in the order of `log_columns.COLUMNS`."""
        if (layout := self._layout) is None:
            yield from batlog.table(self._lines())
            return
        for number, line in islice(enumerate(self._lines(), 1), layout.skipped_lines, None):
            cells = split(line, layout.separator)
            if (any(cells) or "\0" in line) and cells != layout.header and not line.startswith(("#", "```")):
                picked = layout.pick(cells)
                follows_header = number == layout.skipped_lines + 1
                if not (follows_header and picked[1].strip("()[]") in ("%", "percent")):  # a row of units
                    yield number, picked

    def _find_layout(self) -> Layout | None:
        """`None` for batlog's file, which is no table."""
        lines = list(islice(self._lines(), _HEADER_WITHIN_LINES))
        if batlog.is_batlog(lines):
            return None
        layout = find_layout(lines)
        if isinstance(layout, str):
            raise InputError(f"{self._path} {layout}; {_FORMATS}")
        return layout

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


def _timestamp(moment: datetime, recent: Sequence[float]) -> float:
    """Takes a time with no zone as local. In the hour that comes twice, the rows before it decide."""
    first, second = moment.timestamp(), moment.replace(fold=1).timestamp()
    if second <= first or not recent:
        return first
    step = min((later - earlier for earlier, later in pairwise(recent)), key=abs, default=0)
    onward = -1 if step < 0 else 1  # some logs have the newest row first
    return min(
        (first, second),
        key=lambda each: ((each - recent[-1]) * onward < -MINUTE, abs(each - recent[-1] - step)),
    )


def _percent(cell: str) -> float | None:
    value = parse_number(cell)
    return plausible.percent(value) if value is not None and value <= _HIGHEST_PERCENT else None
