"""`tidelamp beliefs`."""

from argparse import ArgumentParser, Namespace

from .looking import look
from .output import print_json
from .parser import examples


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.epilog = examples("tidelamp beliefs", "tidelamp beliefs --json | jq .charge.confidence")


def run(options: Namespace) -> None:
    report = look()
    if options.json:
        print_json(report.data["beliefs"])
    else:
        print(*report.labels("beliefs"), sep="\n")
