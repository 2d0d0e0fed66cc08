"""`tidelamp why`."""

import time
from argparse import ArgumentParser, Namespace

from ...core.beliefs.notable import NOTABLE
from ...core.engine.chronology import ACTED, FAILED, WITHHELD, ChronologyEntry, read_chronology
from ...core.errors import InputError
from ...core.features.power.cut_short import with_unrecorded_ends
from ...core.folders import Folders
from ...core.store.database import Store
from ...core.text import count_of, one_line
from ...core.times import iso_utc, local_clock
from ..service.client import ask
from .output import print_json, warn
from .parser import examples

_LOOK_BACK = 5000


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--limit", type=int, default=10, metavar="N", help="how many (default: %(default)s)")
    parser.add_argument("--all", action="store_true", help="also list notable events that led to nothing")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.epilog = examples("tidelamp why", "tidelamp why --all --limit 50")


def run(options: Namespace) -> None:
    if not 1 <= options.limit <= _LOOK_BACK:
        raise InputError(f"--limit takes a number from 1 to {_LOOK_BACK}, not {options.limit}")
    folders = Folders.for_user()
    now, status = time.time(), ask(folders, {"do": "status"})
    held = [hold["name"] for hold in status["data"].get("holds", ())] if status else []
    ask(folders, {"do": "flush"})
    with Store(folders.database) as store:
        if store.notice:
            warn(store.notice)
        kinds = (ACTED, WITHHELD, FAILED, *([NOTABLE] if options.all else []))
        entries = read_chronology(store, kinds, options.limit if options.json else _LOOK_BACK)
    entries = list(with_unrecorded_ends(entries, held, now))
    if options.json:
        print_json([entry._asdict() | {"time": iso_utc(entry.time)} for entry in reversed(entries)])
        return
    paragraphs = [_paragraph(alike, now) for alike in reversed(_grouped(entries)[: options.limit])]
    print("\n\n".join(paragraphs) or "Tidelamp has not yet done or withheld anything.")


def _grouped(entries: list[ChronologyEntry]) -> list[list[ChronologyEntry]]:
    """What was withheld again and again for one reason must not crowd out the rest."""
    groups: dict[object, list[ChronologyEntry]] = {}
    for index, entry in enumerate(entries):
        key = (entry.name, entry.causes[:1]) if entry.kind == WITHHELD else index
        groups.setdefault(key, []).append(entry)
    return list(groups.values())


def _paragraph(alike: list[ChronologyEntry], now: float) -> str:
    latest = alike[0]
    before = f" (and {count_of(len(alike) - 1, 'time')} before)" if len(alike) > 1 else ""
    causes = "".join(f"\n  {one_line(cause)}" for cause in latest.causes)
    return f"{local_clock(latest.time, now)}  {one_line(latest.text)}{before}{causes}"
