"""Each cycle's colour, from a table that `icons.palette` computes, so that the tray needs no colour maths."""

import json
from functools import cache
from pathlib import Path
from typing import Any

TABLE_FILE = Path(__file__).with_name("colours.json")

Swatch = dict[str, Any]  # one of the `colours` of `tidelamp palette --json`


def cycle_hex(cycle: int) -> str:
    """The chain's own colour, as "#RRGGBB"."""
    return colour_table()[cycle]["hex"]


def icon_hex(cycle: int) -> str:
    """The colour that the icon wears: the chain's, made lighter where the outline would swallow it."""
    return colour_table()[cycle]["icon_hex"]


@cache
def colour_table() -> list[Swatch]:
    return json.loads(TABLE_FILE.read_bytes())
