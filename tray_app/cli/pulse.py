"""`tidelamp pulse`: log a pulse, take the last one back, or put back what is gone."""

import time

from ...core.engine.menu import joined
from ...core.errors import InputError
from ...core.features.catalogue import current_settings
from ...core.features.journal.pulses import log_pulse
from ...core.features.workspaces.workspace import Workspace
from ...core.features.workspaces.workspaces import Workspaces
from ...core.formats.times import local_clock
from .command import Command
from .output import print_json, tell, warn
from .parser import Parser
from .workspace import add_workspace_option, chosen_workspace


def configure(parser: Parser) -> None:
    parser.add_argument(
        "note", nargs="*", metavar="NOTE", help="what you were doing, in up to 4,000 characters"
    )
    add_workspace_option(parser)
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--ask", action="store_true", help="ask for the note in a dialog; good as a hot key")
    instead.add_argument("--undo", action="store_true", help="take back the pulse that was logged last")
    instead.add_argument("--redo", action="store_true", help="reverse the latest undo")
    instead.add_argument("--restore", action="store_true", help="put back the pulses that `log --lost` lists")
    parser.add_json("print the pulse as JSON; with --restore, a list")
    parser.examples(
        "tidelamp pulse",
        'tidelamp pulse "found the leak" --workspace ~/orbit',
        'tidelamp pulse -- "--force was the culprit"',
        "tidelamp pulse --ask",
        "tidelamp pulse --undo",
    )


def run(command: Command) -> int | None:
    if command.undo and command.note:
        raise InputError("--undo takes no note; undo first, then log the pulse again")
    if (command.redo or command.restore) and command.note:
        raise InputError("--redo and --restore take no note; a pulse comes back with the one it had")
    if command.ask and command.note:
        raise InputError("--ask takes no note, since it asks for one; give either")
    workspace, note = chosen_workspace(command.folders, command.workspace), " ".join(command.note)
    if command.ask:
        from ...core.features.journal.asking import ask_for_note
        from ..desktop import screen

        if (answer := ask_for_note(screen, Workspaces(command.folders), workspace)) is None:
            tell("Nothing was logged.")
            return 1
        workspace, note = answer
    if command.undo or command.redo or command.restore:
        _take_or_put_back(command, workspace)
    else:
        _log(command, workspace, note)
    command.notify_tray()
    return None


def _log(command: Command, workspace: Workspace, note: str) -> None:
    now, (settings, problems) = time.time(), current_settings(command.folders)
    is_first = not workspace.is_added and not workspace.has_journal()
    logged = log_pulse(command.folders, workspace, note, settings, now)
    warn(*problems, *logged.warnings)
    if command.json:
        print_json(logged.pulse.to_json())
    else:
        words = joined(local_clock(now, now), logged.reading_now_in_words(), logged.pulse.note)
        tell(f"{'Kept for' if logged.waiting else 'Logged in'} {workspace.name}: {words}")
        if is_first and not logged.waiting:
            tell(f"Its journal is {workspace.journal}")


def _take_or_put_back(command: Command, workspace: Workspace) -> None:
    from ...core.features.journal.losses import restore_pulses
    from ...core.features.journal.undo import redo_pulse, undo_last_pulse

    folders, now = command.folders, time.time()
    if command.undo:
        pulses, done = [undo_last_pulse(folders, workspace, now)], "Took back from"
    elif command.restore:
        pulses, done = [copy.pulse for copy in restore_pulses(folders, workspace, now)], "Put back in"
    else:
        pulse, is_waiting = redo_pulse(folders, workspace, now)
        pulses, done = [pulse], "Kept for" if is_waiting else "Put back in"
        if is_waiting:
            warn("the pulse is kept, and lands when the journal can be written")
    if command.json:
        print_json([pulse.to_json() for pulse in pulses] if command.restore else pulses[0].to_json())
        return
    for pulse in pulses:
        words = joined(local_clock(pulse.time, now), pulse.reading_in_words(), pulse.note)
        tell(f"{done} {workspace.name}: {words}")
    if not pulses:
        tell(f"No pulse of {workspace.name} is lost.")
