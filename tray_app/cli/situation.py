"""`tidelamp situation`."""

import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from pathlib import Path

from ...core.features.catalogue import require_settings
from ...core.folders import Folders
from ...core.situation.field import DEFAULT_CPUX_ID, DEFAULT_ID
from ...core.situation.replay import read_signals, write_replay
from ...core.text import one_line
from ..service.live import current_situation
from .output import print_json
from .parser import examples

_TRUTHS = {"Y": "yes", "N": "no", "UN": "unknown"}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    replay = actions.add_parser("replay", help="print, as JSON, the situation that a file of signals builds")
    replay.add_argument("file", type=Path, metavar="FILE", help="JSON Lines, one signal a line")
    replay.add_argument("--id", default=DEFAULT_ID, help="its id (default: %(default)s)")
    replay.add_argument(
        "--cpux", default=DEFAULT_CPUX_ID, metavar="ID", help="its cpuxId (default: %(default)s)"
    )
    replay.add_argument("--json", action="store_true", help=SUPPRESS)
    parser.epilog = examples("tidelamp situation", "tidelamp situation replay signals.jsonl --id Field_login")


def run(options: Namespace) -> None:
    if options.action == "replay":
        write_replay(sys.stdout, read_signals(options.file), options.id, options.cpux)
        return
    folders = Folders.for_user()
    require_settings(folders.settings_file)
    field = current_situation(folders)
    if options.json:
        print_json(field)
        return
    for name, phrase in field["fps"].items():
        details = f" ({one_line(', '.join(map(str, phrase['response'])), 60)})" if phrase["response"] else ""
        print(f"{_TRUTHS[phrase['tv']]:8}{one_line(name)}{details}")
    if not field["fps"]:
        print("Nothing is known yet: this machine reports no battery, adapter or input.")
