"""Digits whose strokes lie on whole pixels at any size, as no font's do."""

from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from PIL import Image

from .masks import Stencil, arc

# Three columns and five rows. The outer columns and every other row are a stroke wide, and the rest stretch.
# `o` is a round corner, and `x` is notched, so that 8 is not taken for 0.
_DIGITS = {
    "0": "o#o #.# #.# #.# o#o",
    "2": "##o ..# o#o #.. ###",
    "3": "##o ..# .## ..# ##o",
    "4": "#.# #.# o## ..# ..#",
    "5": "### #.. ##o ..# ##o",
    "6": "o#. #.. ##o #.# o#o",
    "8": "o#o #.# x#x #.# o#o",
    "9": "o#o #.# o## ..# .#o",
}


class Face(NamedTuple):
    """The measures of a digit, in pixels."""

    width: int
    height: int
    stroke: int
    space: int

    @staticmethod
    def fitting(room: int, height: int, stroke: int) -> "Face":
        """For two digits in a width of `room`."""
        stroke = max(1, min(stroke, room // 6))
        width = max(3, min((room - stroke) // 2, round(height * 0.66)))
        return Face(width, max(5, height), stroke, max(1, min(room - 2 * width, round(width / 2.6))))


def number_mask(number: int, face: Face) -> Image.Image:
    if number >= 100:  # three digits in the room of two
        space = max(1, face.stroke // 2)
        width = (2 * face.width + face.space - face.stroke) // 2 - space
        face = face._replace(width=max(width, 2 * face.stroke + 1), space=space)
    digits = [_digit(digit, face, narrow=number >= 100) for digit in str(number)]
    lefts = [0, *accumulate(digit.width + face.space for digit in digits)]
    mask = Image.new("L", (lefts[-1] - face.space, face.height))
    for left, digit in zip(lefts, digits, strict=False):
        mask.paste(digit, (left, 0))
    return mask


def _digit(digit: str, face: Face, *, narrow: bool) -> Image.Image:
    width, height, stroke, _ = face
    if digit == "1":
        flag = 0 if narrow else stroke
        mask = Image.new("L", (flag + stroke, height), 255)
        mask.paste(0, (0, 0, flag, stroke // 2 or 1))
        mask.paste(0, (0, (stroke // 2 or 1) + stroke, flag, height))
        return mask
    if digit == "7":
        mask = Image.new("L", (width, height))
        mask.paste(255, (0, 0, width, stroke))
        for y in range(stroke, height):
            left = round((width - stroke) * (1 - 0.75 * (y - stroke) / (height - stroke - 1)))
            mask.paste(255, (left, y, left + stroke, y + 1))
        return mask
    waist = (height - stroke) // 2
    xs, ys = (0, stroke, width - stroke, width), (0, stroke, waist, waist + stroke, height - stroke, height)
    mask, rows = Image.new("L", (width, height)), _DIGITS[digit].split()
    for y, row in enumerate(rows):
        for x, cell in enumerate(row):
            place = (xs[x], ys[y])
            if cell == "o" and width > 3:  # in three pixels a round corner would break the stroke
                mask.paste(
                    255, place, _corner(stroke, is_left=x == 0, is_upper=y < 4 and rows[y + 1][x] != ".")
                )
            elif cell == "x" and stroke > 4:
                for is_upper in (True, False):
                    mask.paste(255, place, _corner(stroke, is_left=x == 0, is_upper=is_upper))
            elif cell == "x" and width > 3:
                notch = max(1, stroke // 2)
                mask.paste(255, (notch, ys[y], width - notch, ys[y + 1]))
            elif cell != ".":
                mask.paste(255, (xs[x], ys[y], xs[x + 1], ys[y + 1]))
    return mask


def _corner(radius: int, *, is_left: bool, is_upper: bool) -> Image.Image:
    left, top = 0 if is_left else radius, 0 if is_upper else radius
    return _disc(radius).crop((left, top, left + radius, top + radius))


@lru_cache(maxsize=8)
def _disc(radius: int) -> Image.Image:
    """A small one has no half-lit pixels."""
    if radius > 2:
        return Stencil(2 * radius).cut([arc((radius, radius), radius)])
    disc = Image.new("L", (2 * radius, 2 * radius))
    disc.paste(255, (1, 0, disc.width - 1, disc.height))
    disc.paste(255, (0, 1, disc.width, disc.height - 1))
    return disc
