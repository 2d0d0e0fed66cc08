"""`tidelamp recap`: what happened in each project."""

import time
from argparse import ArgumentParser, Namespace

from ...core.features.recap import formats
from ...core.folders import Folders
from ..history.recap import current_recap
from .output import print_json, warn
from .parser import examples
from .workspace import chosen_workspace


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--since",
        metavar="WHEN",
        help="monday, 3d, a date… (default: the last day before today with any work)",
    )
    add("--workspace", metavar="DIR", help="only this folder or workspace")
    add(
        "--format",
        choices=("text", "markdown", "json"),
        default="text",
        help="markdown is for pasting into a chat",
    )
    add("--json", dest="format", action="store_const", const="json", help="short for --format json")
    parser.epilog = examples("tidelamp recap", "tidelamp recap --since monday --format markdown")


def run(options: Namespace) -> None:
    folders, now = Folders.for_user(), time.time()
    only = None if options.workspace is None else chosen_workspace(folders, options.workspace)
    recap = current_recap(folders, now, options.since, only)
    for problem in recap.problems:
        warn(problem)
    if options.format == "json":
        print_json(formats.as_json(recap))
    else:
        print((formats.as_markdown if options.format == "markdown" else formats.as_text)(recap, now))
