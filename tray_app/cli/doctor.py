"""`tidelamp doctor`."""

from argparse import ArgumentParser, Namespace

from ...core.engine.checks import Verdict
from ...core.folders import Folders
from ...core.text import count_of, one_line
from ..service.checkup import check_everything, try_notifying
from .output import print_json, wants_colour
from .parser import examples

_ANSI_COLOURS = {Verdict.OK: 32, Verdict.NOTE: 33, Verdict.PROBLEM: 31}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--strict", action="store_true", help="exit with 1 if there is any problem")
    parser.add_argument("--notify", action="store_true", help="also send a test notification")
    parser.epilog = examples("tidelamp doctor", "tidelamp doctor --notify", "tidelamp doctor --strict --json")


def run(options: Namespace) -> int:
    folders = Folders.for_user()
    checks = check_everything(folders) + ([try_notifying(folders)] if options.notify else [])
    problems = sum(check.verdict is Verdict.PROBLEM for check in checks)
    if options.json:
        print_json([check._asdict() for check in checks])
    else:
        for subject, verdict, text in checks:
            mark = f"\x1b[{_ANSI_COLOURS[verdict]}m{verdict:8}\x1b[0m" if wants_colour() else f"{verdict:8}"
            print(f"{mark}{subject}: {one_line(text)}")
        print(f"\n{count_of(problems, 'problem') if problems else 'No problems'} found.")
    return int(options.strict and problems > 0)
