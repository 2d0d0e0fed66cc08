"""The marks. Each has a shape of its own, so that it reads in greyscale."""

from functools import lru_cache

from PIL import Image

from . import inks
from .masks import Box, Polygon, Stencil, arc

_INKS = {
    "critical": inks.WARNING,
    "confirmed": inks.MARK,
    "attention": inks.BADGE,
    "charging": inks.BOLT,
    "working": inks.MARK,
}

# Small marks are set pixel by pixel, in the order of `_INKS`. `+` is half lit, and `!` is outline.
_SMALL = {
    5: """
        ..#..  .....  .###.  ..##.  ..#..
        .#!#.  ....#  #####  .##..  .+#+.
        +#!#+  #..##  #####  #####  #####
        #####  ####.  #####  ..##.  .+#+.
        ##!##  .##..  .###.  .##..  ..#..
    """,
    7: """
        ...#...  .......  .......  .....#.  .......
        ..+#+..  ......#  .......  ....##.  .......
        ..#!#..  .....##  ..+###+  ...##+.  ....#..
        .+#!#+.  .#..##.  ..#####  ..#####  ...+#+.
        .#####.  .####..  ..#####  ...+##.  ..#####
        +##!##+  ..##...  ..#####  ...##..  ...+#+.
        #######  .......  ..+###+  ...#...  ....#..
    """,
    9: """
        ....#....  .........  .........  ......+#.  .........
        ...+#+...  .........  .........  .....+##.  .........
        ...###...  .......+#  ...+###+.  ....+##+.  .....#...
        ..+#!#+..  ......+##  ..+#####+  ...+###..  ....+#+..
        ..##!##..  .#+..+##+  ..#######  ..#######  ...+###+.
        .+##!##+.  .##++##+.  ..#######  ....###+.  ..#######
        .#######.  .+####+..  ..#######  ...+##+..  ...+###+.
        +###!###+  ..+##+...  ..+#####+  ...##+...  ....+#+..
        #########  .........  ...+###+.  ...#+....  .....#...
    """,
}
_COVER = bytes.maketrans(b"#+.!", bytes((255, 120, 0, 0)))

# Larger ones are polygons, in a square of 18.
_LARGE: dict[str, Polygon] = {
    "critical": [(8.2, 0), (9.8, 0), (18, 16.4), (17.4, 18), (0.6, 18), (0, 16.4)],
    "confirmed": [(1.5, 10.5), (4, 8), (7.5, 11.5), (15.5, 3.5), (18, 6), (7.5, 16.5)],
    "attention": arc((11, 11), 7),
    "charging": [
        (15.4, 0),
        (13, 7),
        (18, 7),
        (18, 8),
        (7.6, 18),
        (6.6, 18),
        (9, 11),
        (4, 11),
        (4, 10),
        (14.4, 0),
    ],
    "working": [(11, 3), (13.2, 8.8), (18.6, 11), (13.2, 13.2), (11, 18.6), (8.8, 13.2), (3, 11), (8.8, 8.8)],
}


@lru_cache(maxsize=32)
def draw_mark(name: str, side: int, line: int, stroke: int) -> tuple[Image.Image, Image.Image]:
    """The picture and its mask: a mark `side` pixels square, and an outline of `line` round that."""
    face, mask = _small(name, side) if side in _SMALL and line == 1 else _large(name, side, line, stroke)
    picture = Image.new("RGB", face.size, inks.OUTLINE)
    picture.paste(_INKS[name], None, face)
    return picture, mask


def _small(name: str, side: int) -> tuple[Image.Image, Image.Image]:
    cells = "".join(_SMALL[side].split()[list(_INKS).index(name) :: len(_INKS)])
    face = Image.frombytes("L", (side, side), cells.encode().translate(_COVER)).crop(
        (-1, -1, side + 1, side + 1)
    )
    mask = Image.new("L", face.size)
    for offset in ((0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)):
        mask.paste(255, offset, face)
    return face, mask


def _large(name: str, side: int, line: int, stroke: int) -> tuple[Image.Image, Image.Image]:
    stencil = Stencil(side + 2 * line)
    shape = [(line + x * side / 18, line + y * side / 18) for x, y in _LARGE[name]]
    holes = _exclamation(side, line, stroke) if name == "critical" else ()
    return stencil.cut([shape], holes), stencil.outlined(shape, line)


def _exclamation(side: int, line: int, stroke: int) -> list[Polygon]:
    left = line + (side - stroke) // 2
    dot = Box(left, side - stroke, left + stroke, side)
    return [dot._replace(top=line + round(side / 3), bottom=dot.top - line).polygon(), dot.polygon()]
