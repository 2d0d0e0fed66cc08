"""`tidelamp atmosphere`."""

from ...core.features.felt.atmospheres import ATMOSPHERES, AUTOMATIC
from ..service.live import pick_atmosphere
from .command import Command
from .output import tell
from .parser import Parser


def configure(parser: Parser) -> None:
    looks = ", ".join(ATMOSPHERES)
    parser.add_argument("name", nargs="?", metavar="NAME", help=f"{looks}, or {AUTOMATIC} to follow posture")
    parser.examples("tidelamp atmosphere", "tidelamp atmosphere ember", "tidelamp atmosphere auto")


def run(command: Command) -> None:
    if command.name is not None:
        pick_atmosphere(command.folders, command.name)
    felt = command.look().data["felt"]
    print(
        f"{felt['atmosphere']} ({'picked' if felt['picked_atmosphere'] else f'{AUTOMATIC}: follows posture'})"
    )
    if command.name is None:
        tell(f"Pick from: {', '.join((AUTOMATIC, *ATMOSPHERES))}")
