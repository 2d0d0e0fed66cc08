"""Shapes as supersampled masks. Pillow's ImageDraw would do, but it loads FreeType: 1.5 MiB in the tray."""

import math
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

    def cut(self, *polygons: Polygon) -> Image.Image:
        """The union of `polygons`."""
        side = self._side
        cells = bytearray(side * side)
        solid = b"\xff" * side
        for polygon in polygons:
            for row, crossings in self._crossings(polygon).items():
                crossings.sort()
                for left, right in zip(crossings[::2], crossings[1::2], strict=True):
                    cells[row * side + left : row * side + right] = solid[left:right]
        return Image.frombytes("L", (side, side), cells)

    def grow(self, mask: Image.Image, units: float) -> Image.Image:
        """`mask` with a border all round it."""
        radius = units * self._side / GRID
        grown = mask.copy()
        for x, y in set(arc((0, 0), radius, radius, steps=max(8, 4 * round(radius / 2)))):
            grown.paste(255, (round(x), round(y)), mask)
        return grown

    def finish(self, mask: Image.Image) -> Image.Image:
        """`mask` at the icon's size, with smooth edges."""
        return mask.reduce(self._samples)

    def _crossings(self, polygon: Polygon) -> dict[int, list[int]]:
        """For each row of samples, the columns where the polygon's edges cross it."""
        side = self._side
        points = [(x * side / GRID, y * side / GRID) for x, y in polygon]
        rows: dict[int, list[int]] = {}
        for (x0, y0), (x1, y1) in pairwise([*points, points[0]]):
            for row in range(max(0, round(min(y0, y1))), min(side, round(max(y0, y1)))):
                column = round(x0 + (x1 - x0) * (row + 0.5 - y0) / (y1 - y0))
                rows.setdefault(row, []).append(min(max(column, 0), side))
        return rows


def arc(
    centre: Point, across: float, down: float, start: float = 0, end: float = 360, steps: int = 32
) -> list[Point]:
    """Points along an ellipse, clockwise from three o'clock, in degrees."""
    angles = (math.radians(start + (end - start) * step / steps) for step in range(steps + 1))
    return [(centre[0] + across * math.cos(angle), centre[1] + down * math.sin(angle)) for angle in angles]


def box(left: float, top: float, right: float, bottom: float) -> list[Point]:
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def mirrored(right_half: Polygon) -> list[Point]:
    """A symmetric shape, from the points of its right half measured from the centre line."""
    centre = GRID / 2
    return [(centre + x, y) for x, y in right_half] + [(centre - x, y) for x, y in reversed(right_half)]
