"""`tidelamp icon`: draw the tray's icon for a given state."""

from ...core.engine.icon_state import LAMP, MARKS, STYLES, IconState
from ...core.features.battery.alert_low import LOW_PERCENT
from ...core.features.cycle.chain import CYCLE_COUNT
from ...core.features.felt.atmospheres import ATMOSPHERES, DEFAULT_ATMOSPHERE
from ...icons.draw import draw_icon
from .command import Command
from .out_file import add_force, write_png
from .parser import Parser, number_from

_SMALLEST, _LARGEST = 8, 2048
_MEANINGS = {
    "critical": "the warning: the battery is critical",
    "confirmed": "the tick: a pulse was just logged",
    "attention": "the dot: something needs you",
    "charging": "the bolt",
    "working": "the spark: an agent is at work",
}


def configure(parser: Parser) -> None:
    add = parser.add_argument
    cycle, size = number_from(0, CYCLE_COUNT - 1, whole=True), number_from(_SMALLEST, _LARGEST, whole=True)
    add("--cycle", type=cycle, required=True, metavar="N", help="the colour, 0 to 35")
    add("--percent", type=_level, required=True, metavar="P", help="the level, 0 to 100, or `unknown`")
    add("--size", type=size, default=64, metavar="PX", help="default: %(default)s")
    add("--out", required=True, metavar="FILE", help="the PNG file to write, or - for stdout")
    add_force(parser)
    add("--style", type=str.lower, choices=STYLES, default=LAMP, help="a level, or digits")
    marks = parser.add_argument_group("marks", "Of those given, the first in this list is drawn.")
    for name in MARKS:
        marks.add_argument(f"--{name}", action="store_true", help=_MEANINGS[name])
    add("--atmosphere", type=str.lower, choices=ATMOSPHERES, default=DEFAULT_ATMOSPHERE, help="the rim")
    parser.examples(
        "tidelamp icon --cycle 23 --percent 62 --out lamp.png",
        "tidelamp icon --cycle 3 --percent 5 --critical --size 22 --out low.png",
        "tidelamp icon --cycle 7 --percent 62 --style number --out digits.png",
        "tidelamp icon --cycle 2 --percent unknown --out hollow.png",
    )


def run(command: Command) -> None:
    given = {name: getattr(command, name) for name in ("cycle", "percent", "atmosphere", "style", *MARKS)}
    state = IconState(**given, low=command.percent is not None and command.percent <= LOW_PERCENT.default)
    write_png(command.out, draw_icon(state, command.size), "icon", force=command.force)


def _level(text: str) -> int | None:
    return None if text.lower() == "unknown" else round(number_from(0, 100)(text.removesuffix("%")))
