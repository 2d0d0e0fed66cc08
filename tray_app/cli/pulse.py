"""Runs `tidelamp pulse`, which logs, undoes and restores pulses, and `tidelamp log`, which lists them."""

import json
import sys
import time
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from heapq import merge

from ...core.engine.view import joined
from ...core.errors import InputError, TidelampError, describe
from ...core.features.catalogue import current_settings
from ...core.features.journal import recovery
from ...core.features.journal.entries import Pulse
from ...core.features.journal.listing import describer, find_pulses
from ...core.features.journal.pulses import ask_for_note, log_pulse
from ...core.features.workspaces.registry import Workspaces
from ...core.features.workspaces.workspace import Keeping, Workspace
from ...core.formats.times import local_clock
from ...core.formats.typed_times import Direction, parse_time
from ..desktop import screen
from .command import Command, Parser, print_json, tell, warn
from .workspace import add_workspace_option, chosen_workspace

_Line = tuple[Pulse, Workspace]


def configure_pulse(parser: Parser) -> None:
    add = parser.add_argument
    add("note", nargs="*", metavar="NOTE", help="what you were doing, in up to 4,000 characters")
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


def run_pulse(command: Command) -> int | None:
    if command.note and (command.undo or command.redo or command.restore or command.ask):
        raise InputError("that option takes no note; give either the option or a note")
    workspace, note = chosen_workspace(command.folders, command.workspace), " ".join(command.note)
    if command.ask:
        if (answer := ask_for_note(screen, workspace)) is None:
            tell("Nothing was logged.")
            return 1
        workspace, note = answer
    if command.undo or command.redo or command.restore:
        _take_or_put_back(command, workspace)
    else:
        _log_new(command, workspace, note)
    command.notify_tray()
    return None


def _log_new(command: Command, workspace: Workspace, note: str) -> None:
    now, (settings, problems) = time.time(), current_settings(command.folders)
    is_first = not workspace.is_added and not workspace.has_journal()
    logged = log_pulse(workspace, note, settings, now)
    warn(*problems, *logged.warnings)
    if command.json:
        print_json(logged.pulse.to_json())
    else:
        words = joined(local_clock(now, now), logged.reading_now_in_words(), logged.pulse.note)
        tell(f"{'Kept for' if logged.waiting else 'Logged in'} {workspace.in_words}: {words}")
        if is_first and not logged.waiting:
            tell(f"Its journal is {workspace.journal}")


def _take_or_put_back(command: Command, workspace: Workspace) -> None:
    now = time.time()
    if command.undo:
        pulses, done = [recovery.undo_last_pulse(workspace, now)], "Took back from"
    elif command.restore:
        pulses, done = ([copy.pulse for copy in recovery.restore_pulses(workspace, now)], "Put back in")
    else:
        pulse, is_waiting = recovery.redo_pulse(workspace, now)
        pulses, done = [pulse], "Kept for" if is_waiting else "Put back in"
    if command.json:
        print_json([pulse.to_json() for pulse in pulses] if command.restore else pulses[0].to_json())
        return
    for pulse in pulses:
        words = joined(local_clock(pulse.time, now), pulse.note)
        tell(f"{done} {workspace.in_words}: {words}")
    if not pulses:
        tell(f"No pulse of {workspace.in_words} is lost.")


def configure_log(parser: Parser) -> None:
    add_workspace_option(parser)
    add = parser.add_argument
    add("--all", action="store_true", help="every project's, in one list")
    forms = "today, yesterday, monday, '2 hours ago', 3d, a date or a time (local)"
    add("--since", metavar="WHEN", help=forms)
    add("--grep", metavar="TEXT", default="", help="only notes with this text, in any case")
    add("--lost", action="store_true", help="those that were logged and are no longer in the journal")
    add("--path", action="store_true", help="print only where the journal is")
    parser.add_json("print a list of {time, label, strength, note}")
    parser.examples(
        "tidelamp log --all --since yesterday",
        "tidelamp log --grep leak --workspace ~/orbit",
        "tidelamp log --since 3d --json",
        "tidelamp log --path",
    )


def run_log(command: Command) -> None:
    folders, now = command.folders, time.time()
    since = 0 if command.since is None else parse_time(command.since, now, Direction.PAST)
    sought = _folded(command.grep)

    def is_wanted(pulse: Pulse) -> bool:
        return pulse.time >= since and (not sought or sought in _folded(pulse.note))

    if command.all and command.workspace is not None:
        raise InputError("--all lists every project; leave out --workspace")
    chosen = chosen_workspace(folders, command.workspace)
    workspaces = Workspaces(folders).all() if command.all else [chosen]
    if chosen not in workspaces and chosen.has_journal():  # `erase` keeps journals, but not their list
        workspaces.append(chosen)
    if command.path:
        journals = [str(each.journal) for each in workspaces]
        command.answer(journals, *journals)
        return
    found = [_lines(command, each, since, is_wanted) for each in workspaces]
    count = _print(merge(*found, key=lambda line: line[0].time), workspaces, command)
    losses = [loss for each in workspaces if (loss := recovery.loss_problem(each, now))]
    warn(*losses)  # last, where a long list does not push it out of sight
    if command.json or losses:
        return
    if not count:
        tell(_why_empty(command, workspaces))
    elif not command.all and (sys.stdout.isatty() or workspaces[0].keeping is Keeping.DATA_FOLDER):
        tell(f"The journal is {workspaces[0].journal}")


def _lines(
    command: Command, workspace: Workspace, since: float, is_wanted: Callable[[Pulse], bool]
) -> Iterable[_Line]:
    """Return one project's pulses, or its lost ones. With --all, a failure is only a warning."""
    now = time.time()
    try:
        if command.lost:
            lost = (copy.pulse for copy in recovery.lost_pulses(workspace, now))
            pulses = sorted(filter(is_wanted, lost), key=lambda pulse: pulse.time)
        else:
            pulses, problems = find_pulses(workspace, now, since, is_wanted)
            warn(*problems)
    except (TidelampError, OSError) as error:
        if not command.all:
            raise
        warn(f"{workspace.name} is left out: {describe(error)}")
        return ()
    return ((pulse, workspace) for pulse in pulses)


def _folded(text: str) -> str:
    """Return the form in which notes are searched, whatever their case and composition."""
    return unicodedata.normalize("NFC", text).casefold()


def _print(lines: Iterable[_Line], workspaces: Sequence[Workspace], command: Command) -> int:
    """Print the pulses and return their number. They go one at a time, since a journal may hold millions."""
    count, words = 0, {each: describer(each) for each in workspaces}
    width = max(len(each.name) for each in workspaces)
    for count, (pulse, workspace) in enumerate(lines, 1):
        if command.json:
            fields = pulse.to_json() | ({"workspace": workspace.name} if command.all else {})
            sys.stdout.write(f"{',' if count > 1 else '['}\n  {json.dumps(fields)}")
        else:
            when = time.strftime("%Y-%m-%d %H:%M", time.localtime(pulse.time))
            where = f"{workspace.name:{width}}  " if command.all else ""
            print(f"{when}  {where}{(pulse.label or '').capitalize():8}  {words[workspace](pulse)}".rstrip())
    if command.json:
        print("\n]" if count else "[]")
    sys.stdout.flush()
    return count


def _why_empty(command: Command, workspaces: Sequence[Workspace]) -> str:
    whose = "any project" if command.all else workspaces[0].in_words
    if command.since or command.grep or command.lost:
        return f"No such pulses in {whose}."
    return f'No pulses in {whose} yet. Log one with `tidelamp pulse "a note"`, or try `tidelamp log --all`.'
