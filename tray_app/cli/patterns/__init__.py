"""`tidelamp patterns`. Only the arguments are here, so that help and completion work without the extra."""

import argparse
import re
import sys
from contextlib import suppress
from importlib import import_module

from ..command import Command
from ..parser import Parser, number_from

_NICENESS = 10  # at 19, a scan beside a long build would take an hour
_FLAGS = {
    "json": ("--json", "print JSON"),
    "yes": ("--yes", "-y", "write every safe rewrite without asking"),
    "yes to drafts": (
        "--yes",
        "-y",
        "write the drafts without asking; a model's notes are always asked about",
    ),
    "condense": ("--model", "have the model condense wordy comments"),
    "word": ("--model", "have the model word the notes"),
    "judge": ("--judge", "have the model judge each rewrite's readability"),
    "send": ("--send", "do not ask before code leaves this machine"),
}


def configure(parser: Parser) -> None:
    parser.examples(
        "tidelamp patterns check --since main",
        "tidelamp patterns scan src",
        "tidelamp patterns apply src --yes",
        "tidelamp patterns undo src",
        "tidelamp patterns document app.py load_rows",
        "tidelamp patterns abstract app.py 40-52 --judge",
    )

    def action(name: str, module: str, summary: str, *flags: str, target: str | None = "PATH") -> Parser:
        added = parser.add_action(name, summary, _perform)
        added.set_defaults(module=module, yes=False, json=False, model=False, judge=False, background=False)
        if target == "PATH":
            added.add_argument(
                "path", nargs="?", default=".", metavar="PATH", help="a folder or a file (default: here)"
            )
        elif target:
            added.add_argument("path", metavar=target, help="a Python, JavaScript or TypeScript file")
        for flag in flags:
            added.add_argument(*_FLAGS[flag][:-1], action="store_true", help=_FLAGS[flag][-1])
        return added

    scan = action("scan", "scanning", "show rewrites and repeated code; change nothing", "json")
    top = number_from(0, 10**9, whole=True)
    scan.add_argument(
        "--top", type=top, default=10, metavar="N", help="show N of each kind (default: 10; 0: all)"
    )
    scan.add_argument("--tests", action="store_true", help="look for repeated code in tests too")
    scan.add_argument(
        "--background", action="store_true", help="at low priority on one core, printing nothing"
    )

    check = action(
        "check", "check", "show new code that repeats what the repository has; exit 1 if any", "json"
    )
    check.add_argument(
        "--since", metavar="REF", help="all since this branch left REF (default: what is uncommitted)"
    )
    check.add_argument("--tracked", action="store_true", help="leave untracked files out, as a commit does")
    check.add_argument("--background", action="store_true", help="only update the tray's menu")

    apply = action(
        "apply", "applying", "ask about each rewrite, and write those that you accept", "json", "yes"
    )
    apply.add_argument(
        "--only", action="append", metavar="WHICH", help="only this id or pattern; may be repeated"
    )

    action("undo", "applying", "take back the latest edits")

    reject = action("reject", "memory", "keep findings away from now on", target=None)
    reject.add_argument("ids", nargs="+", metavar="ID", help="as a scan shows it")
    reject.add_argument(
        "--in", dest="path", default=".", metavar="PATH", help="the scanned folder (default: here)"
    )

    action("restore", "memory", "let rejected findings come back")
    action("state", "memory", "print the workspace's state.json", "json")
    action("list", "memory", "list the known patterns, with their confidence", "json")
    action("mutate", "scanning", "show which combinations of patterns beat both parents here", "json")

    refactor = action(
        "refactor",
        "single_file",
        "try the known patterns on one function",
        "yes",
        "judge",
        "send",
        target="FILE",
    )
    refactor.add_argument("function", metavar="FUNCTION", help="such as load_rows or Reader.load_rows")

    action(
        "lint",
        "single_file",
        "try every known pattern on a file, and find its wordy comments",
        "yes",
        "condense",
        "judge",
        "send",
        target="FILE",
    )

    document = action(
        "document",
        "single_file",
        "give functions a one-line note: @p, -> and ~e",
        "yes to drafts",
        "word",
        "send",
        target="FILE",
    )
    document.add_argument(
        "function", nargs="?", metavar="FUNCTION", help="default: every one that has no note"
    )

    abstract = action(
        "abstract",
        "single_file",
        "have the model rewrite a block as one expression",
        "judge",
        "send",
        target="FILE",
    )
    abstract.add_argument(
        "lines", type=_lines, metavar="LINES", help="such as 40-52, or 40 for one statement"
    )


def _perform(command: Command) -> int | None:
    if command.background:
        _lower_priority()
    module = import_module(f"{__name__}.{command.module}")
    return getattr(module, f"run_{command.action}")(command)


def _lower_priority() -> None:
    import psutil

    with suppress(psutil.Error, OSError):
        psutil.Process().nice(psutil.IDLE_PRIORITY_CLASS if sys.platform == "win32" else _NICENESS)


def _lines(text: str) -> tuple[int, int | None]:
    given = re.fullmatch(r"\s*([1-9][0-9]{0,8})\s*(?:[-–:,]\s*([0-9]{1,9})\s*)?", text)
    if not given or (given[2] and int(given[2]) < int(given[1])):
        raise argparse.ArgumentTypeError("give a line such as 40, or a range such as 40-52")
    return int(given[1]), int(given[2]) if given[2] else None
