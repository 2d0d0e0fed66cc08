"""`tidelamp pulse`: log a pulse, or take the last one back."""

import argparse
import time

from ...core.coherence.entries import Pulse
from ...core.coherence.pulses import log_pulse, undo_last_pulse
from ...core.errors import InputError
from ...core.folders import Folders
from ...core.store.settings_file import load_settings
from ...core.times import local_clock
from ..control import ring
from .output import print_json, tell, warn
from .parser import examples
from .workspace import add_workspace_option, chosen_workspace


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "note", nargs="*", metavar="NOTE", help="what you were doing, in up to 4,000 characters"
    )
    add_workspace_option(parser)
    parser.add_argument("--undo", action="store_true", help="take the newest pulse back")
    parser.add_argument("--json", action="store_true", help="print the pulse as JSON")
    parser.epilog = examples(
        "tidelamp pulse",
        'tidelamp pulse "found the leak" --workspace ~/orbit',
        'tidelamp pulse -- "--force was the culprit"',
        "tidelamp pulse --undo",
    )


def run(options: argparse.Namespace) -> None:
    if options.undo and options.note:
        raise InputError("--undo takes no note; undo first, then log the pulse again")
    folders, now = Folders.for_user(), time.time()
    workspace = chosen_workspace(folders, options.workspace)
    if options.undo:
        pulse, done = undo_last_pulse(folders, workspace, now), "Took back from"
    else:
        settings, problems = load_settings(folders.settings_file)
        logged = log_pulse(folders, workspace, " ".join(options.note), settings, now)
        pulse, done = logged.pulse, "Kept for" if logged.waiting else "Logged in"
        for warning in (*problems, *logged.warnings):
            warn(warning)
    ring(folders)
    if options.json:
        print_json(pulse.to_json())
    else:
        tell(f"{done} {workspace.name}: {_in_words(pulse, now)}")


def _in_words(pulse: Pulse, now: float) -> str:
    return " · ".join(filter(None, (local_clock(pulse.time, now), pulse.reading_in_words(), pulse.note)))
