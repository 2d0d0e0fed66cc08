"""`tidelamp palette`: the chain of 36 colours, with its breaks and vertices."""

from importlib.util import find_spec

from ...core.features.cycle.chain import breaks, vertices
from ...core.features.cycle.colours import Swatch, colour_table
from ...icons.inks import from_hex
from .command import Command
from .out_file import add_force, write_png
from .output import print_json, wants_colour
from .parser import Parser


def configure(parser: Parser) -> None:
    parser.add_json()
    parser.add_argument("--png", metavar="FILE", help="draw every colour and icon state on one sheet")
    add_force(parser)
    parser.examples("tidelamp palette", "tidelamp palette --png sheet.png")


def run(command: Command) -> None:
    if command.png is not None:
        from ...icons.sheet import draw_sheet

        write_png(command.png, draw_sheet(), "palette", force=command.force)
    if command.json or command.png is None:
        (_print_as_json if command.json else _print_as_table)(_palette())


def _palette() -> list[Swatch]:
    if find_spec("colour") is None:
        return colour_table()  # what it last computed, for the Pythons that it cannot be installed on
    from ...icons.palette import compute_palette

    return compute_palette()


def _print_as_json(swatches: list[Swatch]) -> None:
    print_json(
        {
            "colours": [s | {"oklch": [round(part, 4) for part in s["oklch"]]} for s in swatches],
            "breaks": [
                {"from": cycle, "to": cycle + 1, "distance": round(step, 2)} for cycle, step in breaks()
            ],
            "vertices": [{"cycle": cycle, "score": round(score, 2)} for cycle, score in vertices()],
        }
    )


def _print_as_table(swatches: list[Swatch]) -> None:
    width = len("#RRGGBB") + (3 if wants_colour() else 0)
    print(f"cycle  {'colour':{width}}   {'on icon':{width}}   {'CIE L, C, H':20}   OKLCH")
    for swatch in swatches:
        lch = "{:6.2f} {:6.2f} {:6.2f}".format(*swatch["lch"])
        oklch = "{:.3f} {:.3f} {:5.1f}".format(*swatch["oklch"])
        clipped = " " if swatch["in_gamut"] else "*"
        own, worn = _shown(swatch["hex"]), _shown(swatch["icon_hex"])
        print(f"{swatch['cycle']:5}  {own}{clipped}  {worn}   {lch}   {oklch}")
    print("\n* outside sRGB, so clipped")
    print("Breaks, the longest steps:", ", ".join(f"{c}→{c + 1} {step:.2f}" for c, step in breaks()))
    print("Vertices, far from both neighbours:", ", ".join(f"{c} ({score:.2f})" for c, score in vertices()))


def _shown(colour: str) -> str:
    return "\x1b[48;2;{};{};{}m  \x1b[0m ".format(*from_hex(colour)) + colour if wants_colour() else colour
