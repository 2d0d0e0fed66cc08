"""The lamp as an image."""

from functools import lru_cache

from PIL import Image

from ..core.engine.view import LAMP, MARKS, NUMBER, IconState
from ..core.features.cycle.chain import icon_hex
from ..core.features.felt.atmospheres import DEFAULT_ATMOSPHERE
from . import inks
from .digits import number_mask
from .marks import draw_mark
from .shapes import Lamp

_APP_STATE = IconState(cycle=3, percent=62)
_SURFACE_WHITE = 0.8  # a pale top row makes the level as plain in a dark colour as in a bright one

_lamp = lru_cache(maxsize=12)(Lamp)


def draw_icon(state: IconState, size: int) -> Image.Image:
    """The lamp for `state`: RGBA with straight alpha, `size` pixels square."""
    lamp = _lamp(size, state.style)
    colour = inks.from_hex(icon_hex(state.cycle))
    # Every edge is outline, so painting on a ground of it leaves no pale or dark fringe.
    picture = Image.new("RGB", (size, size), inks.OUTLINE)
    alpha = lamp.silhouette.copy()
    picture.paste(inks.RIMS.get(state.atmosphere, inks.RIMS[DEFAULT_ATMOSPHERE]), None, lamp.rim)
    if state.percent is not None and state.style == LAMP:
        rows = lamp.rows(state.percent)
        if state.low:  # the level stays under the digits, however high the low mark is set
            room = lamp.basin.bottom - lamp.digits_top - lamp.face.height - lamp.line
            picture.paste(colour, None, lamp.level(min(rows, room)))
        else:
            picture.paste(inks.mix(colour, inks.MARK, _SURFACE_WHITE), None, lamp.level(rows))
            picture.paste(colour, None, lamp.level(rows - lamp.stroke))
    picture.paste(colour, None, lamp.wall)
    is_inverted = state.style == NUMBER and state.low
    if state.percent is None:
        picture.paste(inks.OUTLINE, None, lamp.breaks)
        alpha.paste(0, None, lamp.full)
    elif is_inverted:
        picture.paste(inks.MARK, None, lamp.window)
    if state.mark:
        mark, mask = draw_mark(state.mark, lamp.mark.width, lamp.line, lamp.stroke)
        picture.paste(mark, lamp.mark.inset(-lamp.line), mask)
        alpha.paste(255, lamp.mark.inset(-lamp.line), mask)
    if state.percent is not None and _has_digits(state):
        digits = number_mask(state.percent, lamp.face)
        left = (size - digits.width) // 2
        corner = (left - left % 2 if lamp.line == 2 else left, lamp.digits_top)  # a panel may halve 44 px
        picture.paste(inks.OUTLINE if is_inverted else inks.MARK, corner, digits)
    picture.putalpha(alpha)
    return picture


def as_drawn(state: IconState, size: int) -> IconState:
    """One state for all that look like `state` at `size`: a row is several percent, and one mark shows."""
    percent = state.percent
    if percent and not _has_digits(state):
        lamp = _lamp(size, LAMP)
        percent = round(100 * lamp.rows(percent) / lamp.basin.height)
    return state._replace(percent=percent, label="", **{mark: mark == state.mark for mark in MARKS})


def draw_app_icon(size: int) -> Image.Image:
    """The lamp as launchers and installers show it."""
    return draw_icon(_APP_STATE, size)


def _has_digits(state: IconState) -> bool:
    return state.low or state.style == NUMBER
