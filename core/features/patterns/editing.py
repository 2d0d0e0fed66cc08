"""Writes rewrites into the user's source files, and keeps the copies that `undo` restores.

Each command's copies are in one folder under `undo`, called a step.
"""

import os
import re
import shutil
import stat
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from ...errors import TidelampError, describe
from ...formats.json_input import parse_json
from ...system.data_folder import make_private_folder
from ...system.files import write_atomically
from ...system.locks import FileLock
from .parsing.sources import BYTE_ORDER_MARK, LINE_END, Source, digest_of
from .parsing.syntax import UnparsableError, parse_python, parse_script
from .project import Project
from .rewrites.findings import Finding
from .summary import write_record

UNDO_STEPS = 10
CHANGED = "it has changed since the scan; scan again"


class EditRefusedError(TidelampError):
    """Raised when a file is left as it is. The message says why, without naming the file."""


def edited(source: Source, findings: Sequence[Finding]) -> bytes:
    """Return the file's bytes with the findings' new text in place. Every other byte is kept."""
    if source.saved_text.encode(source.encoding) != source.raw:
        raise EditRefusedError(f"its encoding, {source.encoding}, cannot be written back unchanged")
    body = source.saved_text.removeprefix(BYTE_ORDER_MARK)
    line_ends: list[str] = LINE_END.findall(body) or ["\n"]
    # Each of these is one character of `source.text` as it was saved, so the findings' offsets apply.
    saved: list[str] = re.findall(r"(?s)\r\n|.", body)
    untouched = len(saved)  # the edits go backwards, so the offsets up to here still hold
    for finding in sorted(findings, key=lambda each: -each.start):
        if finding.end > untouched:
            raise EditRefusedError("two of the rewrites overlap")
        line_end, untouched = line_ends[min(finding.line, len(line_ends)) - 1], finding.start
        saved[finding.start : finding.end] = finding.after.replace("\n", line_end)
    return (source.saved_text.removesuffix(body) + "".join(saved)).encode(source.encoding)


def rewritten(source: Source, findings: Sequence[Finding]) -> bytes:
    """Return the file's new bytes, after checking that they still parse, in the same encoding."""
    try:
        result = Source(source.path, edited(source, findings))
        if source.language.is_python:
            parse_python(result.text, must_compile=True)
        else:
            parse_script(result.text, source.language)
    except UnicodeEncodeError:
        raise EditRefusedError(f"the new text cannot be written in {source.encoding}") from None
    except UnparsableError as error:
        raise EditRefusedError(f"the result would be broken: {error}") from None
    if result.encoding != source.encoding:
        raise EditRefusedError("the result would be read in another encoding")
    return result.raw


class _UndoEntry(Struct):
    """Describes the edit that one copy takes back."""

    path: str
    after: str  # the digest of the file as it was written
    patterns: dict[str, float] = {}  # the confidence in each pattern before the edit


class Editor:
    """Makes one command's edits, or takes an earlier command's back. It tells of each file that it leaves."""

    def __init__(self, project: Project, tell: Callable[[str], None]) -> None:
        self._project, self._tell = project, tell
        self._lock = FileLock(project.memory / "edit.lock")
        # A step sorts after the earlier ones even if the clock was set back.
        latest = max((int(step.name) for step in self._steps()), default=0)
        self._step = project.memory / "undo" / f"{max(time.time_ns(), latest + 1):020}"
        self.written: list[str] = []
        self.refused: dict[str, str] = {}  # each path with the reason

    def refuse(self, path: str, reason: str) -> None:
        self.refused[path] = reason
        self._tell(f"left {self._project.place(path)} as it is: {reason}")

    def write(self, path: str, digest: str, findings: Sequence[Finding]) -> None:
        """Apply `findings` to the file at `path`, if it still has the `digest` that they were found in.

        If the file is left as it is, this raises `EditRefusedError` or `OSError`.
        """
        file = self._project.root / path
        with self._lock:
            before = file.read_bytes()
            if digest_of(before) != digest:
                raise EditRefusedError(CHANGED)
            after = rewritten(Source(path, before), findings)
            copy = self._keep_copy(path, before, after, {finding.pattern for finding in findings})
            try:
                _replace(file, digest, after)
            except (EditRefusedError, OSError):
                _discard(copy)
                raise
            for old in self._steps()[UNDO_STEPS:]:
                shutil.rmtree(old, ignore_errors=True)
        self.written.append(path)

    def undo(self) -> None:
        """Take back the latest command's edits within the target, and count that against their patterns."""
        for step in self._steps():
            with self._lock:
                confidences = self._restore(step)
            if self.written or self.refused:
                with self._project.state.changing() as state:
                    for name, confidence in confidences.items():
                        state.undo(name, confidence)
                return

    def _keep_copy(self, path: str, before: bytes, after: bytes, patterns: set[str]) -> Path:
        """Save the file's old text. This comes first, so that a crash leaves no edit without its undo."""
        copy = make_private_folder(self._step) / f"{len(self.written):06}.before"
        state = self._project.state.load()
        confidences = {name: state.confidence(name) for name in sorted(patterns)}
        write_record(copy.with_suffix(".json"), _UndoEntry(path, digest_of(after), confidences))
        write_atomically(copy, before)
        return copy

    def _restore(self, step: Path) -> dict[str, float]:
        """Restore the step's files within the target, and return their patterns' earlier confidences."""
        confidences: dict[str, float] = {}
        for copy in sorted(step.glob("*.before"), reverse=True):
            path = copy.name
            try:
                entry = msgspec.convert(parse_json(copy.with_suffix(".json").read_bytes()), _UndoEntry)
                if self._project.covers(path := entry.path):
                    _replace(self._project.root / path, entry.after, copy.read_bytes())
                    confidences |= entry.patterns
                    self.written.append(path)
                    _discard(copy)
            except (EditRefusedError, OSError, ValueError) as error:
                self.refuse(path, f"{describe(error)}; its earlier text is in {copy}")
        return confidences

    def _steps(self) -> list[Path]:
        """Return the folders of undo copies, the latest first."""
        return sorted((self._project.memory / "undo").glob("[0-9]" * 20), reverse=True)


def _discard(copy: Path) -> None:
    """Delete a copy, and its step if it was the last, since an empty step would push a real one out."""
    copy.unlink()
    if not any(copy.parent.glob("*.before")):
        shutil.rmtree(copy.parent, ignore_errors=True)


def _replace(file: Path, digest: str, content: bytes) -> None:
    """Give the file that content, unless it has it already. It must still have `digest`, and be writable."""
    # The file is read as late as can be, because an editor may have saved it meanwhile.
    if (present := file.read_bytes()) == content:
        return
    if digest_of(present) != digest:
        raise EditRefusedError("it has changed meanwhile")
    if Path(os.path.realpath(file)) != file:
        raise EditRefusedError("it is now reached through a link; scan again")
    if not file.stat().st_mode & stat.S_IWUSR or not os.access(file, os.W_OK):
        raise EditRefusedError("it is read-only; make it writable first")
    if file.stat().st_nlink > 1:
        raise EditRefusedError("its hard links would keep the old text; replace it with a copy first")
    write_atomically(file, content)
