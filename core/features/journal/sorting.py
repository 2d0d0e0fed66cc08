"""Putting pulses in order of time, in memory that does not grow with their number."""

from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from operator import attrgetter

from ...errors import TidelampError
from .entries import Pulse

_CHARACTERS_IN_MEMORY = 8_000_000
_CHARACTERS_A_PULSE = 60  # what the rest of a pulse weighs, beside its note


def oldest_first(pulses: Iterator[Pulse]) -> Iterator[Pulse]:
    """All of `pulses` is read before the first comes out. Those of one moment keep their order."""
    held: list[Pulse] = []
    room = _CHARACTERS_IN_MEMORY
    for pulse in pulses:
        held.append(pulse)
        room -= len(pulse.note) + _CHARACTERS_A_PULSE
        if room < 0:
            yield from _sorted_on_disk(chain(held, pulses))
            return
    yield from sorted(held, key=attrgetter("time"))


def _sorted_on_disk(pulses: Iterator[Pulse]) -> Iterator[Pulse]:
    import sqlite3

    try:
        with closing(sqlite3.connect("")) as scratch:  # a private file that is gone when it closes
            scratch.execute("CREATE TABLE pulses (time, label, strength, note)")
            scratch.executemany("INSERT INTO pulses VALUES (?, ?, ?, ?)", pulses)
            scratch.execute("CREATE INDEX by_time ON pulses (time)")
            yield from map(Pulse._make, scratch.execute("SELECT * FROM pulses ORDER BY time, rowid"))
    except sqlite3.Error as error:
        raise TidelampError(f"cannot sort so many pulses ({error}); make room, or use --since") from None
