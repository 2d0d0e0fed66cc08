"""Reads a battery log as a stream of samples: CSV, or a file of UPower, battery-stats or batlog."""

import os
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple, TextIO

from ....errors import InputError, describe
from ....formats.decoding import open_text
from ....formats.text import one_line
from ....formats.times import CLOCK_SKEW, DAY, MINUTE
from ....store.database import Store
from .. import plausible
from ..history import record_samples
from ..reading import BLANK_FROM_PERCENT, FULL_PERCENT, Sample, State
from ..sources.linux_supply import SUPPLIES, list_supplies
from .cells import Claim, parse_moment, parse_number, parse_state, shows_day_first
from .layouts import Cells, batlog_table, find_layout, is_batlog

UPOWER_FOLDER = Path("/var/lib/upower")

_HEADER_WITHIN_LINES = 50
_LONGEST_LINE = 10_000
_IMPORT_BATCH_ROWS = 20_000  # the tray must not find the store locked for long
_MOST_HELD_ROWS = 1000  # rows wait for later ones to explain them, but only so many
_EARLIEST = 946_684_800  # the year 2000; a smaller number is no date, but such as the seconds since a start
_FAR_FROM_EMPTY = 20
_TURN_POINTS = 2  # more than a flicker between two whole percents
_STILL_SECONDS, _AWAKE_SECONDS = 30 * MINUTE, 15 * MINUTE
_FORMATS = "name an uncompressed CSV such as time,percent,state, or a log of UPower, battery-stats or batlog"


class LogRow(NamedTuple):
    line: int
    time: float | None
    sample: Sample | None  # `None` if the row is damaged
    claim: Claim | None = None  # with one, the sample's state must be worked out from the rows around it


def read_log(path: Path, now: float | None = None) -> Iterator[LogRow]:
    """Yield each row, in the file's order. With `now`, a row that is later or has no real date is damaged."""
    if re.match(r"history-(rate|time-full|time-empty|voltage)-.*\.dat$", path.name):
        raise InputError(f"{path} holds no charge levels; use the history-charge-*.dat file beside it")
    try:
        with open_text(path) as text:
            yield from _with_states(_without_blanks(_Log(path, text).rows(now)))
    except OSError as error:
        raise InputError(f"cannot read the log {describe(error)}; check its name and permissions") from None


def import_rows(store: Store, rows: Iterable[LogRow]) -> tuple[int, int, int]:
    """Add rows to the history, and return how many were added, already known, and damaged.

    An import that was interrupted can be run again.
    """
    added, sound, damaged, rows = 0, 0, 0, iter(rows)
    while batch := list(islice(rows, _IMPORT_BATCH_ROWS)):
        samples = [row.sample for row in batch if row.sample]
        added += record_samples(store, samples)
        sound += len(samples)
        damaged += len(batch) - len(samples)
    return added, sound - added, damaged


def find_upower_logs(folder: Path = UPOWER_FOLDER, supplies: str = SUPPLIES) -> list[Path]:
    """Return UPower's readable logs of this machine's battery.

    With two packs there are none: UPower logs each alone, and neither log is the machine's charge.
    """
    batteries = [supply for supply in list_supplies(supplies) if supply.is_own_battery]
    if len(batteries) != 1:
        return []
    model, serial = (_name_part(batteries[0].text(name)) for name in ("model_name", "serial_number"))
    own_name = f"{model}\\d*{serial}"  # the digits are the design watt-hours
    return [
        path
        for path in sorted(folder.glob("history-charge-*.dat"))
        if re.fullmatch(own_name, _name_part(path.stem.removeprefix("history-charge-"), shortest=1))
        and os.access(path, os.R_OK)
    ]


def _name_part(text: str, shortest: int = 3) -> str:
    """Return `text` as it counts in UPower's file names, which change punctuation and omit short parts."""
    return re.sub("[^A-Za-z0-9]", "", text) if len(text) >= shortest else ""


class _Log:
    """An open log. It is read from the top several times, so that no part of it has to stay in memory."""

    def __init__(self, path: Path, text: TextIO) -> None:
        self._path, self._text = path, text
        self._day_first: bool | None = None
        lines = list(islice(self._lines(), _HEADER_WITHIN_LINES))
        layout = None if is_batlog(lines) else find_layout(lines)
        if isinstance(layout, str):
            raise InputError(f"{path} {layout}; {_FORMATS}")
        self._zone, self._table = (layout.zone, layout.table) if layout else (None, batlog_table)

    def rows(self, now: float | None) -> Iterator[LogRow]:
        """Yield each row as it stands, before its neighbours are taken into account."""
        if now is not None:
            self._check_zone(now)
        recent = deque[float](maxlen=3)
        for line, cells in self._table(self._lines()):
            if moment := self._moment(cells):
                recent.append(_timestamp(moment, recent))
            is_dated = moment and (now is None or _EARLIEST <= recent[-1] <= now)
            yield _row(line, recent[-1] if is_dated else None, cells)

    def _lines(self) -> Iterator[str]:
        """Return the lines from the top. A very long one is cut into several."""
        self._text.seek(0)
        return iter(lambda: self._text.readline(_LONGEST_LINE), "")

    def _moment(self, cells: Cells) -> datetime | None:
        moment = parse_moment(cells["time"], self._is_day_first)
        return moment.replace(tzinfo=self._zone) if moment and self._zone and not moment.tzinfo else moment

    def _check_zone(self, now: float) -> None:
        """Refuse a log with no zone that runs some hours ahead, because then all its times are shifted."""
        for line, cells in self._table(self._lines()):
            moment = self._moment(cells)
            if moment and moment.tzinfo:
                return
            if moment and CLOCK_SKEW < moment.timestamp() - now < DAY:
                raise InputError(
                    f"{self._path}: '{one_line(cells['time'], 40)}' on line {line} is still to come; "
                    "if that is not local time, name the zone in the header, as in time (UTC),percent"
                )

    def _is_day_first(self, cell: str) -> bool:
        """Tell whether days come before months, from a date in the log that can be read only one way."""
        if self._day_first is None:
            place = self._text.tell()
            clues = (shows_day_first(cells["time"]) for _, cells in self._table(self._lines()))
            self._day_first = next((clue for clue in clues if clue is not None), None)
            self._text.seek(place)
        if self._day_first is None:
            raise InputError(
                f"{self._path}: in '{one_line(cell, 40)}' either the day or the month could come first; "
                "write the times like 2026-03-02T09:41:07Z"
            )
        return self._day_first


def _row(line: int, time: float | None, cells: Cells) -> LogRow:
    """Parse a row's cells. It is damaged if its time, its charge or its state cannot be read."""
    percent, said = parse_number(cells["percent"]), parse_state(cells["state"])
    is_sound = percent is not None and 0 <= percent <= plausible.MOST_PERCENT
    # "0.0 unknown" is what a logger writes when it has no reading.
    if time is None or not is_sound or said is None or (said is State.UNKNOWN and not percent):
        return LogRow(line, time, None)
    state, claim = (said, None) if isinstance(said, State) else (State.UNKNOWN, said)
    watts = plausible.watts(parse_number(cells["watts"]))
    full_wh = plausible.watt_hours(parse_number(cells["full_wh"]))
    health = plausible.health(parse_number(cells["health_percent"]), 100)
    return LogRow(line, time, Sample(time, min(percent or 0.0, 100.0), state, watts, full_wh, health), claim)


def _timestamp(moment: datetime, recent: Sequence[float]) -> float:
    """Return the moment in seconds, as local time if it has no zone.

    In the hour that a clock change repeats, the `recent` times before it decide which of the two is meant.
    """
    first, second = moment.timestamp(), moment.replace(fold=1).timestamp()
    if second <= first or not recent:
        return first
    step = min((later - earlier for earlier, later in pairwise(recent)), key=abs, default=0)
    onward = -1 if step < 0 else 1  # some logs have the newest row first
    # A time that goes against the log's order is the last choice. Otherwise the usual step decides.
    gaps = {each: each - recent[-1] for each in (first, second)}
    return min(gaps, key=lambda each: (gaps[each] * onward < -MINUTE, abs(gaps[each] - step)))


def _without_blanks(rows: Iterable[LogRow]) -> Iterator[LogRow]:
    """Mark as damaged each 0% that its neighbours contradict. Loggers write it when they have no reading."""
    before: Sample | None = None
    held: list[LogRow] = []
    for row in rows:
        if row.sample and row.sample.percent:
            yield from _judged(before, held, row.sample)
            yield row
            before, held = row.sample, []
        else:
            held.append(row)
            if len(held) == _MOST_HELD_ROWS:
                yield from _judged(before, held, None)
                held = []
    yield from _judged(before, held, None)


def _judged(before: Sample | None, held: list[LogRow], after: Sample | None) -> list[LogRow]:
    """Return the `held` rows, as damaged if the battery cannot have been empty between these two samples."""
    zeros = [row.sample for row in held if row.sample]
    neighbours = ((before, zeros[0]), (after, zeros[-1])) if zeros else ()
    is_too_fast = any(other and _cannot_reach(other, zero) for other, zero in neighbours)
    is_too_full = before and after and min(before.percent, after.percent) > _FAR_FROM_EMPTY
    return [LogRow(row.line, row.time, None) for row in held] if is_too_fast or is_too_full else held


def _cannot_reach(other: Sample, zero: Sample) -> bool:
    """Tell whether the charge cannot have moved between `other` and 0% in the time between them."""
    minutes = abs(other.time - zero.time) / MINUTE
    return other.percent > BLANK_FROM_PERCENT + plausible.FASTEST_POINTS_PER_MINUTE * minutes


def _with_states(rows: Iterable[LogRow]) -> Iterator[LogRow]:
    """Give a state to each row that has only a claim, from how the charge moves.

    Rows are held back until the charge has moved, or has stood still for long enough.
    """
    moved, level, still_seconds = State.UNKNOWN, 0.0, 0.0
    last: LogRow | None = None
    held: list[LogRow] = []
    for row in rows:
        if row.claim is None and not held:
            yield row
            continue
        if sample := row.sample:
            if last and last.sample and row.claim is last.claim:
                still_seconds += min(abs(sample.time - last.sample.time), _AWAKE_SECONDS)
                change = sample.percent - level
                is_newest_first = sample.time < last.sample.time
                direction = State.CHARGING if (change > 0) != is_newest_first else State.DISCHARGING
                if change and (moved in (direction, State.UNKNOWN) or abs(change) >= _TURN_POINTS):
                    moved, level, still_seconds = direction, sample.percent, 0.0
                elif still_seconds > _STILL_SECONDS:
                    moved = State.HOLDING
            else:  # the plug changed, so the earlier movement no longer counts
                moved, level, still_seconds = State.UNKNOWN, sample.percent, 0.0
            last = row
        held.append(row)
        if moved is not State.UNKNOWN or len(held) == _MOST_HELD_ROWS:
            yield from (_with_state(each, moved) for each in held)
            held = []
    yield from (_with_state(each, moved) for each in held)


def _with_state(row: LogRow, moved: State) -> LogRow:
    """Return the row with the state that follows from its claim and from how the charge `moved`."""
    if row.claim is None or row.sample is None:
        return row
    state = {
        Claim.UNPLUGGED: State.DISCHARGING,
        Claim.CHARGING: State.CHARGING,
        Claim.NOT_CHARGING: State.HOLDING if moved is State.HOLDING else State.DISCHARGING,
        Claim.PLUGGED: State.HOLDING if moved in (State.HOLDING, State.DISCHARGING) else State.CHARGING,
    }.get(row.claim, moved)
    if state in (State.CHARGING, State.HOLDING) and row.sample.percent >= FULL_PERCENT:
        state = State.FULL
    return row._replace(sample=row.sample._replace(state=state))
