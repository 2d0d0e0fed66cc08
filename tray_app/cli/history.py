"""`tidelamp history`: write the history page and open it."""

import time

from ...core.files import PRIVATE, write_atomically
from ...core.folders import as_others_see, make_private_folder
from ...core.session import has_display
from ..desktop.opener import open_path
from ..history.build import build_page
from .command import Command
from .out_file import write_out
from .output import print_path, warn
from .parser import Parser


def configure(parser: Parser) -> None:
    parser.add_argument("--out", metavar="FILE", help="only write the page, to FILE or to - for stdout")
    parser.examples("tidelamp history", "tidelamp history --out history.html")


def run(command: Command) -> None:
    page, problems = build_page(command.folders, command.settings(), int(time.time()))
    warn(*problems)
    if command.out is not None:
        write_out(command.out, page, mode=PRIVATE)
        return
    path = make_private_folder(command.folders.data) / "history.html"
    write_atomically(path, page)
    print_path(as_others_see(path))
    if has_display():
        open_path(path)
