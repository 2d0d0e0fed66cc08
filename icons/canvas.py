"""A square picture on which Pillow's ImageDraw draws with smooth edges, which it does not do by itself."""

from collections.abc import Sequence

from PIL import Image, ImageChops, ImageDraw

Point = tuple[float, float]  # in pixels from the top left corner, so whole numbers lie between pixels

CLEAR = "#00000000"  # drawing in this erases


class Canvas:
    """Draws several times too large, and shrinks the result.

    It draws each ink's number, which is quick. In RGBA, Pillow 13.1 also skips a line in a transparent ink.
    """

    def __init__(self, size: int) -> None:
        self._scale = 8 if size <= 32 else 4 if size <= 256 else 2
        self._image = Image.new("L", (size * self._scale, size * self._scale))
        self._pen = ImageDraw.Draw(self._image)
        self._inks = {CLEAR: 0}

    def box(self, inset: int, radius: float, ink: str, wall: int | None = None) -> None:
        """Fill a square with round corners, `inset` from the picture's edges, or draw only its wall."""
        near, far, index = inset * self._scale, self._image.width - inset * self._scale - 1, self._index(ink)
        fill, width = (None, wall * self._scale) if wall else (index, 0)
        self._pen.rounded_rectangle((near, near, far, far), round(radius * self._scale), fill, index, width)

    def disc(self, centre: Point, radius: float, ink: str) -> None:
        self._pen.ellipse(self._around(centre, radius), self._index(ink))

    def polygon(self, points: Sequence[Point], ink: str) -> None:
        self._pen.polygon(self._scaled(points), self._index(ink))

    def stroke(self, points: Sequence[Point], width: float, ink: str) -> None:
        """Draw a line through `points`, with round ends and bends."""
        for start, end in zip(points, [*points[1:], points[-1]], strict=True):
            # Pillow lays a line of even width to one side, so each is drawn in the same direction.
            self._pen.line(self._scaled(sorted((start, end))), self._index(ink), round(width * self._scale))
            self.disc(start, width / 2, ink)

    def finished(self) -> Image.Image:
        """Return the picture in RGBA. Each ink is shrunk alone, which needs far less memory."""
        size = self._image.width // self._scale
        picture = Image.new("RGBa", (size, size))  # with premultiplied alpha, the inks add up
        for ink, index in self._inks.items():
            if ink != CLEAR:
                covered = self._image.point([0] * index + [255] + [0] * (255 - index))
                layer = Image.new("RGBA", picture.size, ink)
                layer.putalpha(covered.reduce(self._scale))
                picture = ImageChops.add(picture, layer.convert("RGBa"))
        return picture.convert("RGBA")

    def _index(self, ink: str) -> int:
        return self._inks.setdefault(ink, len(self._inks))

    def _around(self, centre: Point, radius: float) -> tuple[int, int, int, int]:
        left, top = (round((middle - radius) * self._scale) for middle in centre)
        width = round(2 * radius * self._scale)
        return left, top, left + width - 1, top + width - 1

    def _scaled(self, points: Sequence[Point]) -> list[Point]:
        return [(x * self._scale - 0.5, y * self._scale - 0.5) for x, y in points]
