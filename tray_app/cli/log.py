"""`tidelamp log`: list pulses."""

import argparse
import json
import sys
import time
import unicodedata

from ...core.coherence.entries import Pulse
from ...core.coherence.pulses import find_pulses
from ...core.coherence.since import parse_since
from ...core.coherence.workspaces import DEFAULT_NAME, Workspace, Workspaces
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
    parser.add_argument("--json", action="store_true", help="print a list of {time, label, strength, note}")
    parser.epilog = examples(
        "tidelamp log --since yesterday",
        "tidelamp log --grep leak --workspace ~/orbit",
        "tidelamp log --since 3d --json",
    )


def run(options: argparse.Namespace) -> None:
    folders, now = Folders.for_user(), time.time()
    since = 0 if options.since is None else parse_since(options.since, now)
    sought = _folded(options.grep)
    workspace = chosen_workspace(folders, options.workspace)
    pulses, problems = find_pulses(
        folders,
        workspace,
        now,
        lambda pulse: pulse.time >= since and (not sought or sought in _folded(pulse.note)),
    )
    for problem in problems:
        warn(problem)
    if options.json:
        _print_json_list(pulses)
    elif pulses:
        sys.stdout.writelines(map(_as_line, pulses))
    else:
        tell(_why_empty(folders, workspace, is_filtered=bool(options.since or sought)))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _as_line(pulse: Pulse) -> str:
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(pulse.time))
    return f"{when}  {pulse.reading_in_words():13}  {pulse.note}".rstrip() + "\n"


def _print_json_list(pulses: list[Pulse]) -> None:
    """One pulse at a time, because a journal may hold millions."""
    sys.stdout.write("[")
    for index, pulse in enumerate(pulses):
        sys.stdout.write(f"{',' if index else ''}\n  {json.dumps(pulse.to_json())}")
    print("\n]" if pulses else "]")


def _why_empty(folders: Folders, workspace: Workspace, *, is_filtered: bool) -> str:
    message = f"No such pulses in {workspace.name}." if is_filtered else f"No pulses in {workspace.name} yet."
    if not workspace.is_default and Workspaces(folders).default.journal.exists():
        return f"{message} Those from before you added a workspace: tidelamp log --workspace {DEFAULT_NAME}"
    return message if is_filtered else f'{message} Log one: tidelamp pulse "a note"'
