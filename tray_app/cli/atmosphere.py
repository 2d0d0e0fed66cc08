"""`tidelamp atmosphere`."""

from argparse import ArgumentParser, Namespace

from ...core.features.felt.atmospheres import ATMOSPHERES, AUTOMATIC
from ...core.folders import Folders
from ..service.live import pick_atmosphere
from .looking import look
from .output import tell
from .parser import examples


def configure(parser: ArgumentParser) -> None:
    looks = ", ".join(ATMOSPHERES)
    parser.add_argument("name", nargs="?", metavar="NAME", help=f"{looks}, or {AUTOMATIC} to follow posture")
    parser.epilog = examples("tidelamp atmosphere", "tidelamp atmosphere ember", "tidelamp atmosphere auto")


def run(options: Namespace) -> None:
    if options.name is not None:
        pick_atmosphere(Folders.for_user(), options.name)
    felt = look().data["felt"]
    print(
        f"{felt['atmosphere']} ({'picked' if felt['picked_atmosphere'] else f'{AUTOMATIC}: follows posture'})"
    )
    if options.name is None:
        tell(f"Pick from: {', '.join((AUTOMATIC, *ATMOSPHERES))}")
