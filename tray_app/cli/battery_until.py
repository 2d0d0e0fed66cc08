"""`tidelamp battery until`."""

import time
from argparse import SUPPRESS
from datetime import datetime

from ...core.features.power.reach import (
    UNTIL_KEY,
    Reach,
    draw_in_words,
    judge_reach,
    parse_until,
    verdict_in_words,
)
from .command import Command
from .output import print_json, tell
from .parser import Parser


def add_to(battery: Parser) -> None:
    parser = battery.add_action("until", "say whether the battery lasts until a time, and watch that", run)
    parser.add_argument(
        "when", nargs="*", metavar="WHEN", help="17:00, 5pm or 2h; off stops watching; nothing asks again"
    )
    parser.add_json(default=SUPPRESS)
    parser.examples(
        "tidelamp battery until 17:00", "tidelamp battery until 2h --json", "tidelamp battery until off"
    )


def run(command: Command) -> None:
    text, now = " ".join(command.when), time.time()
    is_off = text.strip().lower() == "off"
    until = parse_until(text, now) if command.when and not is_off else None
    status = command.report().data
    battery = status["battery"]
    if not command.when:
        needed = status["power"]["needed"]["until"] if "power" in status else None
        until = datetime.fromisoformat(needed).timestamp() if needed else None
    elif is_off or battery["present"] is not False:
        with command.store() as store:
            store.save_state(UNTIL_KEY, until)
        command.notify_tray()
        if until and not status["running"]:
            tell("The tray is not running; it will watch this once you start it: tidelamp")
        elif until and "power" not in status:
            tell("The running tray is too old to watch this; restart it")
    elif command.json:
        tell("This machine has no battery, so there is nothing to watch.")
    if command.json:
        print_json((judge_reach(battery, until, now) if until else Reach()).as_json())
    elif until:
        lines = (verdict_in_words(battery, until, now), draw_in_words(battery, until, now))
        print(*(f"{line}." for line in lines if line))
    else:
        print("No time is being watched.")
