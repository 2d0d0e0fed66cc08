"""Locks a journal, and appends or removes lines, leaving every other byte as the user saved it.

A line is removed in place, so that the journal keeps its owner, mode and links, and so that a line which
another program appends meanwhile is not lost.
"""

import os
import re
import signal
import sys
import time
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import BinaryIO, NamedTuple

from ...errors import TidelampError
from ...system.locks import attempts, try_lock
from ..workspaces.git_sharing import prepare_file
from ..workspaces.plain_files import check_size, open_plain, sync_folder
from ..workspaces.workspace import LOCK_SECONDS, Workspace
from .entries import BLOCK, MAX_MEGABYTES, JournalLine, encoding_of_line, journal_encoding

if sys.platform == "linux":
    import fcntl

_LEASE_SECONDS = 0.5
_QUIET_SECONDS = 0.05
_BYTE_PAST_ANY_JOURNAL = 2**31 - 2  # Windows locks this one, because nobody else can read a locked byte


class JournalReplacedError(TidelampError):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(f"another program was saving {workspace.journal}; try again")


class Append(NamedTuple):
    """Holds bytes and their place in the journal. It is saved first, so a crash cannot double a pulse."""

    offset: int
    content: bytes


class OpenJournal(NamedTuple):
    """Wraps a journal's open file. `locked_journal` and `open_for_append` make one."""

    workspace: Workspace
    file: BinaryIO

    def size(self) -> int:
        return self.file.seek(0, os.SEEK_END)

    def read_at(self, offset: int, count: int) -> bytes:
        self.file.seek(offset)
        return self.file.read(count)

    def holds(self, offset: int, content: bytes) -> bool:
        """Tell whether these bytes are at that place."""
        return self.read_at(offset, len(content)) == content

    def is_replaced(self) -> bool:
        """Tell whether an editor, git or a sync tool has deleted the file or put another in its place."""
        with suppress(FileNotFoundError):
            return not os.path.samestat(os.fstat(self.file.fileno()), self.workspace.journal.lstat())
        return True

    def plan(self, lines: list[str]) -> Append:
        """Encode `lines` for the journal's end, in its own encoding and with its own line ends."""
        encoding, mark = journal_encoding(self.file)
        if encoding == "utf-8" and not mark:  # then the first line that is more than ASCII decides
            blocks = (block for block in self._blocks(BLOCK // 4) if not block.isascii())
            telling = (line for block in blocks for line in block.splitlines() if not line.isascii())
            encoding = next(map(encoding_of_line, telling), encoding)
        size = self.size()
        padding = b"\0" * (-size % len("\n".encode(encoding)))  # completes a torn UTF-16 character
        tail_start = max(len(mark), size + len(padding) - BLOCK)
        tail = (self.read_at(tail_start, BLOCK) + padding).decode(encoding, "replace")
        line_end = max(("\n", "\r\n", "\r"), key=re.findall("\r\n|\r|\n", tail).count)
        opening = line_end if tail and not tail.endswith(("\n", "\r")) else ""
        text = opening + line_end.join(lines) + line_end
        return Append(size, padding + text.encode(encoding, "xmlcharrefreplace"))

    def write(self, append: Append) -> None:
        """Write the bytes through to the disk. If that fails, remove the part that was written."""
        check_size(self.workspace.journal, append.offset, MAX_MEGABYTES)
        written = 0
        try:
            while written < len(append.content):
                written += self.file.write(append.content[written:])
            os.fsync(self.file.fileno())
        except OSError as error:
            with suppress(OSError):
                if written and self.size() == append.offset + written:
                    self.file.truncate(append.offset)
            error.filename = str(self.workspace.journal)
            raise
        if append.offset == 0:
            sync_folder(self.workspace.journal.parent)

    def finish(self, append: Append) -> bool:
        """Complete an append that a crash may have cut short. Return False if none of it was written."""
        there = self.read_at(append.offset, len(append.content))
        if there and append.content.startswith(there):
            self.write(Append(append.offset + len(there), append.content[len(there) :]))
            return True
        return self.size() != append.offset and self._holds_anywhere(append)

    def confirm(self, append: Append) -> None:
        """Raise `JournalReplacedError` unless the bytes are in the file that now has the journal's name."""
        if not (self.holds(*append) or self._holds_anywhere(append)) or self.is_replaced():
            raise JournalReplacedError(self.workspace)

    def append_lines(self, lines: list[str]) -> None:
        append = self.plan(lines)
        self.write(append)
        self.confirm(append)

    def _holds_anywhere(self, append: Append) -> bool:
        """Search the whole file, since an edit or a writer that takes no lock may have moved the line."""
        line = append.content.strip(b"\r\n\0")
        return any(line in block for block in self._blocks(overlap=len(line)))

    def _blocks(self, overlap: int) -> Iterator[bytes]:
        return (self.read_at(start, BLOCK + overlap) for start in range(0, self.size(), BLOCK))


def open_for_append(
    workspace: Workspace, seconds: float = LOCK_SECONDS
) -> AbstractContextManager[OpenJournal]:
    """Lock the journal for appending. Create it if need be, hidden from git unless it is shared."""
    prepare_file(workspace, workspace.journal)
    return locked_journal(workspace, os.O_RDWR | os.O_APPEND | os.O_CREAT, seconds)


@contextmanager
def locked_journal(workspace: Workspace, flags: int, seconds: float = LOCK_SECONDS) -> Generator[OpenJournal]:
    """Open and lock the journal. The lock is on the file itself, so all home folders take turns."""
    for _ in attempts(seconds, 0.01):
        # It is opened for each try, because it may be replaced, and an open file blocks Undo's lease.
        with open_plain(workspace.journal, flags) as file:
            journal = OpenJournal(workspace, file)
            if _try_lock(file) and not journal.is_replaced():
                yield journal
                return
    raise TidelampError(f"another program still holds {workspace.journal}; try again")


def _try_lock(file: BinaryIO) -> bool:
    if sys.platform == "win32":
        file.seek(_BYTE_PAST_ANY_JOURNAL)
    with suppress(OSError):
        return try_lock(file.fileno())
    return True  # a file system that has no locks must not stop the journal


def remove_line(journal: OpenJournal, line: JournalLine, append: Append | None) -> None:
    """Remove the line. If the `append` that wrote it is still the journal's end, all of that is removed."""
    may_shorten = _may_shorten(journal)
    if not journal.holds(line.offset, line.content):
        raise JournalReplacedError(journal.workspace)
    is_the_end = append and journal.holds(*append) and not journal.file.read(1)
    if not may_shorten:
        _write_at(journal, line.offset, line.blank)
    elif append and is_the_end and append.offset <= line.offset:
        journal.file.truncate(append.offset)
    else:
        # Each write moves a blank line further down, so a kill leaves nothing worse than a blank line.
        gap = line.offset
        while block := journal.read_at(gap + len(line.blank), BLOCK):
            lines, end, _ = block.rpartition(line.line_feed)
            moved = lines + end or block
            _write_at(journal, gap, moved + line.blank)
            gap += len(moved)
        journal.file.truncate(gap)
    if sys.platform == "linux":
        with suppress(OSError):  # others need not wait for the disk
            fcntl.fcntl(journal.file, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    os.fsync(journal.file.fileno())
    if journal.is_replaced():
        raise JournalReplacedError(journal.workspace)


def _write_at(journal: OpenJournal, offset: int, content: bytes) -> None:
    journal.file.seek(offset)
    while content:
        content = content[journal.file.write(content) :]


def _may_shorten(journal: OpenJournal) -> bool:
    """Tell whether the file can be shortened without cutting off a line that arrives at that moment.

    A Linux lease makes every other program wait to open it. Only the file's owner gets one, and only
    while nobody else has it open. Without one, the file must have stopped growing.
    """
    size = journal.size()
    if sys.platform == "linux":
        with suppress(OSError):
            for _ in attempts(_LEASE_SECONDS, 0.001):
                with suppress(BlockingIOError):
                    # The holder is signalled when someone waits. SIGIO would kill it; SIGURG is ignored.
                    fcntl.fcntl(journal.file, fcntl.F_SETSIG, signal.SIGURG)
                    fcntl.fcntl(journal.file, fcntl.F_SETLEASE, fcntl.F_WRLCK)
                    return True
    time.sleep(_QUIET_SECONDS)
    return journal.size() == size
