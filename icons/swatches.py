"""The chain's colours, as `tidelamp palette` shows them."""

import json
from typing import NamedTuple

from ..core.features.cycle.chain import CHAIN, Lch
from ..core.features.cycle.colours import TABLE_FILE


class Swatch(NamedTuple):
    cycle: int
    hex: str
    lch: Lch
    oklch: Lch  # of `hex`, the colour that a screen can show
    icon_hex: str
    in_gamut: bool


def shipped_palette() -> list[Swatch]:
    """What colour-science last computed, for the Pythons that it cannot be installed on."""
    return [
        Swatch(cycle, row["hex"], CHAIN[cycle], tuple(row["oklch"]), row["icon_hex"], row["in_gamut"])
        for cycle, row in enumerate(json.loads(TABLE_FILE.read_bytes()))
    ]
