"""`tidelamp doctor` prints the result of each check."""

from ...core.engine.checks import Verdict
from ...core.formats.text import count_of, one_line
from ..service.checkup import check_everything, try_notifying
from .command import Command
from .output import paint
from .parser import Parser

_COLOURS = {Verdict.OK: 32, Verdict.NOTE: 33, Verdict.PROBLEM: 31}


def configure(parser: Parser) -> None:
    parser.add_json()
    parser.add_argument("--strict", action="store_true", help="exit with 1 if there is any problem")
    parser.add_argument("--notify", action="store_true", help="also send a test notification")
    parser.examples("tidelamp doctor", "tidelamp doctor --notify", "tidelamp doctor --strict --json")


def run(command: Command) -> int:
    checks = check_everything(command.folders) + ([try_notifying(command.folders)] if command.notify else [])
    problems = sum(check.verdict is Verdict.PROBLEM for check in checks)
    lines = (f"{paint(f'{c.verdict:8}', _COLOURS[c.verdict])}{c.subject}: {one_line(c.text)}" for c in checks)
    total = f"\n{count_of(problems, 'problem') if problems else 'No problems'} found."
    command.answer([check._asdict() for check in checks], *lines, total)
    return int(command.strict and problems > 0)
