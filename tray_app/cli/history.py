"""`tidelamp history`: write the history page and open it."""

import argparse
import sys
import time

from ...core.features.catalogue import require_settings
from ...core.files import PRIVATE, write_atomically
from ...core.folders import Folders, as_others_see, make_private_folder
from ..desktop.opener import open_path
from ..desktop.session import has_display
from ..history.build import build_page
from .out_file import write_out
from .output import print_path, warn
from .parser import examples


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", metavar="FILE", help="only write the page, to FILE or to - for stdout")
    parser.epilog = examples("tidelamp history", "tidelamp history --out history.html")


def run(options: argparse.Namespace) -> None:
    folders = Folders.for_user()
    page, problems = build_page(folders, require_settings(folders.settings_file), int(time.time()))
    for problem in problems:
        warn(problem)
    if options.out is not None:
        write_out(options.out, page, mode=PRIVATE)
        return
    path = make_private_folder(folders.data) / "history.html"
    write_atomically(path, page)
    print_path(as_others_see(path))
    if sys.platform in ("win32", "darwin") or has_display():
        open_path(path)
