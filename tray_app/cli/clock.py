"""`tidelamp clock`."""

from ...core.features.cycle.chain import CYCLE_COUNT
from ...core.features.cycle.cycle import Cycle
from ...core.features.cycle.view import cycle_facts
from .command import Command
from .parser import Parser, number_from


def configure(parser: Parser) -> None:
    cycle = number_from(0, CYCLE_COUNT - 1, whole=True)
    parser.add_argument("--cycle", type=cycle, metavar="N", help="the facts of cycle N, from 0 to 35")
    parser.add_json()
    parser.examples("tidelamp clock", "tidelamp clock --cycle 23 --json")


def run(command: Command) -> None:
    if command.cycle is None:
        report = command.look()
        facts, lines = report.data["clock"], report.labels("cycle")
    else:
        facts = cycle_facts(Cycle(command.cycle))
        lines = [
            f"Colour {facts['hex']}",
            f"Phase {facts['phase_degrees']:g}°, trit {facts['trit']} ({facts['trit_name']})",
            f"Lasts {facts['duration_minutes']} min on the timer",
        ]
    command.answer(facts, f"Cycle {facts['cycle']} of {CYCLE_COUNT}", *lines)
