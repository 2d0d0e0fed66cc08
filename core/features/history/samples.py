"""Rows of `battery_samples`: where the machine slept between them, and which of them a chart can spare."""

from collections.abc import Iterable, Iterator

from ...formats.times import HOUR, MINUTE
from ..battery.reading import JUMP_POINTS, State

# time, percent, state, full_wh, health_percent; a plain tuple, because a year can hold half a million
Row = tuple[int, float, str, float | None, float | None]
SELECT_ROWS = "SELECT time, percent, state, full_wh, health_percent FROM battery_samples"

# The tray writes a row every 5 minutes; other loggers take longer over one point of charge.
AWAKE_SECONDS = 15 * MINUTE

_SPARSE_LOG_SECONDS = 65 * MINUTE
_SPARSE_LOG_POINTS = 4  # no sleeping laptop loses this much in that time
_FASTEST_POINTS_PER_SECOND = 150 / HOUR


def is_unbroken(earlier: Row, later: Row) -> bool:
    """Whether the machine was awake, on one battery, from one row to the next."""
    seconds, lost = later[0] - earlier[0], earlier[1] - later[1]
    if abs(lost) > JUMP_POINTS + seconds * _FASTEST_POINTS_PER_SECOND:
        return False
    return seconds <= AWAKE_SECONDS or (
        seconds <= _SPARSE_LOG_SECONDS
        and lost >= _SPARSE_LOG_POINTS
        and earlier[2] == later[2] == State.DISCHARGING
    )


def thinned(rows: Iterable[Row], spacing: float = AWAKE_SECONDS) -> Iterator[Row]:
    """The fewest rows that leave no new gap over `spacing`, with both sides of every break and change."""
    rows = iter(rows)
    kept = next(rows, None)
    if kept is None:
        return
    yield kept
    held = kept
    for row in rows:
        is_edge = row[2] != held[2] or not is_unbroken(held, row)
        if held is not kept and (is_edge or row[0] - kept[0] > spacing or not is_unbroken(kept, row)):
            yield (kept := held)
        if is_edge:
            yield (kept := row)
        held = row
    if held is not kept:
        yield held
