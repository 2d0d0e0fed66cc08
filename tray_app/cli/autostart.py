"""`tidelamp autostart`: start at login."""

import argparse

from ..desktop.autostart.choose import login_item
from .output import print_json, tell, warn
from .parser import examples


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("verb", nargs="?", choices=("on", "off", "status"), default="status")
    parser.add_argument("--json", action="store_true", help="print the state as JSON")
    parser.epilog = examples("tidelamp autostart on", "tidelamp autostart status --json")


def run(options: argparse.Namespace) -> None:
    item = login_item()
    moved_from = item.other_copy() if options.verb == "on" else None
    if options.verb == "on":
        item.turn_on()
    elif options.verb == "off":
        item.turn_off()
    is_on, problem = item.is_on(), item.problem()
    advice = item.advice() if is_on else None
    if options.json:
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
    if warning := problem or item.other_copy_note():
        warn(warning)
    if advice:
        tell(advice)
