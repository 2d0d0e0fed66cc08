import subprocess
import sys
from itertools import combinations, pairwise

import pytest
from PIL import Image, ImageChops

from support.colour_maths import contrast, oklch
from tidelamp.core.engine.icon_state import IconState
from tidelamp.core.features.cycle.colours import icon_hex
from tidelamp.icons.draw import as_drawn, draw_app_icon, draw_icon
from tidelamp.icons.inks import OUTLINE, from_hex

every_size = pytest.mark.parametrize("size", [16, 22, 32, 64])
every_bar = pytest.mark.parametrize("bar", ["#F2F2F2", "#222222"])
MARKS = ["charging", "attention", "critical", "confirmed", "working"]
DARKEST, MIDDLING, PALEST = 12, 29, 24


def pixels(image):
    return [image.getpixel((x, y)) for y in range(image.height) for x in range(image.width)]


def on_bar(state, size, bar):
    ground = Image.new("RGBA", (size, size), bar)
    return Image.alpha_composite(ground, draw_icon(state, size)).convert("RGB")


def changed_in_grey(first, second):
    """The share of pixels that plainly differ once colour is taken away."""
    histogram = ImageChops.difference(first.convert("L"), second.convert("L")).histogram()
    return sum(histogram[32:]) / sum(histogram)


def wears(pixel, colour):
    """Whether the pixel is at least half `colour`, the rest being outline."""
    return all(abs(p - c) <= abs(o - c) / 2 + 1 for p, c, o in zip(pixel, colour, OUTLINE, strict=False))


@every_size
@pytest.mark.parametrize("percent", [0, 5, 100])
def test_a_quarter_or_more_wears_the_cycle_colour_at_any_charge(size, percent):
    for cycle in range(36):
        colour = from_hex(icon_hex(cycle))
        solid = [pixel for pixel in pixels(draw_icon(IconState(cycle, percent), size)) if pixel[3] > 127]
        assert (*colour, 255) in solid
        assert sum(wears(pixel, colour) for pixel in solid) / len(solid) >= 0.25


@every_size
def test_the_colour_still_shows_beside_the_warning(size):
    solid = [p for p in pixels(draw_icon(IconState(3, 5, critical=True), size)) if p[3] > 127]
    assert sum(wears(pixel, from_hex(icon_hex(3))) for pixel in solid) / len(solid) >= 0.15


@every_size
def test_the_outline_goes_all_round(size):
    icon = draw_icon(IconState(PALEST, 100), size)
    for turned in (icon, icon.rotate(90)):
        for y in range(size):
            row = [pixel for x in range(size) if (pixel := turned.getpixel((x, y)))[3] > 16]
            assert all(contrast(end, (255, 255, 255)) >= 3 for end in row[:1] + row[-1:])


@every_size
@every_bar
def test_every_colour_can_be_seen_on_either_bar(size, bar):
    for cycle in range(36):
        seen = [contrast(p, from_hex(bar)) >= 3 for p in pixels(on_bar(IconState(cycle, 50), size, bar))]
        assert sum(seen) / len(seen) >= 0.12, cycle


@every_size
@pytest.mark.parametrize("charging", [False, True])
def test_the_level_can_be_read_from_the_height_of_the_tide(size, charging):
    colour = from_hex(icon_hex(DARKEST))

    def height(percent):
        icon = draw_icon(IconState(DARKEST, percent, charging), size)
        return sum(wears(icon.getpixel((size // 2 - 1, y)), colour) for y in range(size))

    empty, full = height(0), height(100)
    assert full - empty >= size * 0.4
    assert all(height(lower) < height(higher) for lower, higher in pairwise([0, 25, 50, 75, 100]))
    for percent in range(10, 100, 10):
        assert (height(percent) - empty) / (full - empty) == pytest.approx(percent / 100, abs=0.13)


@every_size
def test_one_percent_is_not_drawn_as_empty(size):
    assert draw_icon(IconState(3, 1), size) != draw_icon(IconState(3, 0), size)


@every_size
@every_bar
@pytest.mark.parametrize("cycle", [DARKEST, MIDDLING, PALEST])
@pytest.mark.parametrize("percent", [0, 50, 100])
def test_every_state_differs_from_every_other_by_shape(size, bar, cycle, percent):
    states = [IconState(cycle, percent), IconState(cycle, None)]
    states += [IconState(cycle, percent, **{mark: True}) for mark in MARKS]
    for first, second in combinations(states, 2):
        assert changed_in_grey(on_bar(first, size, bar), on_bar(second, size, bar)) >= 0.025, (first, second)


@every_size
@pytest.mark.parametrize("mark", MARKS)
def test_no_mark_is_hidden_by_the_others(size, mark):
    everything = IconState(MIDDLING, 50, **dict.fromkeys(MARKS, True))
    without = everything._replace(**{mark: False})
    assert changed_in_grey(on_bar(everything, size, "#222222"), on_bar(without, size, "#222222")) >= 0.02


@every_size
def test_an_unknown_reading_lets_the_bar_show_through(size):
    middle = (size // 2, size * 7 // 16)
    assert draw_icon(IconState(3, None), size).getpixel(middle)[3] == 0
    assert draw_icon(IconState(3, 0), size).getpixel(middle)[3] == 255


@every_size
def test_an_atmosphere_colours_the_rim_and_nothing_else(size):
    clear, ember = (draw_icon(IconState(3, 50, atmosphere=name), size) for name in ("clear", "ember"))
    _, top, _, _ = ImageChops.difference(clear, ember).getbbox(alpha_only=False)
    assert top >= size * 0.8
    assert draw_icon(IconState(3, 50, atmosphere="from a later version"), size) == clear


@pytest.mark.parametrize("size", [8, 17, 24, 44, 128, 512])
def test_the_app_icon_fills_any_size(size):
    icon = draw_app_icon(size)
    assert (icon.mode, icon.size) == ("RGBA", (size, size))
    assert icon.getchannel("A").getbbox()[1::2] == (0, size)
    assert oklch(icon.getpixel((size // 2, size // 2)))[1] > 0.05


def test_drawing_loads_nothing_heavy():
    script = (
        "import sys; from tidelamp.icons.draw import *; "
        "draw_icon(IconState(1, 5, True, True, True, True, True), 22); print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "PIL.Image" in loaded
    assert not loaded & {"numpy", "colour", "PIL.ImageDraw", "PIL.ImageFont", "PIL.PngImagePlugin"}


@pytest.mark.parametrize("size", [16, 22, 64])
def test_a_state_as_drawn_is_the_same_picture_and_spares_most_redraws(size):
    states = [IconState(3, percent) for percent in (None, *range(101))]
    assert all(draw_icon(as_drawn(state, size), size) == draw_icon(state, size) for state in states)
    assert len({as_drawn(state, size) for state in states}) < size
