"""What only a row's neighbours can tell: that its 0% is a blank, and the state that it leaves out."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...formats.times import MINUTE
from .log_cells import Claim
from .reading import BLANK_FROM_PERCENT, State
from .sample import Sample

_MOST_HELD_ROWS = 1000
_FASTEST_POINTS_PER_MINUTE = 3
_FAR_FROM_EMPTY = 20
_TURN_POINTS = 2  # more than a flicker between two whole percents
_STILL_SECONDS, _AWAKE_SECONDS = 30 * MINUTE, 15 * MINUTE
_FULL_PERCENT = 99.5


class LogRow(NamedTuple):
    line: int
    time: float | None
    sample: Sample | None  # None if the row is damaged
    claim: Claim | None = None  # with one, the sample's state is still to be found


def without_blanks(rows: Iterable[LogRow]) -> Iterator[LogRow]:
    """Loggers write 0% when they have no reading, beside any state. Such a row counts as damaged."""
    before: Sample | None = None
    held: list[LogRow] = []
    for row in rows:
        if row.sample and row.sample.percent:
            yield from _judged(before, held, row.sample)
            yield row
            before, held = row.sample, []
        elif row.sample or held:
            held.append(row)
            if len(held) == _MOST_HELD_ROWS:
                yield from _judged(before, held, None)
                held = []
        else:
            yield row
    yield from _judged(before, held, None)


def _judged(before: Sample | None, held: list[LogRow], after: Sample | None) -> list[LogRow]:
    zeros = [row.sample for row in held if row.sample]
    is_blank = bool(zeros) and (
        _is_out_of_reach(before, zeros[0])
        or _is_out_of_reach(after, zeros[-1])
        or bool(before and after and min(before.percent, after.percent) > _FAR_FROM_EMPTY)
    )
    return [LogRow(row.line, row.time, None) for row in held] if is_blank else held


def _is_out_of_reach(other: Sample | None, zero: Sample) -> bool:
    minutes = abs(other.time - zero.time) / MINUTE if other else 0
    return other is not None and other.percent > BLANK_FROM_PERCENT + _FASTEST_POINTS_PER_MINUTE * minutes


def with_states(rows: Iterable[LogRow]) -> Iterator[LogRow]:
    """The first rows wait until the charge has moved, or has stood still for long enough."""
    movement = _Movement()
    held: list[LogRow] = []
    for row in rows:
        if row.claim is None and not held:
            yield row
            continue
        if row.sample:
            movement.follow(row.sample, row.claim)
        held.append(row)
        if movement.state is not State.UNKNOWN or len(held) == _MOST_HELD_ROWS:
            yield from (_stated(each, movement.state) for each in held)
            held = []
    yield from (_stated(each, movement.state) for each in held)


class _Movement:
    def __init__(self) -> None:
        self.state = State.UNKNOWN
        self._last: tuple[Sample, Claim | None] | None = None
        self._anchor = self._still_seconds = 0.0

    def follow(self, sample: Sample, claim: Claim | None) -> None:
        last, self._last = self._last, (sample, claim)
        if last is None or claim is not last[1]:  # how it moved before the plug did says nothing
            self.state, self._anchor, self._still_seconds = State.UNKNOWN, sample.percent, 0.0
            return
        self._still_seconds += min(abs(sample.time - last[0].time), _AWAKE_SECONDS)
        change = sample.percent - self._anchor
        direction = State.CHARGING if change > 0 else State.DISCHARGING
        if change and (self.state in (direction, State.UNKNOWN) or abs(change) >= _TURN_POINTS):
            self.state, self._anchor, self._still_seconds = direction, sample.percent, 0.0
        elif self._still_seconds > _STILL_SECONDS:
            self.state = State.HOLDING


def _stated(row: LogRow, moved: State) -> LogRow:
    if row.claim is None or row.sample is None:
        return row
    match row.claim:
        case Claim.UNPLUGGED:
            state = State.DISCHARGING
        case Claim.CHARGING:
            state = State.CHARGING
        case Claim.NOT_CHARGING:
            state = State.HOLDING if moved is State.HOLDING else State.DISCHARGING
        case Claim.PLUGGED:
            state = State.HOLDING if moved in (State.HOLDING, State.DISCHARGING) else State.CHARGING
        case Claim.NONE:
            state = moved
    if state in (State.CHARGING, State.HOLDING) and row.sample.percent >= _FULL_PERCENT:
        state = State.FULL
    return row._replace(sample=row.sample._replace(state=state))
