"""`tidelamp clock`."""

from argparse import ArgumentParser, Namespace

from ...core.errors import InputError
from ...core.features.cycle.chain import CYCLE_COUNT
from ...core.features.cycle.cycle import Cycle
from ...core.features.cycle.view import cycle_facts
from .looking import look
from .output import print_json
from .parser import examples


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--cycle", type=int, metavar="N", help="the facts of cycle N, from 0 to 35")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.epilog = examples("tidelamp clock", "tidelamp clock --cycle 23 --json")


def run(options: Namespace) -> None:
    if options.cycle is None:
        report = look()
        facts, lines = report.data["clock"], report.labels("cycle")
    elif 0 <= options.cycle < CYCLE_COUNT:
        facts = cycle_facts(Cycle(options.cycle))
        lines = [
            f"Colour {facts['hex']}",
            f"Phase {facts['phase_degrees']:g}°, trit {facts['trit']} ({facts['trit_name']})",
            f"Lasts {facts['duration_minutes']} min on the timer",
        ]
    else:
        raise InputError(
            f"there is no cycle {options.cycle}; give --cycle a number from 0 to {CYCLE_COUNT - 1}"
        )
    if options.json:
        print_json(facts)
    else:
        print(f"Cycle {facts['cycle']} of {CYCLE_COUNT}", *lines, sep="\n")
