"""`patterns check`, and the same comparison for a scan of one file."""

import argparse
import io
import json
import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout, suppress
from pathlib import Path

from ....core.errors import InputError, TidelampError, describe
from ....core.features.patterns.repeats.checking import RepeatCheck, check_changes, check_file
from ....core.features.patterns.repeats.search import Place
from ....core.features.patterns.repeats.steps import ACCEPTED
from ....core.folders import Folders
from ....core.text import count_of, one_line
from ...service.client import ring
from ..output import print_json, tell, warn

_FILES_WORTH_A_BAR = 100
_NICENESS = 10


def run_check(options: argparse.Namespace) -> int:
    folders, target = Folders.for_user(), _existing(options.path)
    if options.background:
        if sys.platform != "win32":
            os.nice(_NICENESS)
        with suppress(InputError):  # a workspace need not be a repository
            check_changes(folders, target)
        ring(folders)
        return 0
    check = check_changes(
        folders, target, options.since, untracked=not options.tracked, progress=_progress_bar
    )
    ring(folders)
    for path, reason in check.skipped.items():
        warn(f"skipped {_from_here(check.root / path)}: {reason}")
    if options.json:
        print_json(check.as_json())
    else:
        _show_repeats(check)
        found = count_of(len(check.repeats), "new repeat") if check.repeats else "No new repeats"
        print(f"{found} in {count_of(check.changed_files, 'changed file')}.", flush=True)
        if check.repeats:
            tell(f"To keep one, put a comment with `{ACCEPTED}` in or above its function.")
    return 1 if check.repeats else 0


def run_scan(options: argparse.Namespace) -> None:
    from . import opening, scanning  # a check runs before every commit, and needs none of the rewrites

    check = None
    if not options.background and _existing(options.path).is_file():
        project = opening.open_project(options)
        check = _against_the_rest(project.root, project.target)
    if not check:
        scanning.run_scan(options)
    elif options.json:
        with redirect_stdout(io.StringIO()) as printed:
            scanning.run_scan(options)
        print_json(json.loads(printed.getvalue()) | {"repeats": check.as_json()["repeats"]})
    else:
        scanning.run_scan(options)
        if check.repeats:
            print(f"\nAgainst other files, {count_of(len(check.repeats), 'repeat')}:")
            _show_repeats(check)


def _against_the_rest(workspace: Path, file: Path) -> RepeatCheck | None:
    try:
        return check_file(Folders.for_user(), workspace, file, _progress_bar)
    except (TidelampError, OSError) as error:  # the rest of the scan needs no git
        warn(f"not compared with other files: {describe(error)}")
        return None


def _existing(path: str) -> Path:
    if not os.path.exists(os.path.expanduser(path)):
        raise InputError(f"there is no file or folder '{path}'; check the path")
    return Path(os.path.realpath(os.path.expanduser(path)))


def _show_repeats(check: RepeatCheck) -> None:
    for repeat in check.repeats:
        print(f"{_lines(check, repeat.copy)}  {one_line(repeat.advice)}")
        print(f"  {repeat.similarity:.0%} like {_lines(check, repeat.of)}")


def _progress_bar(paths: Sequence[str]) -> Iterable[str]:
    if len(paths) < _FILES_WORTH_A_BAR or not sys.stderr.isatty():
        return paths
    from tqdm import tqdm

    return tqdm(paths, "Indexing", leave=False, unit=" files")


def _lines(check: RepeatCheck, place: Place) -> str:
    end = "" if place.whole else f"-{place.end_line}"
    return f"{_from_here(check.root / place.path)}:{place.line}{end}"


def _from_here(file: Path) -> str:
    file = Path(os.path.normpath(file))
    with suppress(ValueError, OSError):
        file = file.relative_to(os.path.realpath("."))
    return one_line(str(file))
