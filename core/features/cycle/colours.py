"""Each cycle's colour, from a table that `icons.palette` computes, so that the tray needs no colour maths."""

import json
from functools import cache
from pathlib import Path

TABLE_FILE = Path(__file__).with_name("colours.json")


def cycle_hex(cycle: int) -> str:
    """The chain's own colour, as "#RRGGBB"."""
    return _table()[cycle]["hex"]


def icon_hex(cycle: int) -> str:
    """The colour that the icon wears: the chain's, made lighter where the outline would swallow it."""
    return _table()[cycle]["icon_hex"]


@cache
def _table() -> list[dict[str, str]]:
    return json.loads(TABLE_FILE.read_bytes())
