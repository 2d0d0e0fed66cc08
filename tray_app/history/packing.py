"""Rows as the columns that `unpack` in series.js reads, which keeps a year of them small."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

Json = dict[str, Any]


def packed(names: Sequence[str], rows: Sequence[Sequence[Any]]) -> Json:
    return {
        "length": len(rows),
        "columns": {name: _column([row[index] for row in rows]) for index, name in enumerate(names)},
    }


def packed_series(names: Sequence[str], rows: Sequence[Sequence[Any]]) -> Json:
    """Of rows that begin with a time, which goes as a step from the last."""
    steps = [later - earlier for earlier, later in pairwise([0, *(row[0] for row in rows)])]
    return packed(names, [row[1:] for row in rows]) | {"steps": steps}


def _column(values: list[Any]) -> Json:
    """Each distinct value once, and for each row its place among them."""
    places: dict[object, int] = {}
    return {"places": [places.setdefault(value, len(places)) for value in values], "values": list(places)}
