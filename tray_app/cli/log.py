"""`tidelamp log`: list pulses."""

import json
import sys
import time
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from heapq import merge
from typing import NamedTuple

from ...core.errors import InputError, TidelampError, describe
from ...core.features.journal.entries import Pulse
from ...core.features.journal.listing import find_pulses
from ...core.features.journal.losses import loss_problem, lost_pulses
from ...core.features.journal.pulse_words import describer
from ...core.features.workspaces.workspace import DEFAULT_NAME, Keeping, Workspace
from ...core.features.workspaces.workspaces import Workspaces
from ...core.formats.typed_times import Direction, parse_time
from ...core.system.folders import Folders
from .command import Command
from .output import tell, warn
from .parser import Parser
from .workspace import add_workspace_option, chosen_workspace


class _Line(NamedTuple):
    pulse: Pulse
    workspace: Workspace


def configure(parser: Parser) -> None:
    add_workspace_option(parser)
    parser.add_argument("--all", action="store_true", help="every project's, in one list")
    parser.add_argument(
        "--since",
        metavar="WHEN",
        help="today, yesterday, monday, '2 hours ago', 3d, a date or a time (local)",
    )
    parser.add_argument("--grep", metavar="TEXT", default="", help="only notes with this text, in any case")
    parser.add_argument(
        "--lost", action="store_true", help="those that were logged and are no longer in the journal"
    )
    parser.add_argument("--path", action="store_true", help="print only where the journal is")
    parser.add_json("print a list of {time, label, strength, note}")
    parser.examples(
        "tidelamp log --all --since yesterday",
        "tidelamp log --grep leak --workspace ~/orbit",
        "tidelamp log --since 3d --json",
        "tidelamp log --path",
    )


def run(command: Command) -> None:
    folders, now = command.folders, time.time()
    since = 0 if command.since is None else parse_time(command.since, now, Direction.PAST)
    sought = _folded(command.grep)

    def is_wanted(pulse: Pulse) -> bool:
        return pulse.time >= since and (not sought or sought in _folded(pulse.note))

    if command.all and command.workspace is not None:
        raise InputError("--all lists every project; leave out --workspace")
    workspaces = Workspaces(folders).all() if command.all else [chosen_workspace(folders, command.workspace)]
    if command.path:
        journals = [str(each.journal) for each in workspaces]
        command.answer(journals, *journals)
        return
    if command.lost:
        lost = [_Line(copy.pulse, each) for each in workspaces for copy in lost_pulses(folders, each, now)]
        count = _print(
            sorted((line for line in lost if is_wanted(line.pulse)), key=_time_of), workspaces, command
        )
        if count and not command.json:
            journals = ", ".join(dict.fromkeys(str(line.workspace.journal) for line in lost))
            tell(f"Logged, but no longer in {journals}. To put back: tidelamp pulse --restore")
        elif not command.json:
            tell(f"No {'such ' if lost else ''}pulse of {_whose(workspaces)} is lost.")
        return
    found = [_lines(folders, each, now, is_wanted, is_alone=not command.all) for each in workspaces]
    count = _print(merge(*found, key=_time_of), workspaces, command)
    losses = [loss for each in workspaces if (loss := loss_problem(folders, each, now))]
    warn(*losses)  # last, where a long list does not push it out of sight
    is_hard_to_find = sys.stdout.isatty() or workspaces[0].keeping is Keeping.DATA_FOLDER
    if count and is_hard_to_find and not (command.json or command.all):
        tell(f"The journal is {workspaces[0].journal}")
    if not count and not losses and not command.json:
        tell(_why_empty(folders, workspaces, is_filtered=bool(command.since or sought)))


def _lines(
    folders: Folders, workspace: Workspace, now: float, is_wanted: Callable[[Pulse], bool], *, is_alone: bool
) -> Iterable[_Line]:
    try:
        pulses, problems = find_pulses(folders, workspace, now, is_wanted)
    except (TidelampError, OSError) as error:
        if is_alone:
            raise
        pulses, problems = (), [f"{workspace.name} is left out: {describe(error)}"]
    warn(*problems)
    return (_Line(pulse, workspace) for pulse in pulses)


def _time_of(line: _Line) -> float:
    return line.pulse.time


def _whose(workspaces: Sequence[Workspace]) -> str:
    return workspaces[0].name if len(workspaces) == 1 else "any project"


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _print(lines: Iterable[_Line], workspaces: Sequence[Workspace], command: Command) -> int:
    """One pulse at a time, because a journal may hold millions. Return how many."""
    count, words = 0, {each: describer(each) for each in workspaces}
    width = max(len(each.name) for each in workspaces)
    for count, (pulse, workspace) in enumerate(lines, 1):
        if command.json:
            fields = pulse.to_json() | ({"workspace": workspace.name} if command.all else {})
            sys.stdout.write(f"{',' if count > 1 else '['}\n  {json.dumps(fields)}")
        else:
            when = time.strftime("%Y-%m-%d %H:%M", time.localtime(pulse.time))
            where = f"{workspace.name:{width}}  " if command.all else ""
            sys.stdout.write(
                f"{when}  {where}{pulse.reading_in_words():13}  {words[workspace](pulse)}".rstrip() + "\n"
            )
    if command.json:
        print("\n]" if count else "[]")
    sys.stdout.flush()
    return count


def _why_empty(folders: Folders, workspaces: Sequence[Workspace], *, is_filtered: bool) -> str:
    message = (
        f"No such pulses in {_whose(workspaces)}."
        if is_filtered
        else f"No pulses in {_whose(workspaces)} yet."
    )
    if not any(each.is_default for each in workspaces) and Workspaces(folders).default.journal.exists():
        return f"{message} Those from outside any project: tidelamp log --workspace {DEFAULT_NAME}"
    return message if is_filtered else f'{message} Log one: tidelamp pulse "a note"'
