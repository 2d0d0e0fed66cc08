"""`tidelamp battery until`."""

import time
from argparse import SUPPRESS, ArgumentParser, Namespace
from datetime import datetime

from ...core.features.power.reach import (
    UNTIL_KEY,
    Reach,
    draw_in_words,
    judge_reach,
    parse_until,
    verdict_in_words,
)
from ...core.folders import Folders
from ...core.store.database import Store
from .output import print_json, tell, warn
from .parser import examples

SUMMARY = "say whether the battery lasts until a time, and watch that"


def configure(parser: ArgumentParser) -> None:
    parser.description = f"{SUMMARY.capitalize()}."
    parser.add_argument(
        "when", nargs="*", metavar="WHEN", help="17:00, 5pm or 2h; off stops watching; nothing asks again"
    )
    parser.add_argument("--json", action="store_true", default=SUPPRESS, help="print JSON")
    parser.epilog = examples(
        "tidelamp battery until 17:00", "tidelamp battery until 2h --json", "tidelamp battery until off"
    )


def run(folders: Folders, options: Namespace) -> None:
    from ..service.live import current_report

    text, now = " ".join(options.when), time.time()
    is_off = text.strip().lower() == "off"
    until = parse_until(text, now) if options.when and not is_off else None
    status = current_report(folders).data
    battery = status["battery"]
    if not options.when:
        needed = status["power"]["needed"]["until"] if "power" in status else None
        until = datetime.fromisoformat(needed).timestamp() if needed else None
    elif is_off or battery["present"] is not False:
        _keep(folders, until)
        if until and not status["running"]:
            tell("The tray is not running; it will watch this once you start it: tidelamp")
        elif until and "power" not in status:
            tell("The running tray is too old to watch this; restart it")
    elif options.json:
        tell("This machine has no battery, so there is nothing to watch.")
    if options.json:
        print_json((judge_reach(battery, until, now) if until else Reach()).as_json())
    elif until:
        lines = (verdict_in_words(battery, until, now), draw_in_words(battery, until, now))
        print(*(f"{line}." for line in lines if line))
    else:
        print("No time is being watched.")


def _keep(folders: Folders, until: float | None) -> None:
    from ..service.client import ring

    with Store(folders.database) as store:
        if store.notice:
            warn(store.notice)
        store.save_state(UNTIL_KEY, until)
    ring(folders)
