"""Implements `tidelamp situation`, which shows what holds now, or replays a file of signals."""

import sys
from argparse import SUPPRESS
from pathlib import Path

from ...core.engine.view import Json
from ...core.formats.text import one_line
from ...core.situation.field import DEFAULT_CPUX_ID, DEFAULT_ID
from ...core.situation.replay import read_signals, write_replay
from ..service.live import current_situation
from .command import Command
from .parser import Parser

_TRUTHS = {"Y": "yes", "N": "no", "UN": "unknown"}


def configure(parser: Parser) -> None:
    parser.add_json()
    replay = parser.add_action(
        "replay", "print, as JSON, the situation that a file of signals builds", _replay
    )
    replay.add_argument("file", type=Path, metavar="FILE", help="JSON Lines, one signal a line")
    replay.add_argument("--id", default=DEFAULT_ID, help="its id (default: %(default)s)")
    replay.add_argument(
        "--cpux", default=DEFAULT_CPUX_ID, metavar="ID", help="its cpuxId (default: %(default)s)"
    )
    replay.add_json(SUPPRESS)
    parser.examples("tidelamp situation", "tidelamp situation replay signals.jsonl --id Field_login")


def run(command: Command) -> None:
    command.settings()
    field = current_situation(command.folders)
    lines = [_in_words(phrase) for phrase in field["fps"].values()]
    nothing = "Nothing is known yet: this machine reports no battery, adapter or input."
    command.answer(field, *lines or [nothing])


def _replay(command: Command) -> None:
    write_replay(sys.stdout, read_signals(command.file), command.id, command.cpux)


def _in_words(phrase: Json) -> str:
    details = f" ({one_line(', '.join(map(str, phrase['response'])), 60)})" if phrase["response"] else ""
    return f"{_TRUTHS[phrase['tv']]:8}{one_line(phrase['phrase'])}{details}"
