"""Finds an open menu and its lines of text in a screenshot, whatever toolkit drew them."""

from itertools import groupby
from typing import NamedTuple

import numpy as np


class Shown(NamedTuple):
    box: tuple[int, int, int, int]  # left, top, right, bottom
    points: list[tuple[int, int]]  # where to click each row
    lines: int


def has_drawing(image):
    """Whether there is more than a flat piece of panel."""
    return (abs(np.diff(np.asarray(image.convert("L"), dtype=int), axis=1)) > 40).sum() >= 20


def has_colour(image):
    return (np.ptp(np.asarray(image), axis=2) > 15).sum() >= 20


def menu_box(closed, opened, icon_at):
    """The changed area next to the icon, if there is one."""
    x, y = icon_at
    changed = _changed(closed, opened)
    edge = y + 45 if y < opened.height / 2 else y - 45  # clear of the panel
    columns = _run_near(changed[edge - 5 : edge + 5].any(axis=0), x)
    rows = columns and _run_near(changed[:, slice(*columns)].mean(axis=1) > 0.5, edge)
    return rows and (columns[0], rows[0], columns[1], rows[1])


def submenu_box(closed, opened, parent, index):
    """The changed area beside a row of `parent`, if there is one."""
    left, _, right, _ = parent.box
    y = parent.points[index][1]
    changed = _changed(closed, opened)
    changed[:, left:right] = False
    band = changed[y - 3 : y + 3].any(axis=0)
    columns = _run_near(band, right + 10) or _run_near(band, left - 10)
    rows = columns and _run_near(changed[:, slice(*columns)].mean(axis=1) > 0.5, y)
    return rows and (columns[0], rows[0], columns[1], rows[1])


def rows_in(image, box):
    """Text is what has many sharp edges side by side; borders and separators have few."""
    left, top, right, _ = box
    grey = np.asarray(image.crop(box).convert("L"), dtype=int)[:, 8:-8]
    inked = (abs(np.diff(grey, axis=1)) > 20).sum(axis=1) >= 6
    lines = [(start, end) for start, end in _runs(inked) if end - start >= 5]
    return Shown(box, [((left + right) // 2, top + (start + end) // 2) for start, end in lines], len(lines))


def _changed(before, after):
    return (np.asarray(before) != np.asarray(after)).any(axis=2)


def _runs(flags):
    position = 0
    for flag, group in groupby(flags):
        start, position = position, position + len(list(group))
        if flag:
            yield start, position


def _run_near(flags, position):
    wide = [(start, end) for start, end in _runs(flags) if end - start >= 20]
    return next(((start, end) for start, end in wide if start - 20 <= position < end + 20), None)
