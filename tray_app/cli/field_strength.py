"""Runs `field-strength`, the stand-alone sampler. Each run is a deliberate sample, from a fresh scan."""

import time

from ...core.errors import InputError
from ...core.features.catalogue import current_settings
from ...core.features.journal.entries import clean_note
from ...core.features.journal.pulse_queue import waiting_for
from ...core.features.journal.pulses import flush_queue, log_pulse
from ...core.features.journal.reading import Reading
from ...core.features.journal.records import save_sample, take_reading
from ...core.features.workspaces.registry import Workspaces
from ...core.features.workspaces.scan import Scan, save_scan, scan_workspace
from ...core.features.workspaces.workspace import Workspace
from ...core.version import VERSION
from .command import Command, Parser, print_json, warn


def run_field_strength(arguments: list[str]) -> int:
    command = _parser().parse_args(arguments, Command())
    if command.note is not None and not command.fossil:
        raise InputError("a note belongs to a pulse; add --fossil to log one")
    folders, note = command.folders, clean_note(command.note)
    workspaces = Workspaces(folders)
    workspace = workspaces.exactly_at(command.workspace)
    warn(workspaces.problem)
    scan = scan_workspace(workspace, time.time()) if workspace.is_available() else None
    if scan:
        save_scan(workspace, scan)  # other commands then need none
    if command.fossil:  # neither a mistake in the settings nor a missing folder may cost the pulse
        settings, problems = current_settings(folders)
        logged = log_pulse(workspace, note, settings, time.time(), scan)
        reading, warnings = logged.reading, [*problems, *logged.warnings]
    elif scan:
        reading, warnings = _sample(command, workspace, scan)
    else:
        raise InputError(f"{workspace.why_unavailable()}; bring it back, or name another folder")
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


def _sample(command: Command, workspace: Workspace, scan: Scan) -> tuple[Reading, list[str]]:
    """Take a reading and save it as a sample. Return it with any warnings."""
    folders, settings, now = command.folders, command.settings(), time.time()
    flush_queue(folders)
    waiting = [pulse.as_pulse() for pulse in waiting_for(workspace)]
    reading, problems = take_reading(workspace, now, waiting, scan.energy_at(now), settings)
    return reading, [*problems, *scan.problems(workspace), *save_sample(workspace, reading, settings)]
