"""When the lamp wore each cycle's colour. The store says only when each cycle began."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ...formats.times import MINUTE
from ..cycle.cycle import Cycle
from ..cycle.drive import TIMER
from .samples import Row, is_unbroken

Stripe = tuple[int, int, int]  # its start, its end and its cycle


def stripes(beginnings: Sequence[tuple[int, int, str]], battery: Sequence[Row], now: int) -> Iterator[Stripe]:
    """From `(time, cycle, driver)` in order of time. Sleep is left out, as far as the battery shows it."""
    awake = _awake_spans(battery)
    starts, ends = [span[0] for span in awake], [span[1] for span in awake]
    for (start, cycle, driver), (end, _, _) in pairwise([*beginnings, (now, 0, "")]):
        spans = awake[bisect_right(ends, start) : bisect_left(starts, end)]
        if not spans and driver == TIMER:  # no battery: it is known to have lasted only as long as its timer
            spans = [(start, start + Cycle(cycle).duration_minutes * MINUTE)]
        if start < end:
            yield from ((max(start, woke), min(end, slept), cycle) for woke, slept in spans)


def _awake_spans(battery: Sequence[Row]) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for earlier, later in pairwise(battery):
        if is_unbroken(earlier, later):
            start = spans.pop()[0] if spans and spans[-1][1] == earlier[0] else earlier[0]
            spans.append((start, later[0]))
    return spans
