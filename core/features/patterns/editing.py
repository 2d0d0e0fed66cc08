"""Writes rewrites into the user's source files, and keeps the copies that `undo` restores."""

import json
import os
import shutil
import stat
import time
import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ...errors import TidelampError, describe
from ...formats.json_input import parse_json
from ...system.files import write_atomically
from ...system.folders import make_private_folder
from ...system.locks import FileLock
from .findings import Finding
from .languages import UnparsableError, comments
from .project import Project
from .sources import Source, digest_of

UNDO_STEPS = 10
CHANGED = "it has changed since the scan; scan again"


class EditRefusedError(TidelampError):
    """The file is left as it is. The message says why, without naming it."""


def rewritten(source: Source, findings: Sequence[Finding]) -> bytes:
    """The file's new bytes, once they are known to parse and to hold what was proposed."""
    try:
        raw = source.edited(finding.edit for finding in findings)
        result = Source(source.path, raw)
        remarks = _remarks(result)
    except UnparsableError as error:
        raise EditRefusedError(f"the result would be broken: {error}") from None
    if result.encoding != source.encoding:
        raise EditRefusedError("the result would be read in another encoding")
    if source.language.is_python and (fault := _compile_error(result)) and not _compile_error(source):
        raise EditRefusedError(f"the result would be broken: {fault}")
    if all(finding.safe for finding in findings) and _remarks(source) - remarks:
        raise EditRefusedError("a comment would be lost")
    return raw


def _remarks(source: Source) -> Counter[str]:
    return Counter(comment.text() for comment in comments(source.root))


def _compile_error(source: Source) -> str | None:
    """Some mistakes, such as a `yield` in a comprehension, get past the parser."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(source.text, "", "exec", dont_inherit=True)
    except (SyntaxError, RecursionError, MemoryError) as error:
        return error.msg if isinstance(error, SyntaxError) else "it is nested too deeply"
    return None


class Editor:
    """One command's edits, which `undo` takes back together."""

    def __init__(self, project: Project) -> None:
        self._project = project
        # A step sorts after the earlier ones even if the clock was set back.
        latest = max((int(step.name) for step in _steps(project)), default=0)
        self._copies = project.memory / "undo" / f"{max(time.time_ns(), latest + 1):020}"
        self.written: list[str] = []

    def write(self, path: str, digest: str, findings: Sequence[Finding]) -> None:
        """Apply `findings`, all in the file at `path`, if that still has the `digest` they were found in."""
        file = self._project.root / path
        try:
            with _edit_lock(self._project):
                source = Source.read(file)
                if source.digest != digest:
                    raise EditRefusedError(CHANGED)
                raw = rewritten(source, findings)
                _check_writable(file)
                copy = self._keep_copy(path, source.raw, raw, {finding.pattern for finding in findings})
                try:
                    _replace(file, digest, raw)
                except (EditRefusedError, OSError):
                    copy.unlink()
                    raise
                for old in _steps(self._project)[UNDO_STEPS:]:
                    shutil.rmtree(old, ignore_errors=True)
        except UnparsableError:
            raise EditRefusedError(CHANGED) from None
        except OSError as error:
            raise EditRefusedError(describe(error)) from None
        self.written.append(path)

    def _keep_copy(self, path: str, before: bytes, after: bytes, patterns: set[str]) -> Path:
        """Written first, so that a crash never leaves an edit that cannot be undone."""
        copy = make_private_folder(self._copies) / f"{len(self.written):06}.before"
        state = self._project.state.load()
        confidences = {name: state.confidence(name) for name in sorted(patterns)}
        entry = {"path": path, "after": digest_of(after), "patterns": confidences}
        write_atomically(copy.with_suffix(".json"), json.dumps(entry).encode())
        write_atomically(copy, before)
        return copy


class Undone(NamedTuple):
    restored: list[str]
    refused: dict[str, str]  # each with the reason
    confidences: dict[str, float]  # of the patterns that had made the edits, before they did


def undo(project: Project) -> Undone:
    """Take back the latest command's edits within the target. A file that has changed since is left."""
    undone = Undone([], {}, {})
    if not _steps(project):
        return undone
    with _edit_lock(project):
        for step in _steps(project):
            _undo_step(project, step, undone)
            if undone.restored or undone.refused:
                break
    return undone


def _undo_step(project: Project, step: Path, undone: Undone) -> None:
    restored, refused, confidences = undone
    for copy in sorted(step.glob("*.before"), reverse=True):
        path = copy.name
        try:
            entry = parse_json(copy.with_suffix(".json").read_bytes())
            path, before = str(entry["path"]), copy.read_bytes()
            if not project.covers(path):
                continue
            if (project.root / path).read_bytes() != before:
                _check_writable(project.root / path)
                _replace(project.root / path, entry["after"], before, "it has changed since it was rewritten")
            confidences |= {name: float(each) for name, each in dict(entry.get("patterns", {})).items()}
            restored.append(path)
            copy.unlink()
        except (EditRefusedError, OSError, ValueError, KeyError, TypeError) as error:
            refused[path] = f"{describe(error)}; its earlier text is in {copy}"
    if not any(step.glob("*.before")):
        shutil.rmtree(step)


def _steps(project: Project) -> list[Path]:
    """The latest first."""
    return sorted((project.memory / "undo").glob("[0-9]" * 20), reverse=True)


def _edit_lock(project: Project) -> FileLock:
    return FileLock(project.memory / "edit.lock")


def _check_writable(file: Path) -> None:
    if Path(os.path.realpath(file)) != file:
        raise EditRefusedError("it is now reached through a link; scan again")
    status = file.stat()
    if not status.st_mode & stat.S_IWUSR or not os.access(file, os.W_OK):
        raise EditRefusedError("it is read-only; make it writable first")
    if status.st_nlink > 1:
        raise EditRefusedError(
            "it has hard links, which would keep the old text; replace it with a copy first"
        )


def _replace(file: Path, digest: str, content: bytes, if_changed: str = CHANGED) -> None:
    if digest_of(file.read_bytes()) != digest:  # as late as can be: an editor may have saved meanwhile
        raise EditRefusedError(if_changed)
    write_atomically(file, content)
