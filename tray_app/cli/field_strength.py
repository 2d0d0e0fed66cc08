"""Runs `field-strength`, the stand-alone sampler. Each run is a deliberate sample, from a fresh scan."""

import sys
import time

from ...core.errors import InputError
from ...core.features.catalogue import current_settings
from ...core.features.journal.entries import clean_note
from ...core.features.journal.last_sample import save_sample
from ...core.features.journal.pulse_queue import PulseQueue
from ...core.features.journal.pulses import flush_queue, log_pulse
from ...core.features.journal.reader import take_reading
from ...core.features.journal.reading import Reading
from ...core.features.workspaces.registry import Workspaces
from ...core.features.workspaces.scan import Scan, save_scan, scan_workspace
from ...core.features.workspaces.workspace import Workspace
from ...core.version import VERSION
from .command import Command
from .output import print_json, warn
from .parser import Parser

_SECONDS_BEFORE_PROGRESS = 1


def run_field_strength(arguments: list[str]) -> int:
    command = _parser().parse_args(arguments, Command())
    if command.note is not None and not command.fossil:
        raise InputError("a note belongs to a pulse; add --fossil to log one")
    note = clean_note(command.note)
    workspaces = Workspaces(command.folders)
    workspace = workspaces.exactly_at(command.workspace)
    warn(workspaces.problem)
    reading, warnings = _log(command, workspace, note) if command.fossil else _sample(command, workspace)
    command.notify_tray()
    warn(*warnings)
    if not command.quiet:
        print_json(reading.to_json() if reading else None)
    return 0


def _parser() -> Parser:
    parser = Parser(
        prog="field-strength",
        description="Scan a folder and print how alive it is, as JSON. The sample counts towards recency.",
    )
    parser.examples("field-strength", 'field-strength --fossil --note "shipped the parser" --quiet')
    add = parser.add_argument
    add("--fossil", action="store_true", help="also log a pulse")
    add("--note", metavar="TEXT", help="the pulse's note")
    add("--quiet", action="store_true", help="print nothing but warnings")
    add("--workspace", metavar="DIR", default=".", help="the folder (default: the current one)")
    add("--version", action="version", version=f"field-strength {VERSION}")
    return parser


def _sample(command: Command, workspace: Workspace) -> tuple[Reading, list[str]]:
    """Scan the folder and save a sample. Return the reading and any warnings."""
    folders, settings = command.folders, command.settings()
    if not workspace.is_available():
        raise InputError(f"{workspace.why_unavailable()}; bring it back, or name another folder")
    flush_queue(folders)
    scan, now = _fresh_scan(command, workspace), time.time()
    waiting = [pulse.as_pulse() for pulse in PulseQueue(folders).waiting(workspace)]
    reading, problems = take_reading(workspace, now, waiting, scan.energy_at(now), settings)
    return reading, [*problems, *scan.problems(workspace), *save_sample(workspace, reading, settings)]


def _log(command: Command, workspace: Workspace, note: str) -> tuple[Reading | None, list[str]]:
    """Scan the folder and log a pulse, even with a mistake in the settings or a missing folder."""
    settings, problems = current_settings(command.folders)
    scan = _fresh_scan(command, workspace) if workspace.is_available() else None
    logged = log_pulse(command.folders, workspace, note, settings, time.time(), scan)
    return logged.reading, [*problems, *logged.warnings]


def _fresh_scan(command: Command, workspace: Workspace) -> Scan:
    """Scan the folder, with a progress bar on a terminal, and save the result for other commands."""
    folders, now = command.folders, time.time()
    if command.quiet or not sys.stderr.isatty():
        scan = scan_workspace(folders, workspace, now)
    else:
        from tqdm import tqdm  # it is slow to load

        delay = _SECONDS_BEFORE_PROGRESS
        with tqdm(desc="Scanning", unit=" files", unit_scale=True, delay=delay, leave=False) as bar:
            scan = scan_workspace(folders, workspace, now, on_batch=lambda each: bar.update(len(each.names)))
    save_scan(folders, workspace, scan)
    return scan
