"""`tidelamp autostart`: start at login."""

from ..desktop.autostart.choose import login_item
from .command import Command
from .output import print_json, tell, warn
from .parser import Parser


def configure(parser: Parser) -> None:
    parser.add_argument("verb", nargs="?", choices=("on", "off", "status"), default="status")
    parser.add_json("print the state as JSON")
    parser.examples("tidelamp autostart on", "tidelamp autostart status --json")


def run(command: Command) -> None:
    item = login_item()
    moved_from = item.other_copy() if command.verb == "on" else None
    if command.verb == "on":
        item.turn_on()
    elif command.verb == "off":
        item.turn_off()
    is_on, problem = item.is_on(), item.problem()
    advice = item.advice() if is_on else None
    if command.json:
        about = {
            "location": item.location(),
            "command": item.stored_command(),
            "other_copy": item.other_copy(),
        }
        print_json({"on": is_on, **about, "problem": problem, "advice": advice})
        return
    print("on" if is_on else "off")
    if is_on:
        tell(f"Tidelamp starts at login, from {item.location()}")
    if moved_from:
        tell(f"It now starts this copy, in place of {moved_from}")
    warn(problem or item.other_copy_note())
    if advice:
        tell(advice)
