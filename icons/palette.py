"""The chain's colours in sRGB and OKLCH, computed by colour-science.

Importing this costs most of a second, so the tray reads the table in `core/features/cycle` instead.
`make palette` rewrites that table.
"""

import json
import math
import warnings
from collections.abc import Callable
from importlib import import_module
from typing import Any

from ..core.features.cycle.chain import CHAIN, TABLE_FILE, Lch, Swatch
from .inks import OUTLINE, Rgb, to_hex

# It warns of each optional package that is missing, and resets the filters, so the warnings are collected.
with warnings.catch_warnings(record=True):
    colour: Any = import_module("colour")

MINIMUM_CONTRAST = 3.0
MINIMUM_DIFFERENCE = 0.06
_BISECTIONS = 14  # finer than one step of an 8-bit channel


def compute_palette() -> list[Swatch]:
    exact = colour.XYZ_to_sRGB(colour.Lab_to_XYZ(colour.LCHab_to_Lab(CHAIN)))
    chain: list[Rgb] = [tuple(rgb) for rgb in (255 * exact.clip(0, 1)).astype(int).tolist()]
    return [
        {
            "cycle": cycle,
            "hex": to_hex(rgb),
            "lch": CHAIN[cycle],
            "oklch": [round(part, 9) for part in to_oklch(rgb)],  # of the colour that a screen can show
            "icon_hex": to_hex(worn),
            "in_gamut": _in_gamut(exact[cycle]),
        }
        for cycle, (rgb, worn) in enumerate(zip(chain, _icon_colours(chain), strict=True))
    ]


def table_text() -> str:
    return "[\n  " + ",\n  ".join(map(json.dumps, compute_palette())) + "\n]\n"


def to_oklch(rgb: Rgb) -> Lch:
    lightness, chroma, hue = colour.Lab_to_LCHab(colour.XYZ_to_Oklab(_to_xyz(rgb))).tolist()
    return lightness, chroma, hue


def contrast(first: Rgb, second: Rgb) -> float:
    """The contrast ratio of WCAG 2, from 1 to 21."""
    darker, lighter = sorted(float(_to_xyz(rgb)[1]) + 0.05 for rgb in (first, second))
    return lighter / darker


def difference(first: Rgb, second: Rgb) -> float:
    """The distance in Oklab, where about 0.02 is just noticeable."""
    return math.dist(*(colour.XYZ_to_Oklab(_to_xyz(rgb)) for rgb in (first, second)))


def _icon_colours(chain: list[Rgb]) -> list[Rgb]:
    worn: dict[int, Rgb] = {}
    # Darkest first: where lifting would merge two neighbours, the lighter one moves on and stays the lighter.
    for cycle in sorted(range(len(chain)), key=lambda cycle: to_oklch(chain[cycle])[0]):
        neighbours = ((cycle + step) % len(chain) for step in (-1, 1))
        worn[cycle] = _lifted(chain[cycle], [worn[other] for other in neighbours if other in worn])
    return [worn[cycle] for cycle in sorted(worn)]


def _lifted(rgb: Rgb, neighbours: list[Rgb]) -> Rgb:
    """`rgb`, just light enough to stand out from the outline and from `neighbours`, with its hue kept."""

    def stands_out(tried: Rgb) -> bool:
        apart = all(difference(tried, other) >= MINIMUM_DIFFERENCE for other in neighbours)
        return apart and contrast(tried, OUTLINE) >= MINIMUM_CONTRAST

    if stands_out(rgb):
        return rgb
    lightness, chroma, hue = to_oklch(rgb)
    lightness = _nearest(lambda tried: stands_out(_fitted(tried, chroma, hue)), wanted=lightness, safe=1)
    return _fitted(lightness, chroma, hue)


def _fitted(lightness: float, chroma: float, hue: float) -> Rgb:
    """The OKLCH colour, with as much of its chroma as sRGB has room for."""

    def to_srgb(tried: float) -> Any:
        return colour.XYZ_to_sRGB(colour.Oklab_to_XYZ(colour.LCHab_to_Lab((lightness, tried, hue))))

    fitting = _nearest(lambda tried: _in_gamut(to_srgb(tried)), wanted=chroma, safe=0)
    red, green, blue = (round(255 * channel) for channel in to_srgb(fitting).clip(0, 1).tolist())
    return red, green, blue


def _nearest(holds: Callable[[float], bool], *, wanted: float, safe: float) -> float:
    """The value closest to `wanted` that `holds`, given that `safe` does."""
    if holds(wanted):
        return wanted
    for _ in range(_BISECTIONS):
        middle = (wanted + safe) / 2
        wanted, safe = (wanted, middle) if holds(middle) else (middle, safe)
    return safe


def _to_xyz(rgb: Rgb) -> Any:
    return colour.sRGB_to_XYZ([channel / 255 for channel in rgb])


def _in_gamut(srgb: Any) -> bool:
    return bool(srgb.min() >= 0 and srgb.max() <= 1)


if __name__ == "__main__":
    TABLE_FILE.write_text(table_text(), encoding="utf-8", newline="\n")
