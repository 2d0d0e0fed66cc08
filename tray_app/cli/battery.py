"""Implements `tidelamp battery`, which shows the battery now, and imports or replays recorded logs."""

import json
import os
import sys
import time
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

from ...core.errors import InputError
from ...core.features.battery.forecast.forecaster import Forecast, Forecaster
from ...core.features.battery.history import UPOWER_FOLDER, find_upower_logs
from ...core.features.battery.logs.rows import Progress, import_log, read_log
from ...core.formats.text import count_of, one_line
from ...core.formats.times import iso_utc
from .awake import add_battery_until
from .command import Command
from .output import tell, warn
from .parser import Parser

_LONG_FILE_BYTES = 1_000_000
_FILE_HELP = "CSV with a time and a percent in each row, or a log of UPower, battery-stats or batlog"


def configure(parser: Parser) -> None:
    parser.examples(
        "tidelamp battery --json", "tidelamp battery import --upower", "tidelamp battery replay log.csv"
    )
    parser.add_json()
    add_battery_until(parser)

    replay = parser.add_action(
        "replay", "run a recorded log through the forecaster, storing nothing", _replay
    )
    replay.examples("tidelamp battery replay log.csv > forecasts.jsonl")
    replay.add_argument("file", type=Path, metavar="FILE", help=_FILE_HELP)
    replay.add_argument("--all", action="store_true", help="also print the range, the rates and time to full")

    importer = parser.add_action("import", "add a recorded log to the history", _import)
    importer.examples("tidelamp battery import log.csv", "tidelamp battery import --upower")
    source = importer.add_mutually_exclusive_group(required=True)
    source.add_argument("file", type=Path, metavar="FILE", nargs="?", help=_FILE_HELP)
    source.add_argument("--upower", action="store_true", help="UPower's history of this machine's battery")


def run(command: Command) -> None:
    report = command.report()
    command.answer(report.data["battery"], *report.labels("battery") or ["No battery"])
    if not command.json and any(row.key == "upower" for item in report.menu for row in item.children):
        tell("UPower has this battery's history. To forecast from it: tidelamp battery import --upower")


def _import(command: Command) -> None:
    command.settings()
    paths = find_upower_logs() if command.upower else [command.file]
    if not paths:
        raise InputError(
            f"{UPOWER_FOLDER} has no readable history of this machine's battery as a whole; "
            "name a file instead: tidelamp battery import FILE"
        )
    with command.store() as store:
        for path in paths:
            with _progress_bar(path) as progress:
                added, known, damaged = import_log(store, path, time.time(), progress)
            others = f"{known:,} already known, {damaged:,} damaged and skipped"
            print(one_line(f"{path.name}: {count_of(added, 'row')} added, {others}"))
    command.notify_tray()


def _replay(command: Command) -> None:
    forecaster, in_full = Forecaster(), command.all
    damaged = first_damaged_line = 0
    with _progress_bar(command.file, wanted=not sys.stdout.isatty()) as progress:
        for row in read_log(command.file, progress):
            forecast = forecaster.observe(row.sample) if row.sample else Forecast()
            figures = forecast._asdict() if in_full else {"minutes_left": forecast.minutes_left}
            print(json.dumps({"time": None if row.time is None else iso_utc(row.time), **figures}))
            if row.sample is None:
                damaged += 1
                first_damaged_line = first_damaged_line or row.line
    if damaged:
        warn(f"{count_of(damaged, 'damaged row')} skipped, the first on line {first_damaged_line}")


@contextmanager
def _progress_bar(path: Path, *, wanted: bool = True) -> Generator[Progress | None]:
    """Show a bar on a terminal while a long file is read, and yield the function that moves it."""
    size = path.stat().st_size if os.path.isfile(path) else 0
    if not wanted or size < _LONG_FILE_BYTES or not sys.stderr.isatty():
        yield None
        return
    from tqdm import tqdm  # slow to import, and `tidelamp battery` is run far more often than an import

    with tqdm(desc=one_line(path.name, 30), total=size, unit="B", unit_scale=True, leave=False) as bar:
        yield lambda done: bar.update(done - bar.n)
