"""Where each part of the lamp lies. It is designed at 22 px, and every measure is rounded to whole pixels."""

from functools import cached_property

from PIL import Image

from ..core.engine.view import NUMBER
from .digits import Face
from .masks import Box, Stencil

_DESIGN_SIZE = 22


class Lamp:
    """The measures and masks of one size and style. Masks that few states need are cut when first used."""

    def __init__(self, size: int, style: str) -> None:
        self._stencil = stencil = Stencil(size)
        self._unit = unit = size / _DESIGN_SIZE
        pixels, is_number = self._pixels, style == NUMBER
        self.line = line = pixels(1)  # the outline
        self.stroke = stroke = pixels(1.1)  # of fine detail, which at 32 px needs more than the outline
        wall, neck = pixels(2), size - line - pixels(2)
        weight = wall if size <= 2 * _DESIGN_SIZE else pixels(1.55)  # of digits, which are bolder in a bar
        rim = Box(pixels(7), neck, size - pixels(7), size - line)

        # A stroke with as many pixels on either hand, so that the warning's "!" is crisp.
        side = stroke + 2 * round(((7 if is_number else 8.6) * unit - stroke) / 2)
        self.mark = Box(size - side - line, size - side - line, size - line, size - line)

        if is_number:  # the digits end above the mark, and the colour fills the space below them
            top, bottom = 4 * unit, 6 * unit
            bulb = Box(line, line, size - line, neck)
            glass = Box(line + wall, line + stroke, size - line - wall, self.mark.top)
            corners = (top - wall, top - wall)
            self.basin = glass.inset(stroke)
            self.face = Face.fitting(self.basin.width, self.basin.height, weight)
            self.digits_top = self.basin.top
        else:
            top, bottom = 7 * unit, 5.5 * unit
            edge = 2 * line if wall > 1 else line  # a wall of one pixel is too little colour at the sides
            bulb = Box(edge, line, size - edge, neck)
            glass = Box(2 * line + wall, line + wall, size - 2 * line - wall, neck - stroke)
            corners = (top - 2 * unit, bottom - 2 * unit) if wall > 1 else (2.5, 2)
            self.basin = glass.inset(line)
            self.face = Face.fitting(self.basin.width, pixels(8) if wall > 1 else 5, weight)
            self.digits_top = self.basin.top + wall // 2
        self._bulb, self._glass = bulb, glass
        self._window = glass.polygon(*corners)
        # Squarer than the glass, so that the first and last rows of the level are as plain as the rest.
        self._basin = self.basin.polygon(*(radius - line - min(unit, 1) for radius in corners))

        outline = bulb.inset(-line).polygon(top + line, bottom + line)
        self.silhouette = stencil.cut([outline, rim.inset(-line).polygon(0, unit + line / 2)])
        self.wall = stencil.cut([bulb.polygon(top, bottom)], holes=[self._window])
        self.rim = stencil.cut([rim.polygon(0, unit)])

    def rows(self, percent: int) -> int:
        """How high the level stands. Only 0 is drawn empty."""
        return max(int(percent > 0), round(min(percent, 100) * self.basin.height / 100))

    def level(self, rows: int) -> Image.Image:
        mask = self.full.copy()
        mask.paste(0, (0, 0, mask.width, self.basin.bottom - rows))
        return mask

    @cached_property
    def window(self) -> Image.Image:
        return self._stencil.cut([self._window])

    @cached_property
    def full(self) -> Image.Image:
        return self._stencil.cut([self._basin])

    @cached_property
    def breaks(self) -> Image.Image:
        """Gaps in the wall. On a dark bar they are what tells a hollow lamp from an empty one."""
        bulb, glass, gap = self._bulb, self._glass, self._pixels(2.1)
        heights = (glass.top + glass.height // 5, glass.bottom - glass.height // 5 - gap)
        middle = (bulb.left + bulb.right - gap) // 2
        gaps = [Box(bulb.left, y, bulb.right, y + gap) for y in heights]
        gaps.append(Box(middle, bulb.top, bulb.left + bulb.right - middle, glass.top))
        return self._stencil.cut([gap.polygon() for gap in gaps])

    def _pixels(self, at_design_size: float) -> int:
        return max(1, int(at_design_size * self._unit + 0.5))
