"""`tidelamp battery`: the battery now, and recorded logs."""

import argparse
import json
import os
import sys
from collections.abc import Callable, Generator
from contextlib import contextmanager
from pathlib import Path

from ...core.errors import InputError
from ...core.features.battery.forecast import Forecast, Forecaster
from ...core.features.battery.history import UPOWER_FOLDER, find_upower_logs
from ...core.features.catalogue import require_settings
from ...core.folders import Folders
from ...core.store.database import Store
from ...core.text import count_of, one_line
from ...core.times import iso_utc
from . import battery_until
from .output import print_json, tell, warn
from .parser import examples

_LONG_FILE_BYTES = 1_000_000
_FILE_HELP = "CSV with a time and a percent in each row, or a log of UPower, battery-stats or batlog"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = examples(
        "tidelamp battery --json", "tidelamp battery import --upower", "tidelamp battery replay log.csv"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    actions = parser.add_subparsers(dest="action", metavar="[ACTION]")
    battery_until.configure(actions.add_parser("until", help=battery_until.SUMMARY))

    summary = "run a recorded log through the forecaster, storing nothing"
    replay = actions.add_parser("replay", help=summary, description=f"{summary.capitalize()}.")
    replay.epilog = examples("tidelamp battery replay log.csv > forecasts.jsonl")
    replay.add_argument("file", type=Path, metavar="FILE", help=_FILE_HELP)
    replay.add_argument("--all", action="store_true", help="also print the range, the rates and time to full")

    summary = "add a recorded log to the history"
    importer = actions.add_parser("import", help=summary, description=f"{summary.capitalize()}.")
    importer.epilog = examples("tidelamp battery import log.csv", "tidelamp battery import --upower")
    source = importer.add_mutually_exclusive_group(required=True)
    source.add_argument("file", type=Path, metavar="FILE", nargs="?", help=_FILE_HELP)
    source.add_argument("--upower", action="store_true", help="UPower's history of this machine's battery")


def run(options: argparse.Namespace) -> None:
    if options.action == "replay":
        _replay(options.file, in_full=options.all)
        return
    folders = Folders.for_user()
    require_settings(folders.settings_file)
    if options.action == "import":
        _import(folders, _upower_logs() if options.upower else [options.file])
    elif options.action == "until":
        battery_until.run(folders, options)
    else:
        _show(folders, as_json=options.json)


def _show(folders: Folders, *, as_json: bool) -> None:
    from ..service.live import current_report

    report = current_report(folders)
    if as_json:
        print_json(report.data["battery"])
        return
    print("\n".join(report.labels("battery")) or "No battery")
    if any(row.key == "upower" for item in report.menu for row in item.children):
        tell("UPower has this battery's history. To forecast from it: tidelamp battery import --upower")


def _upower_logs() -> list[Path]:
    logs = find_upower_logs()
    if not logs:
        raise InputError(
            f"{UPOWER_FOLDER} has no readable history of this machine's battery as a whole; "
            "name a file instead: tidelamp battery import FILE"
        )
    return logs


def _import(folders: Folders, paths: list[Path]) -> None:
    from ...core.features.battery.logs import import_log
    from ..service.client import ring

    with Store(folders.database) as store:
        if store.notice:
            warn(store.notice)
        for path in paths:
            with _progress_bar(path) as progress:
                added, known, damaged = import_log(store, path, progress)
            counts = (
                f"{count_of(added, 'row')} added, {known:,} already known, {damaged:,} damaged and skipped"
            )
            print(one_line(f"{path.name}: {counts}"))
    ring(folders)


def _replay(path: Path, *, in_full: bool) -> None:
    from ...core.features.battery.logs import read_log

    forecaster = Forecaster()
    damaged = first_damaged_line = 0
    with _progress_bar(path, wanted=not sys.stdout.isatty()) as progress:
        for line, when, sample, _ in read_log(path, progress):
            sys.stdout.write(_json_line(when, forecaster.observe(sample) if sample else Forecast(), in_full))
            if sample is None:
                damaged += 1
                first_damaged_line = first_damaged_line or line
    if damaged:
        warn(f"{count_of(damaged, 'damaged row')} skipped, the first on line {first_damaged_line}")


def _json_line(when: float | None, forecast: Forecast, in_full: bool) -> str:
    figures = forecast._asdict() if in_full else {"minutes_left": forecast.minutes_left}
    return json.dumps({"time": None if when is None else iso_utc(when), **figures}) + "\n"


@contextmanager
def _progress_bar(path: Path, *, wanted: bool = True) -> Generator[Callable[[int, int], object] | None]:
    size = path.stat().st_size if os.path.isfile(path) else 0
    if not wanted or size < _LONG_FILE_BYTES or not sys.stderr.isatty():
        yield None
        return
    from tqdm import tqdm

    with tqdm(desc=one_line(path.name, 30), total=size, unit="B", unit_scale=True, leave=False) as bar:
        yield lambda done, _total: bar.update(done - bar.n)
