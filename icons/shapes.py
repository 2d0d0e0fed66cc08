"""The lamp and its marks as polygons: a bulb that holds a tide, with a mark for each corner."""

import math

from .masks import GRID, Point, Polygon, Stencil, arc, box, mirrored

_CENTRE = GRID / 2
_SWELL = 0.45  # how far the wave rises above the level
_WAVE_LENGTH = 8.4
_GAP = 0.65  # between the tide and the bulb, at most


class Lamp:
    """The shapes for one size. Straight edges lie on pixel boundaries, and no line is under a pixel wide."""

    def __init__(self, stencil: Stencil) -> None:
        self._snap = snap = stencil.snap
        self._pixel = stencil.pixel
        self.line = max(stencil.pixel, snap(0.6))
        self._stroke = max(stencil.pixel, snap(1.15))
        self._floor = GRID - self.line
        self._radius = _CENTRE - snap(1.75)
        self._middle = self.line + self._radius
        self._neck = self._floor - max(stencil.pixel, snap(1.45)) - self.line
        self._basin_radius = self._radius - snap(1.3 + self.line)
        self.tide_rows = round(2 * self._basin_radius / stencil.pixel)

    def bulb(self) -> Polygon:
        throat = self._snap(2.9)
        dome = arc((0, self._middle), self._radius, -90, 42, steps=24)
        return mirrored([*dome, (throat + 0.5, self._neck - 1.1), (throat, self._neck)])

    def rim(self) -> Polygon:
        half = self._snap(2.6)
        return mirrored(
            [(half, self._neck + self.line), (half, self._floor - 0.6), (half - 0.8, self._floor)]
        )

    def window(self) -> Polygon:
        return self._disc(self._basin_radius + min(self.line, _GAP))

    def basin(self) -> Polygon:
        """Where the tide may stand."""
        return self._disc(self._basin_radius)

    def tide(self, rows: int) -> Polygon:
        """Everything under a wave that stands `rows` pixels above the bottom of the basin."""
        level = self._middle + self._basin_radius - rows * self._pixel
        swell = min(_SWELL, min(rows - 1, self.tide_rows - rows) * self._pixel / 2)
        if self._pixel > 2 * _SWELL:  # a wave lower than a pixel would only blur the level
            swell = 0
        across = (step / 4 for step in range(-20, 21))
        wave = [(_CENTRE + x, level + swell * math.sin(x * math.tau / _WAVE_LENGTH)) for x in across]
        return [*wave, (wave[-1][0], self._neck), (wave[0][0], self._neck)]

    def slits(self) -> list[Polygon]:
        """Breaks in the bulb. On a dark bar they are what tells a hollow lamp from an empty one."""
        centre = (_CENTRE, self._middle)
        return [
            [centre, *arc(centre, 8, angle - 8, angle + 8, steps=1)] for angle in (165, 215, 270, 325, 15)
        ]

    def bolt(self) -> Polygon:
        top, shoulder, hip, edge = self._snap(6), self._snap(9.3), self._snap(11.3), self._floor
        right: list[Point] = [(-0.6, top), (-2.1, shoulder), (0.2, shoulder), (-4.7, self._floor + 0.3)]
        left: list[Point] = [(-3.7, hip), (-5.9, hip), (-4.1, top)]
        return [(edge + x, y) for x, y in right + left]

    def tick(self) -> Polygon:
        points = [(-3.6, 0.4), (-2.2, -1), (-0.9, 0.3), (2.2, -2.8), (3.6, -1.4), (-0.9, 3.1)]
        return [(_CENTRE + x, self._middle + y) for x, y in points]

    def badge(self) -> Polygon:
        radius = self._snap(4.6) / 2
        return arc((self._floor - radius, self.line + radius), radius, steps=24)

    def spark(self) -> Polygon:
        centre = self.line + self._snap(2.2) + self._pixel / 2
        tips = arc((centre, centre), centre - self.line + self._pixel / 4, steps=4)
        dips = arc((centre, centre), 1.1, 45, 405, steps=4)
        return [point for pair in zip(tips, dips, strict=True) for point in pair]

    def warning(self) -> Polygon:
        axis, floor = self._snap(4.4) + self._stroke / 2, self._floor
        right: list[Point] = [(0.4, 7), (4.4, floor - 0.6), (4.1, floor)]
        return mirrored(right, axis)

    def exclamation(self) -> list[Polygon]:
        left = self._snap(4.4)
        right, dot = left + self._stroke, self._floor - self.line - self._stroke
        return [box(left, self._snap(9.4), right, dot - self.line), box(left, dot, right, dot + self._stroke)]

    def _disc(self, radius: float) -> Polygon:
        return arc((_CENTRE, self._middle), radius, steps=48)
