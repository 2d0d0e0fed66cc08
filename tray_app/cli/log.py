"""`tidelamp log`: list pulses."""

import argparse
import json
import sys
import time
import unicodedata
from collections.abc import Iterable

from ...core.features.journal.entries import Pulse
from ...core.features.journal.losses import loss_problem, lost_pulses
from ...core.features.journal.pulses import find_pulses
from ...core.features.workspaces.workspace import DEFAULT_NAME, Workspace
from ...core.features.workspaces.workspaces import Workspaces
from ...core.folders import Folders
from .output import tell, warn
from .parser import examples
from .workspace import add_workspace_option, chosen_workspace


def configure(parser: argparse.ArgumentParser) -> None:
    add_workspace_option(parser)
    parser.add_argument(
        "--since",
        metavar="WHEN",
        help="today, yesterday, monday, '2 hours ago', 3d, a date or a time (local)",
    )
    parser.add_argument("--grep", metavar="TEXT", default="", help="only notes with this text, in any case")
    parser.add_argument(
        "--lost", action="store_true", help="those that were logged and are no longer in the journal"
    )
    parser.add_argument("--json", action="store_true", help="print a list of {time, label, strength, note}")
    parser.epilog = examples(
        "tidelamp log --since yesterday",
        "tidelamp log --grep leak --workspace ~/orbit",
        "tidelamp log --since 3d --json",
    )


def run(options: argparse.Namespace) -> None:
    folders, now = Folders.for_user(), time.time()
    since = 0
    if options.since is not None:
        from ...core.features.journal.since import parse_since  # it loads dateutil

        since = parse_since(options.since, now)
    sought = _folded(options.grep)
    workspace = chosen_workspace(folders, options.workspace)

    def is_wanted(pulse: Pulse) -> bool:
        return pulse.time >= since and (not sought or sought in _folded(pulse.note))

    if options.lost:
        lost = sorted(
            (copy.pulse for copy in lost_pulses(folders, workspace, now)), key=lambda each: each.time
        )
        count = _print(filter(is_wanted, lost), as_json=options.json)
        if count and not options.json:
            tell(f"Logged, but no longer in {workspace.journal}. To put back: tidelamp pulse --restore")
        elif not options.json:
            tell(f"No {'such ' if lost else ''}pulse of {workspace.name} is lost.")
        return
    pulses, problems = find_pulses(folders, workspace, now, is_wanted)
    loss = loss_problem(folders, workspace, now)
    for problem in problems:
        warn(problem)
    count = _print(pulses, as_json=options.json)
    if loss:
        warn(loss)  # last, where a long list does not push it out of sight
    elif not count and not options.json:
        tell(_why_empty(folders, workspace, is_filtered=bool(options.since or sought)))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _as_line(pulse: Pulse) -> str:
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(pulse.time))
    return f"{when}  {pulse.reading_in_words():13}  {pulse.note}".rstrip() + "\n"


def _print(pulses: Iterable[Pulse], *, as_json: bool) -> int:
    """One pulse at a time, because a journal may hold millions. Return how many."""
    count = 0
    for pulse in pulses:
        sys.stdout.write(
            f"{',' if count else '['}\n  {json.dumps(pulse.to_json())}" if as_json else _as_line(pulse)
        )
        count += 1
    if as_json:
        print("\n]" if count else "[]")
    sys.stdout.flush()
    return count


def _why_empty(folders: Folders, workspace: Workspace, *, is_filtered: bool) -> str:
    message = f"No such pulses in {workspace.name}." if is_filtered else f"No pulses in {workspace.name} yet."
    if not workspace.is_default and Workspaces(folders).default.journal.exists():
        return f"{message} Those from before you added a workspace: tidelamp log --workspace {DEFAULT_NAME}"
    return message if is_filtered else f'{message} Log one: tidelamp pulse "a note"'
