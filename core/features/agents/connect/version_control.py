"""Asking git whether a file is shared with others, and keeping our own files out of `git status`."""

import json
import os
import re
from pathlib import Path

from ....errors import InputError
from ....git.run import run_git
from ....programs.children import is_installed
from ....text import one_line
from .commands import MARK
from .file_transaction import FileTransaction, nearest_existing


def git_path(folder: Path, *question: str) -> Path:
    """Git knows best, because of work trees and core.hooksPath."""
    done = run_git(folder, "rev-parse", *question)
    if done.code:
        raise InputError(f"git cannot use {folder}: {one_line(done.complaint, 200)}")
    return (folder / os.fsdecode(done.raw_output.rstrip(b"\r\n"))).resolve()


def is_seen_by_git(path: Path) -> bool:
    """It is tracked, or `git add` would take it. It need not exist."""
    if not _is_in_work_tree(path):
        return False
    folder = nearest_existing(path.parent)
    return run_git(folder, "check-ignore", "--quiet", f"./{path.relative_to(folder).as_posix()}").code == 1


def is_among_tracked_files(path: Path) -> bool:
    """It is tracked, or lies unignored beside files that are."""
    return is_seen_by_git(path) and bool(run_git(path.parent, "ls-files", ":(glob)*").raw_output)


def hide(path: Path, changes: FileTransaction) -> None:
    """Have this clone alone ignore `path`."""
    if not _is_in_work_tree(path):
        return
    top = git_path(nearest_existing(path.parent), "--show-toplevel")
    pattern = re.sub(r"[\\*?\[ ]", r"\\\g<0>", path.relative_to(top).as_posix())
    file, present = _exclusions(path)
    entry = os.fsencode(f"/{pattern}\n")
    hidden_for_another_tree = f"{MARK}\n".encode() + entry in present and _label(path) not in present
    if hidden_for_another_tree or is_seen_by_git(path):
        changes.write(file, _label(path) + entry + present, 0o644)


def is_hidden(path: Path) -> bool:
    return _is_in_work_tree(path) and _label(path) in _exclusions(path)[1]


def unhide(paths: list[Path], changes: FileTransaction) -> None:
    """The `paths` lie in one repository."""
    if not _is_in_work_tree(paths[0]):
        return
    file, present = _exclusions(paths[0])
    kept = re.sub(b"(%b).*\n" % b"|".join(re.escape(_label(path)) for path in paths), b"", present)
    if not kept and present:
        changes.delete(file)
    elif kept != present:
        changes.write(file, kept)


def _label(path: Path) -> bytes:
    # Work trees share one list, so each entry says whose it is.
    return f"# {json.dumps(str(path))}, {MARK}\n".encode()


def _exclusions(path: Path) -> tuple[Path, bytes]:
    file = git_path(nearest_existing(path.parent), "--git-path", "info/exclude")
    return file, file.read_bytes() if file.is_file() else b""


def _is_in_work_tree(path: Path) -> bool:
    if ".git" in path.parts or not any(os.path.exists(folder / ".git") for folder in path.parents):
        return False
    question = ("rev-parse", "--is-inside-work-tree")
    return is_installed("git") and run_git(nearest_existing(path.parent), *question).output.strip() == "true"
