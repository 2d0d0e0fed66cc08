import subprocess
import sys
from functools import lru_cache
from itertools import combinations, product

import numpy as np
import pytest
from PIL import Image, ImageChops

from support.colour_maths import contrast, luminance, oklch
from tidelamp.core.engine.view import IconState
from tidelamp.core.features.cycle.chain import icon_hex
from tidelamp.icons.draw import as_drawn, draw_app_icon, draw_icon
from tidelamp.icons.inks import OUTLINE, from_hex

every_size = pytest.mark.parametrize("size", [16, 22, 32, 64])
every_bar = pytest.mark.parametrize("bar", ["#F2F2F2", "#222222"])
every_style = pytest.mark.parametrize("style", ["lamp", "number"])
MARKS = ["critical", "confirmed", "attention", "charging", "working"]  # the most urgent first
DARKEST, MIDDLING, PALEST = 12, 29, 24
LUMINANCE = np.array([[luminance(channel * value) for value in range(256)] for channel in np.eye(3)])


def pixels(image):
    return [image.getpixel((x, y)) for y in range(image.height) for x in range(image.width)]


def on_bar(state, size, bar):
    ground = Image.new("RGBA", (size, size), bar)
    return Image.alpha_composite(ground, draw_icon(state, size)).convert("RGB")


def marked(state, mark):
    return state._replace(**{mark: True}) if mark else state


@lru_cache(maxsize=64)
def luminances(state, bar):
    """Of each pixel at 22 px, ready to be divided into a contrast ratio."""
    return LUMINANCE[np.arange(3), np.asarray(on_bar(state, 22, bar)).reshape(-1, 3)].sum(axis=1) + 0.05


def changed_in_grey(first, second):
    """The share of pixels that plainly differ once colour is taken away."""
    histogram = ImageChops.difference(first.convert("L"), second.convert("L")).histogram()
    return sum(histogram[32:]) / sum(histogram)


def wears(pixel, colour):
    """Whether the pixel is at least half `colour`, the rest being outline."""
    return all(abs(p - c) <= abs(o - c) / 2 + 1 for p, c, o in zip(pixel, colour, OUTLINE, strict=False))


@every_size
@every_style
@pytest.mark.parametrize("percent", [0, 5, 100])
def test_a_quarter_or_more_wears_the_cycle_colour_at_any_charge(size, style, percent):
    for cycle in range(36):
        colour = from_hex(icon_hex(cycle))
        state = IconState(cycle, percent, low=percent < 20, style=style)
        solid = [pixel for pixel in pixels(draw_icon(state, size)) if pixel[3] > 127]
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


@pytest.mark.parametrize("size", [16, 20, 22, 24, 32, 44, 48, 64])
@pytest.mark.parametrize("mark", [None, *MARKS])
def test_the_level_takes_most_of_the_height_on_whole_pixels(size, mark):
    colour = (*from_hex(icon_hex(DARKEST)), 255)

    def column(percent):
        icon = draw_icon(marked(IconState(DARKEST, percent), mark), size)
        return [icon.getpixel((size * 2 // 5, y)) for y in range(size)]

    surface = next(
        y for y, (half, empty) in enumerate(zip(column(50), column(0), strict=True)) if half != empty
    )
    assert contrast(column(50)[surface], OUTLINE) > 10

    def height(percent):
        changed = [pixel for pixel, empty in zip(column(percent), column(0), strict=True) if pixel != empty]
        assert set(changed) <= {colour, column(50)[surface]}
        return len(changed)

    full = height(100)
    assert full > size / 2
    for percent in range(10, 100, 10):
        assert height(percent) == pytest.approx(full * percent / 100, abs=0.51)


@every_bar
@pytest.mark.parametrize("mark", [None, *MARKS])
@pytest.mark.parametrize("low_mark", [-1, 20])
def test_every_ten_points_plainly_change_the_icon_in_every_colour(bar, mark, low_mark):
    for cycle in range(36):
        states = (marked(IconState(cycle, percent, low=percent <= low_mark), mark) for percent in range(101))
        seen = np.array([luminances(as_drawn(state, 22), bar) for state in states])
        changed = (np.maximum(seen[10:] / seen[:-10], seen[:-10] / seen[10:]) >= 2.5).sum(axis=1)
        if low_mark < 0:  # without digits, 1% and 11% share the row that says "not empty"
            changed = changed[::5]
        assert changed.min() >= (5 if mark else 8), (cycle, changed.argmin())


@every_size
@every_bar
@every_style
@pytest.mark.parametrize("mark", [None, *MARKS])
def test_a_low_battery_shows_without_colour(size, bar, style, mark):
    for cycle, percent in product([DARKEST, MIDDLING, PALEST], [0, 7, 20, 60]):
        state = marked(IconState(cycle, percent, style=style), mark)
        assert changed_in_grey(on_bar(state, size, bar), on_bar(state._replace(low=True), size, bar)) >= 0.025


@pytest.mark.parametrize("size", [16, 20, 22, 24, 32, 40, 44, 48, 64])
@pytest.mark.parametrize(("style", "low"), [("number", False), ("lamp", True)])
def test_every_number_has_digits_of_its_own_that_no_mark_covers(size, style, low):
    def digits(percent, **marks):
        icon = draw_icon(IconState(19, percent, low=low, style=style, **marks), size)
        return (np.asarray(icon) == 255).all(axis=2).tobytes()

    assert len({digits(percent) for percent in range(101)}) == 101
    for percent, mark in product([8, 88, 100], ["critical", "attention", "charging"]):
        assert digits(percent, **{mark: True}) == digits(percent)


@pytest.mark.parametrize("size", [16, 20, 22, 24, 32, 40, 44, 48, 64])
def test_digits_stay_inside_the_glass(size):
    colour = from_hex(icon_hex(19))
    walls = {
        (np.asarray(draw_icon(IconState(19, percent, style="number"), size))[..., :3] == colour).all(2).sum()
        for percent in (1, 88, 100)
    }
    assert len(walls) == 1


@pytest.mark.parametrize("size", [16, 20, 22, 24])
def test_small_digits_have_no_half_lit_pixels(size):
    icons = [pixels(draw_icon(IconState(19, percent, style="number"), size)) for percent in range(101)]
    changing = [set(place) for place in zip(*icons, strict=True) if len(set(place)) > 1]
    assert changing
    assert all(len(shades) == 2 and (255, 255, 255, 255) in shades for shades in changing)


@every_size
def test_one_percent_is_not_drawn_as_empty(size):
    assert draw_icon(IconState(3, 1), size) != draw_icon(IconState(3, 0), size)


@every_size
@every_bar
@pytest.mark.parametrize("cycle", [DARKEST, MIDDLING, PALEST])
@pytest.mark.parametrize(("percent", "style"), [(0, "lamp"), (50, "lamp"), (100, "lamp"), (50, "number")])
def test_every_state_differs_from_every_other_by_shape(size, bar, cycle, percent, style):
    plain = IconState(cycle, percent, style=style)
    states = [plain._replace(percent=None), *(marked(plain, mark) for mark in [None, *MARKS])]
    for first, second in combinations(states, 2):
        assert changed_in_grey(on_bar(first, size, bar), on_bar(second, size, bar)) >= 0.025, (first, second)


@every_style
def test_only_the_most_urgent_mark_is_drawn(style):
    plain = IconState(MIDDLING, 50, style=style)
    for urgent, other in combinations(MARKS, 2):
        assert draw_icon(marked(marked(plain, other), urgent), 22) == draw_icon(marked(plain, urgent), 22)


@every_style
def test_every_state_can_be_drawn_at_every_small_size(style):
    for size, percent, mark in product(range(8, 50), [None, 0, 47, 100], MARKS):
        icon = draw_icon(marked(IconState(3, percent, low=True, style=style), mark), size)
        assert icon.getchannel("A").getbbox()[1::2] == (0, size)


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
    for state in IconState(3, 17, low=True), IconState(3, 62, True, True, style="number", label="62%"):
        assert draw_icon(as_drawn(state, size), size) == draw_icon(state, size)
