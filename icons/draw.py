"""The lamp."""

from PIL import Image

from ..core.clock.colours import icon_hex
from . import inks
from .masks import Stencil, arc, box
from .state import IconState


def draw_icon(state: IconState, size: int) -> Image.Image:
    stencil = Stencil(size)
    colour = inks.from_hex(icon_hex(state.cycle))
    image = Image.new("RGBA", (size, size), inks.OUTLINE)
    image.paste((*colour, 255), None, stencil.finish(stencil.cut(arc((8, 8), 7, 7))))
    surface = 13 - (state.percent or 0) / 10
    image.paste((*inks.OUTLINE, 255), None, stencil.finish(stencil.cut(box(5, 3, 11, surface))))
    image.putalpha(stencil.finish(stencil.cut(arc((8, 8), 8, 8))))
    return image
