"""The lamp as an image."""

from functools import cached_property, lru_cache

from PIL import Image

from ..core.engine.icon_state import IconState
from ..core.features.cycle.colours import icon_hex
from ..core.features.felt.atmospheres import DEFAULT_ATMOSPHERE
from . import inks
from .inks import Rgb
from .masks import Polygon, Stencil
from .shapes import Lamp

_APP_STATE = IconState(cycle=3, percent=58)
_GLASS_TINT = 0.14  # how much of the colour the empty glass keeps

Mark = tuple[Image.Image, Image.Image]  # its face, and the outline behind it


def draw_icon(state: IconState, size: int) -> Image.Image:
    """The lamp for `state`: RGBA with straight alpha, `size` pixels square."""
    masks = _masks(size)
    colour = inks.from_hex(icon_hex(state.cycle))
    # Every edge is outline, so painting on a ground of it leaves no pale or dark fringe.
    picture = Image.new("RGB", (size, size), inks.OUTLINE)
    alpha = masks.silhouette.copy()
    picture.paste(inks.RIMS.get(state.atmosphere, inks.RIMS[DEFAULT_ATMOSPHERE]), None, masks.rim)
    if state.percent is None:
        picture.paste(colour, None, masks.broken_bulb)
        alpha.paste(0, None, masks.basin)
    else:
        picture.paste(colour, None, masks.bulb)
        water = Image.new("RGB", (size, size), inks.mix(inks.OUTLINE, colour, _GLASS_TINT))
        water.paste(colour, None, masks.tide(state.percent))
        picture.paste(water, None, masks.basin)
    for (face, backing), ink in _marks(state, masks):
        picture.paste(inks.OUTLINE, None, backing)
        picture.paste(ink, None, face)
        alpha.paste(255, None, backing)
    picture.putalpha(alpha)
    return picture


def as_drawn(state: IconState, size: int) -> IconState:
    """One state for all that look like `state` at `size`, where a pixel stands for several percent."""
    return state._replace(percent=_masks(size).nearest_level(state.percent)) if state.percent else state


def draw_app_icon(size: int) -> Image.Image:
    """The lamp as launchers and installers show it."""
    return draw_icon(_APP_STATE, size)


class _Masks:
    """The masks of one size. Those that few states need are cut when first used."""

    def __init__(self, size: int) -> None:
        self._stencil = stencil = Stencil(size)
        self._lamp = lamp = Lamp(stencil)
        self.silhouette = stencil.outlined([lamp.bulb(), lamp.rim()], lamp.line)
        self.bulb = stencil.cut([lamp.bulb()], holes=[lamp.window()])
        self.rim = stencil.cut([lamp.rim()])
        self.basin = stencil.cut([lamp.basin()])

    def tide(self, percent: int) -> Image.Image:
        return self._stencil.cut([self._lamp.tide(self._rows(percent))] if percent > 0 else [])

    def nearest_level(self, percent: int) -> int:
        return round(100 * self._rows(percent) / self._lamp.tide_rows)

    def _rows(self, percent: int) -> int:
        return max(1, round(min(percent, 100) / 100 * self._lamp.tide_rows))

    @cached_property
    def broken_bulb(self) -> Image.Image:
        return self._stencil.cut([self._lamp.bulb()], holes=[self._lamp.window(), *self._lamp.slits()])

    @cached_property
    def bolt(self) -> Mark:
        return self._mark(self._lamp.bolt())

    @cached_property
    def tick(self) -> Mark:
        return self._mark(self._lamp.tick())

    @cached_property
    def spark(self) -> Mark:
        return self._mark(self._lamp.spark())

    @cached_property
    def badge(self) -> Mark:
        return self._mark(self._lamp.badge())

    @cached_property
    def warning(self) -> Mark:
        return self._mark(self._lamp.warning(), *self._lamp.exclamation())

    def _mark(self, shape: Polygon, *holes: Polygon) -> Mark:
        return self._stencil.cut([shape], holes), self._stencil.outlined([shape], self._lamp.line)


@lru_cache(maxsize=8)
def _masks(size: int) -> _Masks:
    return _Masks(size)


def _marks(state: IconState, masks: _Masks) -> list[tuple[Mark, Rgb]]:
    """The marks to paint, the most urgent last so that nothing covers it."""
    marks: list[tuple[Mark, Rgb]] = []
    if state.working:
        marks.append((masks.spark, inks.MARK))
    if state.charging:
        marks.append((masks.bolt, inks.BOLT))
    if state.confirmed:
        marks.append((masks.tick, inks.MARK))
    if state.attention:
        marks.append((masks.badge, inks.BADGE))
    if state.critical:
        marks.append((masks.warning, inks.WARNING))
    return marks
