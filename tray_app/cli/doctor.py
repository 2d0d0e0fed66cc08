"""`tidelamp doctor`."""

from argparse import ArgumentParser, Namespace

from ...core.folders import Folders
from ...core.text import count_of, one_line
from ..service.checkup import Verdict, check_everything
from .output import print_json, wants_colour
from .parser import examples

_ANSI_COLOURS = {Verdict.OK: 32, Verdict.NOTE: 33, Verdict.PROBLEM: 31}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--strict", action="store_true", help="exit with 1 if there is any problem")
    parser.epilog = examples("tidelamp doctor", "tidelamp doctor --strict --json")


def run(options: Namespace) -> int:
    findings = check_everything(Folders.for_user())
    problems = sum(finding.verdict is Verdict.PROBLEM for finding in findings)
    if options.json:
        print_json([finding._asdict() for finding in findings])
    else:
        for subject, verdict, text in findings:
            mark = f"\x1b[{_ANSI_COLOURS[verdict]}m{verdict:8}\x1b[0m" if wants_colour() else f"{verdict:8}"
            print(f"{mark}{subject}: {one_line(text)}")
        print(f"\n{count_of(problems, 'problem') if problems else 'No problems'} found.")
    return int(options.strict and problems > 0)
