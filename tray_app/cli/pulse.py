"""`tidelamp pulse`: log a pulse, take the last one back, or put back what is gone."""

import argparse
import time

from ...core.engine.menu import joined
from ...core.errors import InputError
from ...core.features.catalogue import load_settings
from ...core.features.journal.pulses import log_pulse
from ...core.features.workspaces.workspace import Workspace
from ...core.features.workspaces.workspaces import Workspaces
from ...core.folders import Folders
from ...core.times import local_clock
from ..service.client import ring
from .output import print_json, tell, warn
from .parser import examples
from .workspace import add_workspace_option, chosen_workspace


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "note", nargs="*", metavar="NOTE", help="what you were doing, in up to 4,000 characters"
    )
    add_workspace_option(parser)
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--ask", action="store_true", help="ask for the note in a dialog; good as a hot key")
    instead.add_argument("--undo", action="store_true", help="take back the pulse that was logged last")
    instead.add_argument("--redo", action="store_true", help="reverse the latest undo")
    instead.add_argument("--restore", action="store_true", help="put back the pulses that `log --lost` lists")
    parser.add_argument("--json", action="store_true", help="print the pulse as JSON; with --restore, a list")
    parser.epilog = examples(
        "tidelamp pulse",
        'tidelamp pulse "found the leak" --workspace ~/orbit',
        'tidelamp pulse -- "--force was the culprit"',
        "tidelamp pulse --ask",
        "tidelamp pulse --undo",
    )


def run(options: argparse.Namespace) -> int | None:
    if options.undo and options.note:
        raise InputError("--undo takes no note; undo first, then log the pulse again")
    if (options.redo or options.restore) and options.note:
        raise InputError("--redo and --restore take no note; a pulse comes back with the one it had")
    if options.ask and options.note:
        raise InputError("--ask takes no note, since it asks for one; give either")
    folders = Folders.for_user()
    workspace, note = chosen_workspace(folders, options.workspace), " ".join(options.note)
    if options.ask:
        from ...core.features.journal.asking import ask_for_note
        from ..desktop import screen

        if (answer := ask_for_note(screen, Workspaces(folders), workspace)) is None:
            tell("Nothing was logged.")
            return 1
        workspace, note = answer
    if options.undo or options.redo or options.restore:
        _take_or_put_back(folders, workspace, options)
    else:
        _log(folders, workspace, note, as_json=options.json)
    return None


def _log(folders: Folders, workspace: Workspace, note: str, *, as_json: bool) -> None:
    now, (settings, problems) = time.time(), load_settings(folders.settings_file)
    logged = log_pulse(folders, workspace, note, settings, now)
    for warning in (*problems, *logged.warnings):
        warn(warning)
    ring(folders)
    if as_json:
        print_json(logged.pulse.to_json())
    else:
        words = joined(local_clock(now, now), logged.reading_now_in_words(), logged.pulse.note)
        tell(f"{'Kept for' if logged.waiting else 'Logged in'} {workspace.name}: {words}")


def _take_or_put_back(folders: Folders, workspace: Workspace, options: argparse.Namespace) -> None:
    from ...core.features.journal.losses import restore_pulses
    from ...core.features.journal.undo import redo_pulse, undo_last_pulse

    now = time.time()
    if options.undo:
        pulses, done = [undo_last_pulse(folders, workspace, now)], "Took back from"
    elif options.restore:
        pulses, done = [copy.pulse for copy in restore_pulses(folders, workspace, now)], "Put back in"
    else:
        pulse, is_waiting = redo_pulse(folders, workspace, now)
        pulses, done = [pulse], "Kept for" if is_waiting else "Put back in"
        if is_waiting:
            warn("the pulse is kept, and lands when the journal can be written")
    ring(folders)
    if options.json:
        print_json([pulse.to_json() for pulse in pulses] if options.restore else pulses[0].to_json())
        return
    for pulse in pulses:
        words = joined(local_clock(pulse.time, now), pulse.reading_in_words(), pulse.note)
        tell(f"{done} {workspace.name}: {words}")
    if not pulses:
        tell(f"No pulse of {workspace.name} is lost.")
