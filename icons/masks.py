"""Shapes as supersampled masks. Pillow's ImageDraw would do, but it loads FreeType: 1.5 MiB in the tray."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from PIL import Image

Point = tuple[float, float]
Polygon = Sequence[Point]

GRID = 16  # shapes are laid out on a square of this many units


class Stencil:
    """Cuts masks for an icon of one size."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.pixel = GRID / size
        self._samples = 4 if size <= 256 else 2
        self._side = size * self._samples

    def snap(self, units: float) -> float:
        """The nearest pixel boundary, where a straight edge is crisp."""
        return math.floor(units / self.pixel + 0.5) * self.pixel

    def cut(self, shapes: Sequence[Polygon], holes: Sequence[Polygon] = ()) -> Image.Image:
        """The union of `shapes`, less `holes`."""
        return self._sampled(shapes, holes).reduce(self._samples)

    def outlined(self, shapes: Sequence[Polygon], width: float) -> Image.Image:
        """The union of `shapes`, with a border of `width` all round it."""
        mask = self._sampled(shapes, ())
        grown = mask.copy()
        radius = width * self._side / GRID
        for x, y in arc((0, 0), radius, steps=4 * max(2, round(math.sqrt(radius))))[1:]:
            grown.paste(255, (round(x), round(y)), mask)
        return grown.reduce(self._samples)

    def _sampled(self, shapes: Sequence[Polygon], holes: Sequence[Polygon]) -> Image.Image:
        side = self._side
        cells = bytearray(side * side)
        for polygons, ink in ((shapes, b"\xff" * side), (holes, bytes(side))):
            for polygon in polygons:
                for row, columns in self._crossings(polygon).items():
                    columns.sort()
                    while columns:
                        right, left = columns.pop(), columns.pop()
                        cells[row * side + left : row * side + right] = ink[left:right]
        return Image.frombytes("L", (side, side), cells)

    def _crossings(self, polygon: Polygon) -> dict[int, list[int]]:
        """For each row of samples, the columns where the polygon's edges cross it."""
        side = self._side
        points = [(x * side / GRID, y * side / GRID) for x, y in polygon]
        rows: defaultdict[int, list[int]] = defaultdict(list)
        for (x0, y0), (x1, y1) in pairwise([*points, points[0]]):
            for row in range(max(0, round(min(y0, y1))), min(side, round(max(y0, y1)))):
                column = round(x0 + (x1 - x0) * (row + 0.5 - y0) / (y1 - y0))
                rows[row].append(column if 0 <= column <= side else min(max(column, 0), side))
        return rows


def arc(centre: Point, radius: float, start: float = 0, end: float = 360, *, steps: int) -> list[Point]:
    """Points along a circle, clockwise from three o'clock, in degrees."""
    angles = (math.radians(start + (end - start) * step / steps) for step in range(steps + 1))
    return [(centre[0] + radius * math.cos(angle), centre[1] + radius * math.sin(angle)) for angle in angles]


def box(left: float, top: float, right: float, bottom: float) -> list[Point]:
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def mirrored(right_half: Polygon, axis: float = GRID / 2) -> list[Point]:
    """A symmetric shape, from the points of its right half measured from `axis`."""
    return [(axis + x, y) for x, y in right_half] + [(axis - x, y) for x, y in reversed(right_half)]
