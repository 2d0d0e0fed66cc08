"""The icon's pixels, as D-Bus carries them."""

from collections.abc import Iterable
from itertools import chain
from typing import cast

from ....core.engine.icon_state import IconState
from ....icons.draw import draw_icon


def rgba(state: IconState, size: int) -> bytes:
    """Not with `tobytes`, which loads `PIL.ImageFile` and `logging`: nearly a megabyte."""
    return bytes(chain.from_iterable(cast(Iterable[tuple[int, ...]], draw_icon(state, size).im)))


def argb(state: IconState, size: int) -> bytes:
    pixels = rgba(state, size)
    shifted = bytearray(b"\0" + pixels[:-1])
    shifted[0::4] = pixels[3::4]
    return bytes(shifted)
