"""Shapes as supersampled masks. Pillow's ImageDraw would do, but it loads FreeType: 1.5 MiB in the tray."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from PIL import Image

Point = tuple[float, float]  # in pixels
Polygon = Sequence[Point]


class Box(NamedTuple):
    """On pixel boundaries, where a straight edge is crisp."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    def inset(self, by: int) -> "Box":
        return Box(self.left + by, self.top + by, self.right - by, self.bottom - by)

    def polygon(self, top_radius: float = 0, bottom_radius: float = 0) -> list[Point]:
        left, top, right, bottom = self
        upper, lower = max(0, top_radius), max(0, bottom_radius)
        return [
            *arc((right - upper, top + upper), upper, 270, 360),
            *arc((right - lower, bottom - lower), lower, 0, 90),
            *arc((left + lower, bottom - lower), lower, 90, 180),
            *arc((left + upper, top + upper), upper, 180, 270),
        ]


class Stencil:
    """Cuts square masks of one size."""

    def __init__(self, size: int) -> None:
        self._samples = 4 if size <= 256 else 2
        self._side = size * self._samples

    def cut(self, shapes: Sequence[Polygon], holes: Sequence[Polygon] = ()) -> Image.Image:
        """The union of `shapes`, less `holes`."""
        return self._sampled(shapes, holes).reduce(self._samples)

    def outlined(self, shape: Polygon, width: float) -> Image.Image:
        """`shape`, with a border of `width` all round it."""
        mask = self._sampled([shape], ())
        grown = mask.copy()
        for x, y in arc((0, 0), width * self._samples)[1:]:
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
        points = [(x * self._samples, y * self._samples) for x, y in polygon]
        rows: defaultdict[int, list[int]] = defaultdict(list)
        for (x0, y0), (x1, y1) in pairwise([*points, points[0]]):
            for row in range(max(0, round(min(y0, y1))), min(side, round(max(y0, y1)))):
                column = round(x0 + (x1 - x0) * (row + 0.5 - y0) / (y1 - y0))
                rows[row].append(column if 0 <= column <= side else min(max(column, 0), side))
        return rows


def arc(centre: Point, radius: float, start: float = 0, end: float = 360) -> list[Point]:
    """Points along a circle, clockwise from three o'clock, in degrees."""
    steps = max(1, round(1.5 * math.sqrt(radius))) * round((end - start) / 90)
    angles = (math.radians(start + (end - start) * step / steps) for step in range(steps + 1))
    return [(centre[0] + radius * math.cos(angle), centre[1] + radius * math.sin(angle)) for angle in angles]
