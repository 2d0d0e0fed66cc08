"""`tidelamp history`: write the history page and open it."""

import time
from pathlib import Path

from ...core.system.files import replacing
from ...core.system.folders import as_others_see, make_private_folder
from ...core.system.session import has_display
from ..desktop.opener import open_path
from ..history.build import build_page
from .command import Command
from .out_file import add_force, write_out
from .output import print_path, warn
from .parser import Parser

_HEAD_BYTES = 1024
_MARKS = (b"<title>Tidelamp history</title>", b"script-src 'sha256-")


def configure(parser: Parser) -> None:
    parser.add_argument("--out", metavar="FILE", help="only write the page, to FILE or to - for stdout")
    add_force(parser)
    parser.examples("tidelamp history", "tidelamp history --out history.html")


def run(command: Command) -> None:
    page, problems = build_page(command.folders, command.settings(), int(time.time()))
    warn(*problems)
    if command.out is not None:
        write_out(command.out, page, "a history page", _is_history_page, force=command.force)
        return
    path = make_private_folder(command.folders.data) / "history.html"
    with replacing(path, as_new=True) as file:
        file.write(page)
    print_path(as_others_see(path))
    if has_display():
        open_path(path)


def _is_history_page(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    return head.lstrip().startswith(b"<!doctype html>") and all(mark in head for mark in _MARKS)
