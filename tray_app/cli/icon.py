"""`tidelamp icon`: draw the tray's icon for a given state."""

import argparse
from collections.abc import Callable

from ...core.engine.icon_state import LAMP, MARKS, STYLES, IconState
from ...core.features.battery.alert_low import LOW_PERCENT
from ...core.features.cycle.chain import CYCLE_COUNT
from ...core.features.felt.atmospheres import ATMOSPHERES, DEFAULT_ATMOSPHERE
from ...core.text import one_line
from ...icons.draw import draw_icon
from .out_file import write_png
from .parser import examples

_SMALLEST, _LARGEST = 8, 2048
_MEANINGS = {
    "critical": "the warning: the battery is critical",
    "confirmed": "the tick: a pulse was just logged",
    "attention": "the dot: something needs you",
    "charging": "the bolt",
    "working": "the spark: an agent is at work",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--cycle", type=_whole(0, CYCLE_COUNT - 1), required=True, metavar="N", help="the colour, 0 to 35")
    add("--percent", type=_level, required=True, metavar="P", help="the level, 0 to 100, or `unknown`")
    add("--size", type=_whole(_SMALLEST, _LARGEST), default=64, metavar="PX", help="default: %(default)s")
    add("--out", required=True, metavar="FILE", help="the PNG file to write, or - for stdout")
    add("--style", type=str.lower, choices=STYLES, default=LAMP, help="a level, or digits")
    marks = parser.add_argument_group("marks", "Of those given, the first in this list is drawn.")
    for name in MARKS:
        marks.add_argument(f"--{name}", action="store_true", help=_MEANINGS[name])
    add("--atmosphere", type=str.lower, choices=ATMOSPHERES, default=DEFAULT_ATMOSPHERE, help="the rim")
    parser.epilog = examples(
        "tidelamp icon --cycle 23 --percent 62 --out lamp.png",
        "tidelamp icon --cycle 3 --percent 5 --critical --size 22 --out low.png",
        "tidelamp icon --cycle 7 --percent 62 --style number --out digits.png",
        "tidelamp icon --cycle 2 --percent unknown --out hollow.png",
    )


def run(options: argparse.Namespace) -> None:
    given = {name: getattr(options, name) for name in ("cycle", "percent", "atmosphere", "style", *MARKS)}
    state = IconState(**given, low=options.percent is not None and options.percent <= LOW_PERCENT.default)
    write_png(options.out, draw_icon(state, options.size))


def _whole(low: int, high: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        return int(_number(text, f"a whole number from {low} to {high}", range(low, high + 1).__contains__))

    return parse


def _level(text: str) -> int | None:
    if text.lower() == "unknown":
        return None
    return round(_number(text.removesuffix("%"), "from 0 to 100, or `unknown`", lambda p: 0 <= p <= 100))


def _number(text: str, wanted: str, is_sound: Callable[[float], bool]) -> float:
    try:
        if is_sound(number := float(text)):
            return number
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"must be {wanted}, not '{one_line(text, 20)}'")
