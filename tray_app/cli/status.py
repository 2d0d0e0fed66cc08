"""`tidelamp status`."""

import select
import sys
from argparse import ArgumentParser, Namespace

from ...core.engine.report import Report
from ...core.features.catalogue import require_settings
from ...core.folders import Folders
from ..service.live import current_report, follow_reports
from .output import warn
from .parser import examples
from .status_formats import FORMATS, Format


def configure(parser: ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--format", choices=FORMATS, help="who will read it (default: text)")
    choice.add_argument(
        "--json", dest="format", action="store_const", const="json", help="short for --format json"
    )
    parser.add_argument("--follow", action="store_true", help="keep running, and print each change")
    parser.epilog = examples(
        "tidelamp status", "tidelamp status --format waybar --follow", "tidelamp status --json | jq .battery"
    )


def run(options: Namespace) -> None:
    folders, shape = Folders.for_user(), FORMATS[options.format or "text"]
    if options.follow:
        _follow(folders, shape)
        return
    require_settings(folders.settings_file)
    report = current_report(folders)
    _warn_of_new(report, [])
    print(shape.render(report))


def _follow(folders: Folders, shape: Format) -> None:
    if shape.opening:
        print(shape.opening, flush=True)
    shown, warnings = None, list[str]()
    for report in follow_reports(folders):
        if _reader_has_gone():
            return
        warnings = _warn_of_new(report, warnings)
        if (text := shape.update(report)) != shown:
            print(shown := text, flush=True)


def _reader_has_gone() -> bool:
    """A broken pipe shows only on the next write, and on a quiet machine that can be hours away."""
    if sys.platform != "linux":
        return False
    output = select.poll()
    output.register(sys.stdout, select.POLLERR | select.POLLHUP)
    return bool(output.poll(0))


def _warn_of_new(report: Report, already_told: list[str]) -> list[str]:
    for warning in report.data["warnings"]:
        if warning not in already_told:
            warn(warning)
    return report.data["warnings"]
