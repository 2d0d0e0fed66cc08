"""Whether `git add -A` would commit a workspace's two files, and keeping them out of git."""

import os
import re
from pathlib import Path

from ...errors import InputError
from ...files import write_atomically
from ...git.run import run_git
from ...programs.children import is_installed
from .workspace import OWN_FILES

NAMED = " and ".join(OWN_FILES)

_HEADING = b"# Tidelamp's journal, kept out of git by `tidelamp workspace add --keep-out-of-git`\n"


def would_be_added(folder: Path) -> bool:
    """Either file is in a repository, and neither ignored nor tracked already."""
    if _answer(folder, "--is-inside-work-tree") != "true":
        return False
    known = run_git(folder, "check-ignore", *OWN_FILES).output.splitlines()
    return len(known) + len(tracked_files(folder)) < len(OWN_FILES)


def tracked_files(folder: Path) -> list[str]:
    return run_git(folder, "ls-files", *OWN_FILES).output.splitlines()


def keep_out_of_git(folder: Path) -> Path:
    """List both in the `info/exclude` of this clone, which nobody else sees. Returns that file."""
    if _answer(folder, "--is-inside-work-tree") != "true":
        raise InputError(f"{folder} is not in a git repository; add it without --keep-out-of-git")
    prefix = _answer(folder, "--show-prefix")
    if "\n" in prefix:
        raise InputError("git cannot exclude a folder with a line break in its name; use --private")
    file = (folder / _answer(folder, "--git-path", "info/exclude")).resolve()
    present = file.read_bytes() if file.exists() else b""
    rules = (os.fsencode("/" + re.sub(r"[\\*?\[]", r"\\\g<0>", prefix) + name) for name in OWN_FILES)
    if missing := [rule for rule in rules if rule not in present.splitlines()]:
        file.parent.mkdir(exist_ok=True)
        opening = b"\n" if present and not present.endswith(b"\n") else b""
        write_atomically(file, present + opening + _HEADING + b"\n".join(missing) + b"\n", mode=0o644)
    return file


def _answer(folder: Path, *question: str) -> str:
    if not is_installed("git"):
        return ""
    return os.fsdecode(run_git(folder, "rev-parse", *question).raw_output.removesuffix(b"\n"))
